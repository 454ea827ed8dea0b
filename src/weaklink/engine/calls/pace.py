"""How fast calls may start: the number at once, and caps by the minute."""

import asyncio
import logging
import time
from collections import deque

log = logging.getLogger(__name__)

# Judging the share of 429s on fewer outcomes would mistake a run of bad luck for a limit.
OUTCOMES_PER_REVIEW = 24


class Slots:
    """A limit on calls at once. It halves under sustained 429s, and climbs back without them."""

    def __init__(self, most: int) -> None:
        self._most = self._limit = most
        self._semaphore = asyncio.Semaphore(most)
        self._to_withhold = 0  # slots in use that will not be handed on
        self._outcomes = self._refusals = 0

    async def __aenter__(self) -> None:
        await self._semaphore.acquire()

    async def __aexit__(self, *_: object) -> None:
        self._hand_on()

    def record(self, *, rate_limited: bool) -> None:
        self._outcomes += 1
        self._refusals += rate_limited
        if self._outcomes < OUTCOMES_PER_REVIEW:
            return
        share = self._refusals / self._outcomes
        self._outcomes = self._refusals = 0
        if share >= 0.5:
            self._set_limit(max(1, self._limit // 2))
        elif share <= 0.2:
            self._set_limit(min(self._most, self._limit + 1 + self._limit // 2))

    def _set_limit(self, limit: int) -> None:
        if limit != self._limit:
            log.debug("Calls at once: %d, from %d.", limit, self._limit)
        self._to_withhold += max(0, self._limit - limit)
        for _ in range(limit - self._limit):
            self._hand_on()
        self._limit = limit

    def _hand_on(self) -> None:
        if self._to_withhold:
            self._to_withhold -= 1
        else:
            self._semaphore.release()


class MinuteCap:
    """Keeps the requests or tokens of any 60 seconds under a cap, and spreads them evenly."""

    def __init__(self, cap: float) -> None:
        self._cap = cap
        self._taken: deque[list[float]] = deque()  # [time, amount], oldest first
        self._total = 0.0  # of the amounts in _taken
        self._next_start = 0.0

    def wait_for(self, amount: float) -> float:
        """Seconds until `amount` may be taken. One that is over the cap goes alone."""
        now = time.monotonic()
        while self._taken and self._taken[0][0] <= now - 60:
            self._total -= self._taken.popleft()[1]
        if self._taken and self._total + amount > self._cap:
            # Look again soon: replies give back the tokens that they did not use.
            return min(1.0, self._taken[0][0] + 60 - now)
        return max(0.0, self._next_start - now)

    def take(self, amount: float) -> list[float]:
        now = time.monotonic()
        self._next_start = now + 60 * min(1.0, amount / self._cap)
        self._taken.append([now, amount])
        self._total += amount
        return self._taken[-1]

    def correct(self, taken: list[float], amount: float) -> None:
        """Replace an estimate with what was really used."""
        change, taken[1] = amount - taken[1], amount
        self._next_start += 60 * change / self._cap
        if self._taken and taken[0] >= self._taken[0][0]:
            self._total += change
