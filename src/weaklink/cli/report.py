"""The command that writes a report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from weaklink.cli.common import Common, command
from weaklink.cli.options import GradingNumber
from weaklink.render.terminal import say

if TYPE_CHECKING:
    from weaklink.api.report import Report

app = typer.Typer()


@command(app, "report")
def report(
    *,
    runs: Annotated[list[str] | None, Argument(metavar="[RUN]...", help="Stored runs.")] = None,
    out: Annotated[
        Path,
        Option(
            metavar="FILE",
            help="The HTML page. With .md, .tex or .csv, only the table of models by capability.",
        ),
    ],
    table: Annotated[
        Path | None,
        Option(metavar="FILE", help="In place of runs: scores, with a column per capability."),
    ] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="The page's heading.")] = None,
    grading: GradingNumber = None,
    common: Common,
) -> None:
    """Write one self-contained HTML page to share."""
    from weaklink.api.report import report

    written = report(
        runs or (),
        out=out,
        table=table,
        title=title,
        grading=grading,
        seed=common.seed,
        store=common.store,
    )
    common.show(written, _print_report)


def _print_report(written: "Report") -> None:
    for sentence in written.findings:
        say(sentence)
    say(f"Wrote {written.out}")
