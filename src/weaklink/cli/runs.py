"""`run`, `grade`, `list` and `show`."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from weaklink.cli.common import INCOMPLETE, Common, command, print_json
from weaklink.cli.options import (
    AccessOptions,
    AnswersOnly,
    Budget,
    Capabilities,
    Data,
    Fresh,
    Grader,
    GradingNumber,
    JudgeOptions,
    Limit,
    ModelOptions,
    Name,
    PaceOptions,
    RunName,
    SuiteName,
    writes,
)
from weaklink.errors import Stopped, unknown_name

if TYPE_CHECKING:
    from weaklink.analysis.summary import Summary

log = logging.getLogger(__name__)
app = typer.Typer()


@dataclass(frozen=True)
class AskingOptions:
    """What is asked, and how. The fields are arguments of the API's `run`."""

    data: Data = None
    limit: Limit = None
    capability: Capabilities = None
    difficulty: Annotated[
        list[str] | None, Option(metavar="NAME", help="Take only this difficulty. Repeatable.")
    ] = None
    repeats: Annotated[int, Option(metavar="N", help="Ask each item this many times.")] = 1
    system: Annotated[str | None, Option(metavar="TEXT|@FILE", help="A system prompt.")] = None
    base_model: Annotated[
        bool, Option("--base-model", help="Give five solved examples, and no chat template.")
    ] = False
    adaptive: Annotated[
        Path | None,
        Option(metavar="BANK", help="Ask the --limit most telling items, and estimate the score."),
    ] = None
    answers_only: AnswersOnly = False
    name: Name = None
    fresh: Fresh = False

    def arguments(self) -> dict[str, Any]:
        from weaklink.files.text import read_text

        system = self.system
        if system and system.startswith("@"):
            system = read_text(Path(system[1:])).strip()
        groups = {"capability": self.capability or (), "difficulty": self.difficulty or ()}
        return {**vars(self), **groups, "system": system}


@command(app, "run")
def run(
    *,
    suite: SuiteName,
    model: Annotated[
        str,
        Option(
            "--model",
            metavar="MODEL",
            help="The model that answers, as provider/name; local/ needs no server.",
        ),
    ],
    asking: AskingOptions,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Give the calls, tokens and cost, without a call.")
    ] = False,
    budget: Budget = None,
    report: Annotated[Path | None, writes("an HTML report at the end")] = None,
    calling: ModelOptions,
    pace: PaceOptions,
    grader: Grader = "auto",
    judging: JudgeOptions,
    access: AccessOptions,
    common: Common,
) -> None:
    """Have a model answer a suite, and grade it.

    Repeat the command to resume its run. A higher --limit or --max-tokens extends it.
    """
    import weaklink
    from weaklink.files.writing import check_writable

    if report:
        check_writable(report)
    options = {
        **asking.arguments(),
        **judging.arguments(pace),
        "grader": grader,
        "access": access.access(),
        "budget": budget,
        "seed": common.seed,
        "store": common.store,
    }
    if dry_run:
        from weaklink.render.forecast import print_forecast

        common.show(weaklink.dry_run(suite, calling.model(model, pace), **options), print_forecast)
        return
    summary = weaklink.run(suite, calling.model(model, pace), **options)
    try:
        finish(summary, common)
    finally:
        if report:
            weaklink.report(summary.run, out=report, store=common.store)
            log.info("Wrote %s.", report)


@command(app, "grade")
def grade(
    *,
    run: RunName,
    grader: Grader = "auto",
    judging: JudgeOptions,
    budget: Budget = None,
    pace: PaceOptions,
    access: AccessOptions,
    common: Common,
) -> None:
    """Grade a run's answers again, keeping its earlier gradings."""
    import weaklink

    summary = weaklink.grade(
        run,
        grader=grader,
        **judging.arguments(pace),
        access=access.access(),
        budget=budget,
        store=common.store,
    )
    finish(summary, common)


@command(app, "list")
def list_runs(common: Common) -> None:
    """List the stored runs."""
    import weaklink
    from weaklink.render.summary import print_runs

    summaries = weaklink.list_runs(store=common.store)
    if common.as_json:
        print_json([summary.to_dict() for summary in summaries])
    else:
        print_runs(summaries)


@command(app, "show")
def show(
    *,
    run: RunName,
    by: Annotated[
        list[str] | None,
        Option(
            metavar="GROUPING",
            help="source, capability, difficulty, l1_category or l2_category. Repeatable.",
        ),
    ] = None,
    grading: GradingNumber = None,
    common: Common,
) -> None:
    """Show a run's scores, cost and settings."""
    import weaklink
    from weaklink.records import GROUPINGS
    from weaklink.render.summary import USUAL_GROUPINGS, print_provenance, print_summary

    for grouping in set(by or ()).difference(GROUPINGS):
        raise unknown_name("grouping", grouping, GROUPINGS)

    def for_people(summary: "Summary") -> None:
        print_summary(summary, by or USUAL_GROUPINGS)
        print_provenance(summary)

    summary = weaklink.show(run, grading=grading, store=common.store)
    common.show(summary, for_people)
    _warn(summary)


def finish(summary: "Summary", common: Common) -> None:
    """Print the summary of a command that worked on a run, and exit by how it ended."""
    from weaklink.render.summary import print_summary

    common.show(summary, print_summary)
    _warn(summary)
    if common.as_json:
        for problem in summary.problems[:3]:
            log.info("%s (%d): %s", problem.outcome, problem.rows, problem.reason)
    if summary.stopped:
        raise Stopped(summary.stopped)
    if not summary.complete:
        is_imported = summary.provenance["settings"].get("imported")
        retried = "failed verdicts" if is_imported else "them"
        log.info("Some rows are not done. The same command, with no --fresh, retries %s.", retried)
        raise typer.Exit(INCOMPLETE)


def _warn(summary: "Summary") -> None:
    for warning in summary.warnings:
        log.warning("%s", warning)
