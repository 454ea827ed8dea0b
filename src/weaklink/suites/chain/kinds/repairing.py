"""Coding: mend a function so that it does what its specification says."""

from typing import NamedTuple

from weaklink.suites.chain.kinds.programs import code_block, function_check
from weaklink.suites.chain.problems import Brief, Problem, fill, numbered, paragraphs


class _Step(NamedTuple):
    """`{k}` is a small number, drawn for each use."""

    rule: str
    right: str
    wrong: str


_STEPS = (
    _Step(
        "Drop the values below -{k}.",
        "[v for v in values if v >= -{k}]",
        "[v for v in values if v > -{k}]",
    ),
    _Step(
        "Keep only the first occurrence of each value, in order.",
        "[v for i, v in enumerate(values) if v not in values[:i]]",
        "[v for i, v in enumerate(values) if v not in values[i + 1:]]",
    ),
    _Step(
        "Divide each value by {k}, rounding toward zero.",
        "[int(v / {k}) for v in values]",
        "[v // {k} for v in values]",
    ),
    _Step(
        "Sort by absolute value, largest first; ties keep their order.",
        "sorted(values, key=abs, reverse=True)",
        "sorted(values, key=abs)[::-1]",
    ),
    _Step(
        "Replace each value by the sum of itself and up to {k} values before it.",
        "[sum(values[max(i - {k}, 0):i + 1]) for i in range(len(values))]",
        "[sum(values[i - {k}:i + 1]) for i in range(len(values))]",
    ),
    _Step(
        "Counting positions from 1, negate the values at multiples of {k}.",
        "[v if i % {k} else -v for i, v in enumerate(values, 1)]",
        "[v if i % {k} else -v for i, v in enumerate(values)]",
    ),
    _Step(
        "Collapse each run of equal neighbours into one value.",
        "[v for i, v in enumerate(values) if i == 0 or v != values[i - 1]]",
        "[v for i, v in enumerate(values) if v != values[i - 1]]",
    ),
    _Step(
        "Move the last value to the front, {k} times over.",
        "[values[(i - {k}) % len(values)] for i in range(len(values))]",
        "values[-{k}:] + values[:-{k}]",
    ),
    _Step(
        "Move the odd values before the even ones, keeping the order within each group.",
        "sorted(values, key=lambda v: v % 2 == 0)",
        "sorted(values, key=lambda v: (v % 2 == 0, v))",
    ),
    _Step(
        "Remove the first occurrence of the largest value, if there are any values.",
        "[v for i, v in enumerate(values) if i != values.index(max(values))]",
        "[v for v in values if v != max(values)]",
    ),
    _Step(
        "Replace each value by the largest value up to and including it.",
        "[max(values[:i + 1]) for i in range(len(values))]",
        "[max(values[:i + 1] + [0]) for i in range(len(values))]",
    ),
)
_LAST_RULE = (
    "Return $first, plus $second for each value left, plus the sum of each value times its "
    "position, counting from 1."
)
_LAST_LINES = (
    "weighted = sum(i * v for i, v in enumerate(values, 1))",
    "return $first + $second * len(values) + weighted",
)
_SERVICES = ("delivery", "printing", "repair", "cleaning", "storage", "packing")


def pipeline(brief: Brief, first: int, second: int) -> Problem | None:
    if brief.easy:
        return _wrong_sign(brief, first, second)
    draw = brief.draw
    steps = []
    for step in draw.sample(_STEPS, 9 if brief.hard else 3):
        k = draw.between(2, 4)
        steps.append(_Step(*(text.format(k=k) for text in step)))
    bugs = draw.sample(range(len(steps)), draw.between(3, 4) if brief.hard else 1)
    inputs = [[draw.between(-6, 9) for _ in range(size)] for size in (*range(12), 3, 5, 7, 14)]
    code = fill(_source(steps, []), first, second)
    check = function_check(code, "score", inputs)
    for bug in bugs:
        if function_check(fill(_source(steps, [bug]), first, second), "score", inputs) == check:
            return None  # the tests would not notice this bug
    shown = _source(steps, bugs)
    if function_check(fill(shown, first, second), "score", inputs) == check:
        return None  # the bugs cancel out
    text = paragraphs(
        "`score(values)` takes a list of integers, perhaps empty, and should do this, in order:",
        numbered([*(step.rule for step in steps), _LAST_RULE]),
        "This version has one or more bugs. Repair it.",
        code_block(shown),
    )
    return Problem(text, check, code)


def _source(steps: list[_Step], bugs: list[int]) -> str:
    lines = [f"values = {s.wrong if at in bugs else s.right}" for at, s in enumerate(steps)]
    return "\n    ".join(["def score(values):", *lines, *_LAST_LINES])


def _wrong_sign(brief: Brief, first: int, second: int) -> Problem:
    name = f"{brief.draw.pick(_SERVICES)}_cost"
    right = f"def {name}(items):\n    return $first + $second * items"
    text = paragraphs(
        f"`{name}(items)` should return $first plus $second times `items`. Repair it.",
        code_block(right.replace("+", brief.draw.pick("-*"))),
    )
    code = fill(right, first, second)
    return Problem(text, function_check(code, name, [0, 1, 2, 7, 30]), code)
