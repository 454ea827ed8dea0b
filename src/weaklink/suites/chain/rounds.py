"""A round is one problem for each single capability, made so that they can be chained.

    Image Recognition ─┬─▶ Reasoning ─┬─▶ Spanish ◀── Image Recognition
    Tool Use ──────────┘              └─▶ Coding ◀─── Tool Use, Long Context

An arrow says that one problem's answer is a number which the other states. A cross item hides that
number, so that it can only be had by solving the first problem.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from weaklink.suites.chain.draws import Draws
from weaklink.suites.chain.kinds import KINDS
from weaklink.suites.chain.problems import Brief, Difficulty, Kind, Language, Problem

ROUNDS = 100
# Every ten rounds hold CrossEval's mix of 10, 30 and 60 per cent.
_TEN: tuple[Difficulty, ...] = (
    *("easy", "medium", "hard", "hard", "medium"),
    *("hard", "hard", "medium", "hard", "hard"),
)


@dataclass(frozen=True)
class Part:
    """One capability's problem in a round."""

    kind: str
    problem: Problem
    numbers: tuple[int, ...]  # the two that it takes, or the answer that it was made to have
    in_spanish: Problem | None = None  # the same problem, for the Spanish cross items


@dataclass(frozen=True)
class Round:
    number: int
    difficulty: Difficulty
    parts: Mapping[str, Part]


def make_rounds(seed: int) -> list[Round]:
    difficulties = [_TEN[index % len(_TEN)] for index in range(ROUNDS)]
    kinds = {name: _deal_kinds(Draws(seed, name), KINDS[name], difficulties) for name in KINDS}
    return [
        _make_round(seed, index + 1, difficulty, {name: kinds[name][index] for name in KINDS})
        for index, difficulty in enumerate(difficulties)
    ]


def _deal_kinds(draw: Draws, kinds: tuple[Kind, ...], difficulties: list[Difficulty]) -> list[Kind]:
    """Deals from a shuffled deck for each difficulty, so that kinds come up equally often."""
    decks: dict[Difficulty, list[Kind]] = {}
    dealt = []
    for difficulty in difficulties:
        if not decks.get(difficulty):
            decks[difficulty] = draw.shuffled([k for k in kinds if difficulty in k.difficulties])
        dealt.append(decks[difficulty].pop())
    return dealt


def _make_round(seed: int, number: int, difficulty: Difficulty, kinds: dict[str, Kind]) -> Round:
    def make(capability: str, language: Language, *numbers: int) -> Part:
        brief = Brief(Draws(seed, number, capability), difficulty, language)
        while (problem := kinds[capability].make(brief, *numbers)) is None:
            pass
        return Part(kinds[capability].name, problem, numbers)

    def make_in_both(capability: str, *numbers: int) -> Part:
        in_spanish = make(capability, "es", *numbers).problem
        return replace(make(capability, "en", *numbers), in_spanish=in_spanish)

    choices = range(2, 10) if difficulty == "easy" else range(12, 100)
    seen, looked_up, *stated = Draws(seed, number).sample(choices, 4)
    reasoning = make_in_both("Reasoning", seen, looked_up)
    reasoned = reasoning.problem.check["value"]
    parts = {
        "English": make("English", "en", *stated),
        "Reasoning": reasoning,
        "Coding": make("Coding", "en", reasoned, looked_up),
        "Image Recognition": make_in_both("Image Recognition", seen),
        "Tool Use": make("Tool Use", "en", looked_up),
        "Long Context": make("Long Context", "en", looked_up),
        "Spanish": make("Spanish", "es", reasoned, seen),
    }
    return Round(number, difficulty, parts)
