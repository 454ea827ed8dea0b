"""How runs, boards and groups are named and ordered in whatever is shared."""

from weaklink.analysis.standings import Board
from weaklink.analysis.summary import GroupScore, Summary, is_cross
from weaklink.render.numbers import dollars
from weaklink.render.privacy import public_name, suite_name
from weaklink.render.summary import DIFFICULTIES

NO_ROWS = GroupScore(0, 0, None, None)


def marks(summary: Summary) -> list[str]:
    """What must be said wherever this run's score is."""
    skipped = summary.outcomes["skipped"]
    applies = {
        "adaptive estimate": summary.estimated,
        "partial": summary.partial,
        f"{skipped:,} skipped": skipped,
        "subset": subset(summary),
    }
    return [mark for mark, holds in applies.items() if holds]


def subset(summary: Summary) -> str:
    """The part of its suite that the run was limited to, if it was."""
    settings = summary.provenance["settings"]
    chosen = (settings.get(name) for name in ("capabilities", "difficulties"))
    return "; ".join(", ".join(names) for names in chosen if names)


def grader_name(summary: Summary) -> str:
    judge = public_name(summary.judge or "")
    match summary.grader:
        case None:
            return "not graded"
        case "recorded":
            return f"grades recorded from {judge}" if judge else "grades as recorded"
        case "judge":
            return f"graded by {judge}"
        case "auto":
            return f"graded by rules and {judge}"
    return "graded by rules"


def board_name(board: Board) -> str:
    summary = board.entries[0].summary
    return f"{suite_name(summary.suite)}, {grader_name(summary)}"


def groups_of(board: Board, grouping: str) -> dict[str, list[GroupScore]]:
    """Each group's score in each of the board's runs, in the order in which they are shown."""
    by_run = [entry.summary.groups.get(grouping, {}) for entry in board.entries]
    groups = {name: [own.get(name, NO_ROWS) for own in by_run] for own in by_run for name in own}

    def order(name: str) -> int:
        if grouping == "capability":
            return is_cross(name)
        if grouping == "difficulty":
            return (*DIFFICULTIES, name.lower()).index(name.lower())
        return -max(group.rows for group in groups[name])

    return {name: groups[name] for name in sorted(groups, key=order)}


def cost(summary: Summary) -> str:
    """Answers that were imported were paid for elsewhere, and are not free."""
    if not summary.provenance["settings"].get("imported"):
        return dollars(summary.cost_usd)
    return f"{dollars(summary.cost_usd)} to grade" if summary.calls["judge"] else "imported"
