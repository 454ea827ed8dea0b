"""A run in numbers: its score, what became of each row, and what it cost."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import get_args

from weaklink.analysis.documents import Document, Interval
from weaklink.analysis.intervals import estimate
from weaklink.records import GROUPINGS, Item, Json, Outcome, Row, Spending, capability_parts


@dataclass(frozen=True)
class GroupScore:
    rows: int
    graded: int
    score: float | None
    interval: Interval | None


@dataclass(frozen=True)
class Problem:
    """Why some rows have no grade."""

    outcome: Outcome
    rows: int
    reason: str


@dataclass(frozen=True, kw_only=True)
class Summary(Document):
    """Scores are 0 to 100, with 95% intervals, and None where no row is graded."""

    run: str
    suite: str
    model: str
    rows: int
    distinct: int
    score: float | None
    interval: Interval | None
    estimated: bool  # an adaptive run: `score` estimates the whole suite's
    outcomes: dict[str, int]
    problems: list[Problem]
    grader: str | None
    judge: str | None
    grading: int | None
    graded_by: dict[str, int]  # rows by `rule`, `judge` or `recorded`
    unsure: int
    partial: bool  # some rows are pending or failed
    complete: bool  # repeating the command has nothing to add
    stopped: str | None  # why this command ended early
    refused: int
    cut_off: int
    attachments_cut: int
    calls: dict[str, int]  # by this command; for `show`, by the whole run
    cost_usd: float | None  # of the whole run, like `usage`
    usage: dict[str, Spending]
    groups: dict[str, dict[str, GroupScore]]
    warnings: list[str]
    provenance: Json


@dataclass(frozen=True)
class Range:
    """What one model would be asked for. Each list holds the least and the most."""

    model: str
    calls: list[int]
    input_tokens: list[int]
    output_tokens: list[int]
    cost_usd: list[float] | None  # None when the price is unknown


@dataclass(frozen=True)
class Forecast(Document):
    suite: str
    model: str
    rows: int
    distinct: int
    skipped: int
    problems: list[Problem]
    calls: dict[str, int]  # new answers; the most verdicts; what the store already holds
    usage: dict[str, Range]
    cost_usd: list[float] | None


def score_rows(rows: Sequence[Row]) -> GroupScore:
    graded = [(row.score, row.item.key) for row in rows if row.score is not None]
    if not graded:
        return GroupScore(len(rows), 0, None, None)
    found = estimate([score for score, _ in graded], [key for _, key in graded])
    return GroupScore(len(rows), len(graded), found.score, found.interval)


def score_groups(rows: Sequence[Row]) -> dict[str, dict[str, GroupScore]]:
    """By each grouping that the items have. `kind` sets single capabilities apart from pairs."""
    groups = {name: _score_by(rows, attrgetter(name)) for name in GROUPINGS}
    if any(is_cross(capability) for capability in groups["capability"]):
        groups["kind"] = _score_by(rows, _kind)
    always = ("source", "capability")
    return {name: scores for name, scores in groups.items() if scores or name in always}


def is_cross(capability: str) -> bool:
    return len(capability_parts(capability)) > 1


def _kind(item: Item) -> str | None:
    return item.capability and ("cross" if is_cross(item.capability) else "single")


def _score_by(rows: Sequence[Row], group_of: Callable[[Item], str | None]) -> dict[str, GroupScore]:
    members = defaultdict(list)
    for row in rows:
        if name := group_of(row.item):
            members[name].append(row)
    return {name: score_rows(group) for name, group in members.items()}


def count_outcomes(rows: Sequence[Row]) -> dict[str, int]:
    counts = Counter(row.outcome for row in rows)
    return {outcome: counts[outcome] for outcome in get_args(Outcome)}


def list_problems(rows: Sequence[Row]) -> list[Problem]:
    """The commonest first. Only a reason's first line counts: the rest is about one row."""
    counts = Counter((row.outcome, row.reason.partition("\n")[0]) for row in rows if row.reason)
    return [Problem(outcome, count, reason) for (outcome, reason), count in counts.most_common()]
