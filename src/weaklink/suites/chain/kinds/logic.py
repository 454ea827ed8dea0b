"""Reasoning: work out an order from clues."""

from collections.abc import Callable
from functools import cache
from itertools import permutations
from typing import NamedTuple

from weaklink.suites.chain.problems import PEOPLE, Brief, Problem, bullets, number, paragraphs


class _Clue(NamedTuple):
    english: str
    spanish: str
    holds: Callable[[int, int, int], bool]  # of the three people's places


_PLAIN_CLUES = (
    _Clue("{0} goes at some point before {1}.", "{0} va antes que {1}.", lambda a, b, _: a < b),
    _Clue("{0} goes right after {1}.", "{0} va justo después de {1}.", lambda a, b, _: a == b + 1),
)
_HARD_CLUES = (
    _PLAIN_CLUES[0],
    _Clue(
        "{0} goes neither right before nor right after {1}.",
        "{0} no va ni justo antes ni justo después de {1}.",
        lambda a, b, _: abs(a - b) > 1,
    ),
    _Clue(
        "There are exactly two interviews between those of {0} and {1}.",
        "Entre la entrevista de {0} y la de {1} hay exactamente otras dos.",
        lambda a, b, _: abs(a - b) == 3,
    ),
    _Clue(
        "{0} goes before one of {1} and {2}, and after the other.",
        "La entrevista de {0} cae entre la de {1} y la de {2}, en un orden o en el otro.",
        lambda a, b, c: (a < b) != (a < c),
    ),
    _Clue(
        "Fewer interviews separate {0} from {1} than from {2}.",
        "A {0} le separan menos entrevistas de {1} que de {2}.",
        lambda a, b, c: abs(a - b) < abs(a - c),
    ),
)


@cache
def _orders(size: int) -> list[tuple[int, ...]]:
    return list(permutations(range(size)))


def interviews(brief: Brief, first: int, second: int) -> Problem:
    draw = brief.draw
    people = draw.sample(PEOPLE, 7 if brief.hard else 4)
    places = draw.shuffled(range(len(people)))
    minutes = draw.sample(range(10, 46), len(people))
    place = draw.between(1, len(people) - 2 if brief.hard else 3)
    asked = people[places.index(place)]
    lengths = brief.listed([f"{name} {n}" for name, n in zip(people, minutes, strict=True)])
    text = paragraphs(
        brief.say(
            "A panel interviews candidates one at a time. It starts $first minutes after the "
            "office opens, and takes a break of $second minutes after each interview. The "
            f"interviews' lengths in minutes are: {lengths}. This is known about their order:",
            "Un comité entrevista a varias personas de una en una. Empieza $first minutos después "
            "de que abra la oficina y descansa $second minutos tras cada entrevista. Las "
            f"entrevistas duran, en minutos: {lengths}. Del orden se sabe lo siguiente:",
        ),
        bullets(_clues(brief, people, places)),
        brief.say(
            f"How many minutes after the office opens does {asked}'s interview start?",
            f"¿Cuántos minutos después de abrir la oficina empieza la entrevista de {asked}?",
        ),
    )
    earlier = sum(n for n, at in zip(minutes, places, strict=True) if at < place)
    return Problem(text, number(first + earlier + place * second))


def _clues(brief: Brief, people: list[str], places: list[int]) -> list[str]:
    """True clues, each of which rules something out, until only one order is left."""
    possible = _orders(len(people))
    clues = []
    while len(possible) > 1:
        english, spanish, holds = brief.draw.pick(_HARD_CLUES if brief.hard else _PLAIN_CLUES)
        a, b, c = brief.draw.sample(range(len(people)), 3)
        if not holds(places[a], places[b], places[c]):
            continue
        left = [order for order in possible if holds(order[a], order[b], order[c])]
        if len(left) < len(possible):
            possible = left
            clues.append(brief.say(english, spanish).format(people[a], people[b], people[c]))
    return brief.draw.shuffled(clues)
