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
    Data,
    GradingNumber,
    JudgeOptions,
    PaceOptions,
)
from weaklink.errors import WeaklinkError

app = typer.Typer()
app.add_typer(improve.app)


@command(app, "diagnose")
def diagnose(
    common: Common,
    runs: Annotated[list[str] | None, Argument(metavar="[RUN]...", help="Stored runs.")] = None,
    table: Annotated[
        Path | None,
        Option(metavar="FILE", help="Scores, with a row per model and a column per capability."),
    ] = None,
    margin: Annotated[
        float, Option(metavar="POINTS", help="Two skills this close are too close to call.")
    ] = 3,
    grading: GradingNumber = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the weakest-link chart, as SVG or PNG.")
    ] = None,
) -> None:
    """Find the capability that holds a model back."""
    from weaklink.api.diagnose import diagnose
    from weaklink.render.diagnosis import print_diagnosis

    diagnosis = diagnose(
        *runs or (),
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
    common: Common,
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
) -> None:
    """Give the second run's score minus the first's, on the items that they share."""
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
    common: Common,
    source: Annotated[
        str,
        Argument(
            metavar="FILE|SUITE",
            help="A file of human and judge ratings; or, with --judge, a suite with references.",
        ),
    ],
    judging: JudgeOptions,
    pace: PaceOptions,
    access: AccessOptions,
    data: Data = None,
    limit: Annotated[
        int | None, Option(metavar="N", help="Judge the references of a sample of N prompts.")
    ] = None,
    capability: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this capability. Repeats.")
    ] = None,
    budget: Budget = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the judge's ratings beside the humans'.")
    ] = None,
    plot: Annotated[
        Path | None,
        Option(metavar="FILE", help="Draw the judge against the humans, as SVG or PNG."),
    ] = None,
) -> None:
    """Measure a judge against human ratings."""
    from weaklink.api.agreement import agreement
    from weaklink.render.agreement import print_agreement

    found = agreement(
        source,
        judge=judging.model(pace),
        data=data,
        references=judging.references,
        judge_template=judging.judge_template,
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
    common: Common,
    table: Annotated[Path, Argument(metavar="TABLE", help="Scores, with a row per model.")],
    against: Annotated[str, Option(metavar="COLUMN", help="The reference, such as Arena Elo.")],
    run: Annotated[
        list[str] | None,
        Option(metavar="RUN[=MODEL]", help="Add a stored run's score to its model's row. Repeats."),
    ] = None,
    predict: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=SCORE", help="Read a score off a column's fitted line. Repeats."),
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw each benchmark and its line, as SVG or PNG.")
    ] = None,
) -> None:
    """Correlate benchmarks with a reference, such as Arena Elo."""
    from weaklink.api.correlate import correlate
    from weaklink.render.correlation import print_correlation

    found = correlate(
        table,
        against=against,
        run=run or (),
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
