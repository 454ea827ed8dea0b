"""Random draws that are the same on every platform and Python version.

Python promises a stable sequence only for `Random.random()`, so all else is built on that.
"""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

from weaklink.records import digest

T = TypeVar("T")


class Draws:
    def __init__(self, *seed: object) -> None:
        self._fraction = Random(int(digest(seed), 16)).random

    def between(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        return low + int(self._fraction() * (high - low + 1))

    def chance(self, probability: float) -> bool:
        return self._fraction() < probability

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self._fraction() * len(choices))]

    def sample(self, choices: Sequence[T], count: int) -> list[T]:
        pool = list(choices)
        return [pool.pop(int(self._fraction() * len(pool))) for _ in range(count)]

    def shuffled(self, things: Sequence[T]) -> list[T]:
        return sorted(things, key=lambda _: self._fraction())

    def split(self, total: int, count: int, low: int = 1, high: int = 99) -> list[int]:
        """`count` numbers from `low` to `high` that add up to `total`."""
        assert count * low <= total <= count * high
        shares = []
        for left in reversed(range(count)):
            fair = total // (left + 1)
            most = min(high, total - left * low, 2 * fair - low + 1)
            shares.append(self.between(max(low, total - left * high), most))
            total -= shares[-1]
        return self.shuffled(shares)

    def interleave(self, threads: Sequence[Sequence[T]]) -> list[T]:
        """All the threads' entries mixed: each starts anywhere, and keeps its own order."""
        timed: list[tuple[int, T]] = []
        for thread in threads:
            start = self.between(0, 700_000)
            times = sorted(self.between(start, 1_000_000) for _ in thread)
            timed += zip(times, thread, strict=True)
        return [entry for _, entry in sorted(timed, key=lambda pair: pair[0])]
