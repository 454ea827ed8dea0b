"""What a kind of task is asked for, and what it makes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from string import Template
from typing import Literal, TypeVar

from weaklink.records import Json
from weaklink.suites.chain.draws import Draws

T = TypeVar("T")
Difficulty = Literal["easy", "medium", "hard"]
Language = Literal["en", "es"]

# Spelt alike in English and Spanish, and within reach of Pillow's bundled font.
CITIES = (
    *("Lima", "Oslo", "Quito", "Madrid", "Dakar", "Manila", "Nairobi", "Toronto", "Bilbao"),
    *("Boston", "Denver", "Caracas", "Chicago", "Dallas", "Valencia", "Helsinki", "Ankara"),
    *("Montreal", "Houston", "Granada"),
)
PEOPLE = (
    *("Ana", "Bruno", "Carla", "Diego", "Elena", "Felipe", "Gloria", "Hugo", "Irene", "Jorge"),
    *("Karen", "Luis", "Marta", "Nadia", "Omar", "Paula", "Rafael", "Sara", "Teresa", "Vera"),
    *("Daniel", "Laura", "Pablo", "Rosa", "Samuel", "Olga", "Mario", "Julia", "David", "Clara"),
)
# Without N, which cross items use, and I and O, which look like digits.
LETTERS = "ABCDEFGHJKLMPQRSTUVWXYZ"


@dataclass(frozen=True)
class Brief:
    """Equal draws give the same problem in either language."""

    draw: Draws
    difficulty: Difficulty
    language: Language

    @property
    def easy(self) -> bool:
        return self.difficulty == "easy"

    @property
    def hard(self) -> bool:
        return self.difficulty == "hard"

    def say(self, english: T, spanish: T) -> T:
        return english if self.language == "en" else spanish

    def say_any(self, *wordings: tuple[str, str]) -> str:
        """One of several wordings, each given in English and Spanish."""
        return self.say(*self.draw.pick(wordings))

    def listed(self, names: Sequence[str]) -> str:
        """`A, B and C`."""
        last = names[-1]
        joint = self.say("and", "e" if last.startswith("I") else "y")
        return f"{', '.join(names[:-1])} {joint} {last}" if len(names) > 1 else last


@dataclass(frozen=True)
class Problem:
    text: str  # with $first and $second in place of the numbers that it takes, if it takes any
    check: Json
    code: str | None = None  # a right solution, where the answer is a function
    context: str | None = None
    tools: tuple[Json, ...] = ()
    picture: Json | None = None  # see `pictures.draw`


@dataclass(frozen=True)
class Kind:
    """A kind of task. `make` returns None for an unlucky draw, and is then called again.

    A kind that takes numbers is `make(brief, first, second)`, and its answer changes whenever
    either does. The others are `make(brief, answer)`, and make a problem with that answer.
    """

    name: str
    make: Callable[..., Problem | None]
    difficulties: tuple[Difficulty, ...] = ("easy", "medium", "hard")


def number(value: int) -> Json:
    return {"type": "number", "value": value}


def fill(text: str, first: object, second: object) -> str:
    return Template(text).substitute(first=first, second=second)


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def numbered(lines: Iterable[str]) -> str:
    return "\n".join(f"{position}. {line}" for position, line in enumerate(lines, start=1))


def paragraphs(*texts: str) -> str:
    return "\n\n".join(text for text in texts if text)
