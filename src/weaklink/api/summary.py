"""Reading runs back: `show` and `list`."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from weaklink.analysis.summary import (
    Summary,
    count_outcomes,
    list_problems,
    score_groups,
    score_rows,
)
from weaklink.api.runs.caveats import warnings_about
from weaklink.records import Json, Result, Row, Spending, total_cost
from weaklink.settings import StrPath
from weaklink.store import Store
from weaklink.store.calls import LOST

ROLES = ("answer", "judge")


def show(run: str, *, grading: int | None = None, store: StrPath | None = None) -> Summary:
    """A stored run's summary, under its latest grading or the one with this number."""
    with Store.open(store) as opened:
        return summarise(opened, opened.result(run, grading))


def list_runs(*, store: StrPath | None = None) -> list[Summary]:
    """The summary of each stored run, oldest first."""
    with Store.open(store) as opened:
        return [summarise(opened, opened.result(run.name)) for run in opened.runs()]


def summarise(
    store: Store, result: Result, calls: Mapping[str, int] | None = None, stopped: str | None = None
) -> Summary:
    """`calls` and `stopped` are those of a command that has just worked on the run."""
    run, grading, rows = result.run, result.grading, result.rows
    spent = store.calls.spending(run.account)
    usage = {role: spent.get(role, Spending()) for role in ROLES}
    answers = [row.answer for row in rows if row.answer and not row.answer.problem]
    outcomes, overall = count_outcomes(rows), score_rows(rows)
    failed = outcomes["request_failed"] + outcomes["judge_failed"]
    unasked = not run.settings.get("imported") and any(row.answer is None for row in rows)
    ungraded = grading is not None and any(row.answer and row.outcome == "pending" for row in rows)
    summary = Summary(
        run=run.name,
        suite=run.suite,
        model=run.model,
        rows=len(rows),
        distinct=len({row.item.key for row in rows}),
        score=overall.score,
        interval=overall.interval,
        estimated=False,
        outcomes=outcomes,
        problems=list_problems(rows),
        grader=grading.grader if grading else None,
        judge=grading.judge if grading else None,
        grading=grading.number if grading else None,
        graded_by=dict(Counter(row.grade.graded_by for row in result.graded if row.grade)),
        unsure=sum(not row.grade.sure for row in rows if row.grade),
        partial=bool(failed or outcomes["pending"]),
        complete=not (stopped or failed or unasked or ungraded),
        stopped=stopped,
        refused=sum(answer.refused for answer in answers),
        cut_off=sum(answer.cut_off for answer in answers),
        attachments_cut=sum(map(_attachment_was_cut, rows)),
        calls=dict(calls or {**{role: usage[role].calls for role in ROLES}, "cached": 0}),
        cost_usd=total_cost(usage.values()),
        usage=usage,
        groups=score_groups(rows),
        warnings=warnings_about(result, overall, lost_calls=spent.get(LOST, Spending()).calls),
        provenance=_provenance(store, result),
    )
    return _estimated(summary, store, result) if run.settings.get("adaptive") else summary


def _attachment_was_cut(row: Row) -> bool:
    return any(record and record.attachment_kept is not None for record in (row.answer, row.grade))


def _provenance(store: Store, result: Result) -> Json:
    run, grading = result.run, result.grading
    return {
        "version": run.version,
        "created": run.created,
        "command": run.details.get("command"),
        "suite_hash": run.suite_hash,
        "settings": run.settings | {key: run.details.get(key) for key in ("limit", "max_tokens")},
        "model_ids": run.details.get("model_ids", []),
        "dropped": run.details.get("dropped", []),
        "grading": grading and grading.settings | grading.details,
        "gradings": [
            {"grading": one.number, "grader": one.grader, "judge": one.judge}
            for one in sorted(store.gradings(run), key=lambda one: one.number)
        ],
    }


def _estimated(summary: Summary, store: Store, result: Result) -> Summary:
    """An adaptive run's questions are no fair sample, so their plain means are left out."""
    from weaklink.analysis.irt import Bank

    summary = replace(summary, estimated=True, groups={"source": {}, "capability": {}})
    scores = {row.item.id: row.score for row in result.rows if row.score is not None}
    if not scores:
        return summary
    bank = Bank.from_dict(json.loads(store.files.get(result.run.settings["adaptive"])))
    found = bank.estimate(scores)
    warnings = summary.warnings + found.warnings
    return replace(summary, score=found.score, interval=found.interval, warnings=warnings)
