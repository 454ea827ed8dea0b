"""The commands that analyse runs and tables of scores."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from weaklink.cli import improve
from weaklink.cli.common import GATE_FAILED, INCOMPLETE, Common, command
from weaklink.cli.options import (
    AccessOptions,
    Budget,
    Capabilities,
    Data,
    GradingNumber,
    JudgeOptions,
    Limit,
    PaceOptions,
    RunNames,
    ScoreTable,
    draws,
    writes,
)
from weaklink.errors import WeaklinkError

app = typer.Typer()
app.add_typer(improve.app)


@command(app, "diagnose")
def diagnose(
    *,
    runs: RunNames = None,
    table: ScoreTable = None,
    margin: Annotated[
        float, Option(metavar="POINTS", help="Two capabilities this close are too close to call.")
    ] = 3,
    grading: GradingNumber = None,
    plot: Annotated[Path | None, draws("the weakest-link chart")] = None,
    common: Common,
) -> None:
    """Find the capability that holds a model back."""
    from weaklink.api.diagnose import diagnose
    from weaklink.render.diagnosis import print_diagnosis

    diagnosis = diagnose(
        runs or (),
        table=table,
        margin=margin,
        plot=plot,
        grading=grading,
        seed=common.seed,
        store=common.store,
    )
    common.show(diagnosis, lambda found: print_diagnosis(found, common.store))


@command(app, "compare")
def compare(
    *,
    first: Annotated[str, Argument(metavar="FIRST", help="The run to start from.")],
    second: Annotated[str, Argument(metavar="SECOND", help="The run to set against it.")],
    max_drop: Annotated[
        float | None,
        Option(metavar="N", help="Exit with 3 unless the interval rules out a drop of N points."),
    ] = None,
    grading: GradingNumber = None,
    second_grading: Annotated[
        int | None, Option(metavar="N", help="The second run's grading, if it is another one.")
    ] = None,
    common: Common,
) -> None:
    """Compare two runs on the items that they share.

    The difference is the second run's score minus the first's.
    """
    from weaklink.api.compare import compare
    from weaklink.render.comparison import print_comparison

    comparison = compare(
        first,
        second,
        max_drop=max_drop,
        grading=grading,
        second_grading=second_grading,
        store=common.store,
    )
    common.show(comparison, print_comparison)
    if comparison.gate and not comparison.gate.passed:
        raise typer.Exit(GATE_FAILED)


@command(app, "agreement")
def agreement(
    *,
    source: Annotated[
        str,
        Argument(
            metavar="FILE|SUITE",
            help="A file of human and judge ratings; or, with --judge, a suite with references.",
        ),
    ],
    data: Data = None,
    limit: Limit = None,
    capability: Capabilities = None,
    budget: Budget = None,
    out: Annotated[Path | None, writes("the judge's ratings beside the humans'")] = None,
    plot: Annotated[Path | None, draws("the judge against the humans")] = None,
    judging: JudgeOptions,
    pace: PaceOptions,
    access: AccessOptions,
    common: Common,
) -> None:
    """Measure a judge against human ratings."""
    from weaklink.api.agreement import agreement
    from weaklink.render.agreement import print_agreement

    found = agreement(
        source,
        **judging.arguments(pace),
        data=data,
        limit=limit,
        capability=capability or (),
        budget=budget,
        access=access.access(),
        out=out,
        plot=plot,
        seed=common.seed,
        store=common.store,
    )
    common.show(found, print_agreement)
    if not found.complete:
        raise typer.Exit(INCOMPLETE)


@command(app, "correlate")
def correlate(
    *,
    table: Annotated[Path, Argument(metavar="TABLE", help="Scores, with a row per model.")],
    against: Annotated[str, Option(metavar="COLUMN", help="The reference, such as Arena Elo.")],
    run: Annotated[
        list[str] | None,
        Option(metavar="RUN[=MODEL]", help="Add a run's score to its model's row. Repeatable."),
    ] = None,
    predict: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=SCORE", help="Read a score off a column's fitted line. Repeatable."),
    ] = None,
    plot: Annotated[Path | None, draws("each benchmark and its line")] = None,
    common: Common,
) -> None:
    """Correlate benchmarks with a reference, such as Arena Elo."""
    from weaklink.api.correlate import correlate
    from weaklink.render.correlation import print_correlation

    found = correlate(
        table,
        against=against,
        runs=run or (),
        predict=[_column_and_score(text) for text in predict or ()],
        plot=plot,
        store=common.store,
    )
    common.show(found, print_correlation)


def _column_and_score(text: str) -> tuple[str, float]:
    try:
        column, score = text.rsplit("=", 1)
        return column.strip(), float(score)
    except ValueError:
        raise WeaklinkError(
            f"--predict takes COLUMN=SCORE, such as MixEval-Hard=55, not {text!r}."
        ) from None
