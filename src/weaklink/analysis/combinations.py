"""How often a model solves the parts of a cross item alone, and fails them together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from weaklink.analysis.documents import Interval
from weaklink.analysis.intervals import estimate
from weaklink.records import Row

EXAMPLES = 5


@dataclass(frozen=True)
class Example:
    id: str
    capability: str | None
    parts: tuple[str, ...]


@dataclass(frozen=True)
class Combinations:
    rows: int  # cross rows that were graded, as were their parts
    parts_solved: int  # those whose parts all got full marks
    failed_together: int  # those of them that did not
    rate: float | None  # failed_together as a percentage of parts_solved
    interval: Interval | None
    examples: tuple[Example, ...]
    by_pair: dict[str, "Combinations"] = field(default_factory=dict)


def find_combinations(graded: Sequence[Row]) -> Combinations | None:
    """None unless some cross item was graded together with its parts."""
    # Each repeat is its own trial of the three items.
    solved = {(row.item.id, row.repeat): row.score == 1 for row in graded}
    trials: list[tuple[Row, bool]] = []
    by_pair = defaultdict(list)
    for row in graded:
        parts = [solved.get((part, row.repeat)) for part in row.item.parts]
        if parts and None not in parts:
            trials.append((row, all(parts)))
            if row.item.capability:
                by_pair[row.item.capability].append(trials[-1])
    if not trials:
        return None
    return replace(_count(trials), by_pair={name: _count(own) for name, own in by_pair.items()})


def _count(trials: Sequence[tuple[Row, bool]]) -> Combinations:
    ready = [row for row, parts_solved in trials if parts_solved]
    if not ready:
        return Combinations(len(trials), 0, 0, None, None, ())
    failures = [float(row.score != 1) for row in ready]
    rate = estimate(failures, [row.item.key for row in ready])
    failed = {row.item.id: row.item for row in ready if row.score != 1}
    examples = [Example(item.id, item.capability, item.parts) for item in failed.values()]
    return Combinations(
        len(trials),
        len(ready),
        int(sum(failures)),
        rate.score,
        rate.interval,
        tuple(examples[:: max(1, len(examples) // EXAMPLES)][:EXAMPLES]),  # spread over the pairs
    )
