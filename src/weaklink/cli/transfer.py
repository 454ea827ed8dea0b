"""The commands that move answers and items in and out: import, export and items."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from weaklink.cli.common import Common, command
from weaklink.cli.options import (
    AccessOptions,
    Budget,
    Data,
    GradingNumber,
    JudgeOptions,
    PaceOptions,
)
from weaklink.render.numbers import counted
from weaklink.render.terminal import say

if TYPE_CHECKING:
    from weaklink.api.exporting import Written

app = typer.Typer()


@command(app, "import")
def import_(
    paths: Annotated[list[Path], Argument(metavar="PATH", help="Files, or a run's folder.")],
    *,
    name: Annotated[
        str | None,
        Option("--name", metavar="NAME", help="The run's name. Default: model and suite."),
    ] = None,
    suite: Annotated[
        str | None,
        Option("--suite", metavar="SUITE", help="Join the answers to this suite's items by id."),
    ] = None,
    data: Data = None,
    model: Annotated[
        str | None,
        Option(metavar="NAME", help="Whose answers these are, or which model's to take."),
    ] = None,
    response: Annotated[
        str | None, Option(metavar="COLUMN", help="The answers' column, if there are several.")
    ] = None,
    grader: Annotated[
        str, Option(metavar="KIND", help="auto, rules, judge, or recorded for the files' verdicts.")
    ] = "auto",
    budget: Budget = None,
    fresh: Annotated[bool, Option("--fresh", help="Start a new run, and grade anew.")] = False,
    judging: JudgeOptions,
    pace: PaceOptions,
    reach: AccessOptions,
    common: Common,
) -> None:
    """Make a run from answers made elsewhere.

    Reads item files with a `response`, exports, and MixEval's and CrossEval's result files.
    """
    from weaklink.api.importing import import_answers
    from weaklink.cli.runs import finish

    summary = import_answers(
        paths,
        name=name,
        suite=suite,
        data=data,
        model=model,
        response=response,
        grader=grader,
        judge=judging.model(pace),
        references=judging.references,
        judge_template=judging.judge_template,
        budget=budget,
        fresh=fresh,
        access=reach.access(),
        seed=common.seed,
        store=common.store,
    )
    finish(summary, common)


@command(app, "export")
def export(
    run: Annotated[str, Argument(metavar="RUN", help="The run's name.")],
    *,
    out: Annotated[Path, Option(metavar="PATH", help="The file; for mixeval, a folder.")],
    format: Annotated[
        str | None,
        Option(
            metavar="KIND",
            help="jsonl, json, csv, tsv, parquet, mixeval or crosseval. Default: the extension's.",
        ),
    ] = None,
    grading: GradingNumber = None,
    common: Common,
) -> None:
    """Write a run's items, answers and grades."""
    from weaklink.api import exporting

    written = exporting.export(run, out, format=format, grading=grading, store=common.store)
    common.show(written, _tell)


@command(app, "items")
def items(
    suite: Annotated[str, Argument(metavar="SUITE", help="A built-in suite or an item file.")],
    *,
    out: Annotated[
        Path, Option(metavar="FILE", help="A .jsonl, .json, .csv, .tsv or .parquet file.")
    ],
    data: Data = None,
    common: Common,
) -> None:
    """Write a suite as an item file, with its attachments beside it."""
    from weaklink.api import exporting

    common.show(exporting.items(suite, out, data=data), _tell)


def _tell(written: "Written") -> None:
    place = written.files[0].parent if written.format == "mixeval" else written.out
    say(f"Wrote {counted(written.rows, 'row')} to {place}.")
