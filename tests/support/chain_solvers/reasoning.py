import re
from functools import cache
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment

from support.chain_solvers.reading import find, has, named, numbers, points, steps


def total(text):
    a, b = numbers(text)
    return a + b


def price(text):
    a, b = numbers(text)
    return a * b


def depots(text):
    held = {city: int(n) for n, city in re.findall(r"(\d+) (?:in|en) (\w+)", text.split("\n")[0])}
    for step in steps(text):
        one, other = [*named(held, step), None][:2]
        if has("supplier|proveedor", step):
            held[one] += held[other]
            continue
        boxes = held[one] // 2 if has("half|mitad", step) else numbers(step)[0]
        held[one] += boxes if has("receives|recibe", step) else -boxes
        if other and not (has("^If|^Si ", step) and held[one] + boxes <= held[other]):
            held[other] += boxes
    return held[find(r"does (\w+) hold|tiene (\w+) al final", text)]


def batch(text):
    """Runs the clock a minute at a time."""
    left = {job[0]: numbers(job)[0] for job in points(text)}
    needs = {job[0]: re.findall(r"\b[A-Z]\b", job[1:]) for job in points(text)}
    room = find(r"At most (\d+)|máximo (\d+)", text) if has("At most|máximo", text) else len(left)
    running = set()
    for minute in count():
        if not any(left.values()):
            return numbers(text)[0] + minute + numbers(text)[-1]
        running = {job for job in running if left[job]}
        for job in sorted(left):
            if left[job] and len(running) < room and not any(left[need] for need in needs[job]):
                running.add(job)
        for job in running:
            left[job] -= 1
    raise AssertionError


def renovation(text):
    quotes = tuple(tuple(numbers(line)) for line in points(text))
    travel, permit = numbers(text)[-2:]
    return _cheapest(quotes) + travel * len(quotes) + permit


def _cheapest(quotes):
    costs = np.array(quotes)
    return int(costs[linear_sum_assignment(costs)].sum())


def interviews(text):
    opening = text.split("\n")[0]
    start, pause = numbers(opening)[:2]
    lengths = {name: int(n) for name, n in re.findall(r"([A-Z]\w+) (\d+)\b(?! min)", opening)}
    (order,) = _orders(tuple(lengths), tuple(points(text)))  # exactly one order fits
    asked = find(r"does (\w+)'s interview|entrevista de (\w+)\?", text)
    return start + sum(lengths[name] + pause for name in order[: order.index(asked)])


_CLUES = {
    "neither|ni justo": lambda a, b: abs(a - b) != 1,
    "right after|justo después": lambda a, b: a - b == 1,
    "some point before|va antes que": lambda a, b: a < b,
    "exactly two|otras dos": lambda a, b: abs(a - b) - 1 == 2,
    "after the other|cae entre": lambda a, b, c: b < a < c or c < a < b,
    "Fewer|menos entrevistas": lambda a, b, c: abs(a - b) - 1 < abs(a - c) - 1,
}


@cache
def _orders(people, clues):
    """Gives people their places one by one, checking each clue once its people have theirs."""
    tests = [
        (next(test for pattern, test in _CLUES.items() if has(pattern, clue)), named(people, clue))
        for clue in clues
    ]
    placings = [{}]
    for done, person in enumerate(people, start=1):
        due = [(t, who) for t, who in tests if person in who and set(who) <= set(people[:done])]
        placings = [
            places
            for old in placings
            for free in set(range(len(people))) - set(old.values())
            if (places := {**old, person: free})
            and all(test(*map(places.get, who)) for test, who in due)
        ]
    return [sorted(places, key=places.get) for places in placings]
