"""The seeded order of work. Any start of it is a fair sample, and `--limit` takes one."""

import heapq
import random
from collections import defaultdict, deque
from collections.abc import Sequence

from weaklink.errors import unknown_name
from weaklink.records import Item

# One turn in five may go early to the largest group not yet seen. As that tilts a sample towards
# the small groups, at most two rows and one in 25 are ever ahead of their turn.
COVERING_TURN, EARLY_ROWS, EARLY_SHARE = 5, 2, 1 / 25

Names = str | Sequence[str]
Unit = list[int]  # positions of items that are asked together


def select(
    items: Sequence[Item], capability: Names, seed: int, difficulty: Names = ()
) -> list[int]:
    """The order of work over the items of these capabilities and difficulties, or over all."""
    wanted = {"capability": capability, "difficulty": difficulty}
    groups = {key: find_groups(items, key, names) for key, names in wanted.items() if names}
    positions = [
        at
        for at, item in enumerate(items)
        if all(item.group(grouping) in names for grouping, names in groups.items())
    ]
    return [positions[at] for at in work_order([items[at] for at in positions], seed)]


def find_groups(items: Sequence[Item], grouping: str, wanted: Names) -> list[str]:
    """The suite's own spellings of these names, sorted."""

    def plain(name: str) -> str:
        return "".join(name.casefold().split())

    names = [wanted] if isinstance(wanted, str) else wanted
    known = {plain(name): name for item in items if (name := item.group(grouping))}
    for name in names:
        if plain(name) not in known:
            raise unknown_name(grouping, name, known.values())
    return sorted({known[plain(name)] for name in names})


def work_order(items: Sequence[Item], seed: int) -> list[int]:
    """Positions in `items`, with groups in proportion and each cross item after its parts."""
    generator = random.Random(seed)
    # Only `random()` is promised to give the same numbers in every Python version.
    units = sorted(_units(items), key=lambda _: generator.random())
    groups: dict[object, dict[object, list[Unit]]] = defaultdict(lambda: defaultdict(list))
    for unit in units:
        names = frozenset(items[at].stratum for at in unit)
        groups[names][items[unit[0]].difficulty].append(unit)
    by_difficulty = [_interleave(list(group.values()), generator) for group in groups.values()]
    return [at for unit in _interleave(by_difficulty, generator, cover=True) for at in unit]


def _interleave(
    groups: list[list[Unit]], generator: random.Random, *, cover: bool = False
) -> list[Unit]:
    """Merge the groups so that each is spread evenly over the whole, from a random offset."""
    waiting = [deque(group) for group in groups]
    due = [(generator.random() / len(group), number) for number, group in enumerate(groups)]
    heapq.heapify(due)
    unseen = sorted(range(len(groups)), key=lambda number: len(groups[number])) if cover else []
    taken_early: set[int] = set()
    merged: list[Unit] = []
    while due:
        while unseen and len(waiting[unseen[-1]]) < len(groups[unseen[-1]]):
            unseen.pop()
        turn = len(merged) + 1
        may_go_early = len(taken_early) + 1 <= EARLY_ROWS + turn * EARLY_SHARE
        if unseen and may_go_early and turn % COVERING_TURN == 0:
            taken_early.add(unseen[-1])
            merged.append(waiting[unseen.pop()].popleft())
            continue
        time, number = heapq.heappop(due)
        if number in taken_early:
            taken_early.remove(number)  # this was the turn that it borrowed
        else:
            merged.append(waiting[number].popleft())
        if waiting[number]:
            heapq.heappush(due, (time + 1 / len(groups[number]), number))
    return merged


def _units(items: Sequence[Item]) -> list[Unit]:
    """Each item alone, except that cross items and their parts are joined."""
    position = {item.id: at for at, item in enumerate(items)}
    unit_of = {at: [at] for at in range(len(items))}
    for at, item in enumerate(items):
        triple = [*(position[part] for part in item.parts if part in position), at]
        if len(triple) > 1:
            joined = list(dict.fromkeys(member for one in triple for member in unit_of[one]))
            unit_of.update(dict.fromkeys(joined, joined))
    return [unit for at, unit in unit_of.items() if unit[0] == at]
