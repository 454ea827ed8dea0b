"""A limit on spending that is never passed: each call first reserves the most it can cost."""

import asyncio

from weaklink.errors import Stopped
from weaklink.render.numbers import dollars


class Budget:
    def __init__(self, limit: float | None) -> None:
        self.limit = limit
        self.spent = 0.0
        self._reserved = 0.0
        self._calls_under_way = 0
        self._settled = asyncio.Event()

    async def reserve(self, most: float) -> None:
        while self.limit is not None and most and self.spent + self._reserved + most > self.limit:
            if not self._calls_under_way:
                raise Stopped(
                    f"The budget of {dollars(self.limit)} is reached: {dollars(self.spent)} is "
                    f"spent, and the next call could cost {dollars(most)}. Repeat the command "
                    "with a higher --budget to go on."
                )
            self._settled.clear()
            await self._settled.wait()  # those calls may cost less than they reserved
        self._reserved += most
        self._calls_under_way += 1

    def settle(self, reserved: float, charge: float) -> None:
        self._reserved -= reserved
        self._calls_under_way -= 1
        self.spent += charge
        self._settled.set()
