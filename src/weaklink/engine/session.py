"""The models of one job, which share a ledger account and a budget."""

from typing import Self

from weaklink.engine.budget import Budget
from weaklink.engine.caller import Caller
from weaklink.errors import WeaklinkError, some_of
from weaklink.models.base import Adapter
from weaklink.models.registry import open_adapter
from weaklink.records import total_cost
from weaklink.settings import Model
from weaklink.store import Store
from weaklink.store.calls import Payer


class Session:
    def __init__(self, store: Store, account: str, budget: float | None = None) -> None:
        if budget is not None and not budget >= 0:
            raise WeaklinkError(f"--budget must be 0 or more, not {budget}.")
        self._ledger, self._account = store.calls, account
        self._budget = Budget(budget)
        self._callers: list[Caller] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for caller in self._callers:
            await caller.adapter.close()

    def caller(self, model: Model, role: str = "answer") -> Caller:
        """A caller that is ready to be used."""
        caller = self.add(model, open_adapter(model), role)
        caller.adapter.check_ready()
        self.start_budget()
        return caller

    def add(self, model: Model, adapter: Adapter, role: str, salt: str = "") -> Caller:
        """A caller that may not be needed. Call `start_budget` before it is used."""
        payer = Payer(self._account, role, model.name)
        self._callers.append(Caller(model, adapter, payer, self._ledger, self._budget, salt))
        return self._callers[-1]

    def require_prices(self) -> None:
        for caller in self._callers:
            if caller.price is None and self._budget.limit is not None:
                option = "--judge-price" if caller.payer.role == "judge" else "--price"
                raise WeaklinkError(
                    f"--budget cannot be kept: the price of {caller.model.name} is unknown. "
                    f"Give it with {option} IN,OUT, in dollars per million tokens."
                )

    def start_budget(self) -> None:
        """Count what earlier commands spent. A budget is refused if any price is unknown."""
        self.require_prices()
        for caller in self._callers:
            if caller.price:
                self._ledger.fill_in_costs(caller.payer, caller.price.cost)
        charged = self._ledger.charged(self._account)
        unknown = [model for model, amount in charged.items() if amount is None]
        if unknown and self._budget.limit is not None:
            raise WeaklinkError(
                f"--budget cannot be kept: the cost of earlier calls to {some_of(unknown)} is "
                "unknown. Repeat their command with the price, or leave out --budget."
            )
        self._budget.spent = sum(amount or 0 for amount in charged.values())

    @property
    def cost_usd(self) -> float | None:
        """Of the whole job, earlier commands included."""
        return total_cost(self._ledger.spending(self._account).values())
