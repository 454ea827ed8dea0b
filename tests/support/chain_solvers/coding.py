"""The functions here are built from the specification's words, never from the code shown."""

import math
import re
from collections import deque
from itertools import accumulate, groupby

from support.chain_solvers.reading import has, numbers, steps


def output(text):
    printed = []
    exec(text.split("```")[1].removeprefix("python"), {"print": printed.append})
    (value,) = printed
    return value


def linear(text):
    fixed, rate = numbers(text)[:2]
    return lambda count: fixed + rate * count


def _rotated(values, k):
    ring = deque(values)
    ring.rotate(k)
    return list(ring)


def _without_largest(values, _):
    rest = list(values)
    if rest:
        rest.remove(max(rest))
    return rest


_STEPS = {
    "Drop": lambda values, k: [v for v in values if not v < -k],
    "Keep only": lambda values, _: list(dict.fromkeys(values)),
    "Divide": lambda values, k: [math.trunc(v / k) for v in values],
    "Sort": lambda values, _: sorted(values, key=lambda v: -abs(v)),
    "the sum of itself": lambda values, k: [v + sum(values[:i][-k:]) for i, v in enumerate(values)],
    "negate": lambda values, k: [-v if i % k == k - 1 else v for i, v in enumerate(values)],
    "Collapse": lambda values, _: [v for v, _ in groupby(values)],
    "to the front": _rotated,
    "odd values": lambda values, _: [v for odd in (1, 0) for v in values if v % 2 == odd],
    "Remove the first": _without_largest,
    "by the largest": lambda values, _: list(accumulate(values, max)),
}


def score(text):
    *rules, last = steps(text)
    fixed, each, _ = numbers(last)

    def function(values):
        for rule in rules:
            (step,) = (step for words, step in _STEPS.items() if words in rule)
            values = step(values, [0, *numbers(rule)][-1])
        return fixed + sum(each + (i + 1) * values[i] for i in range(len(values)))

    return function


def tariff(text):
    *rules, last = steps(text)
    rate, fixed = numbers(last)

    def function(bookings):
        spans, blocks = [span for span in map(_span, bookings) if span], None
        for rule in rules[1:]:
            figures = numbers(rule)
            if has("next day", rule):
                spans = [(a, b if b >= a else b + 24 * 60) for a, b in spans]
            elif has("merge", rule):
                spans = _merged(spans, *figures)
            elif has("Drop", rule):
                spans = [(a, b) for a, b in spans if not b - a <= figures[0]]
            elif has("rounded up", rule):
                blocks = [math.ceil((b - a) / figures[0]) for a, b in spans]
            elif has("No booking", rule):
                blocks = [min(count, figures[0]) for count in blocks]
            else:
                blocks = [_with_passes(sorted(zip(spans, blocks, strict=True)), *figures)]
        return fixed + rate * sum(blocks)

    return function


def _span(entry):
    if not re.fullmatch(r"\d\d:\d\d-\d\d:\d\d", entry):
        return None
    h1, m1, h2, m2 = numbers(entry)
    return (h1 * 60 + m1, h2 * 60 + m2) if max(h1, h2) < 24 and max(m1, m2) < 60 else None


def _merged(spans, gap):
    groups = []
    for a, b in spans:
        near = [(c, d) for c, d in groups if a - d <= gap and c - b <= gap]
        ends = [a, b, *(end for span in near for end in span)]
        groups = [*(span for span in groups if span not in near), (min(ends), max(ends))]
    return groups


def _with_passes(bookings, price, period):
    if not bookings:
        return 0
    ((start, _), blocks), *rest = bookings
    paying = blocks + _with_passes(rest, price, period)
    uncovered = [booking for booking in bookings if booking[0][1] > start + period]
    if len(uncovered) == len(bookings) or (len(bookings) - len(uncovered) == 1 and blocks <= price):
        return paying
    return min(paying, price + _with_passes(uncovered, price, period))
