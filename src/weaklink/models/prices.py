"""What calls cost. A price that is not known stays unknown: it is never taken for zero."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from weaklink.models.endpoints import Endpoint, find_endpoint
from weaklink.models.registry import PROVIDERS, split_name
from weaklink.records import Usage
from weaklink.settings import Model

if TYPE_CHECKING:
    from genai_prices.types import ModelPrice

# Models whose weights are not published: any other server is a gateway to their maker. Only these
# are looked up there, which also spares users' own servers the half second that the list takes.
_CLOSED_MODELS = {
    "openai": re.compile(r"gpt-\d|chatgpt-|o\d(-|$)"),
    "anthropic": re.compile(r"claude-"),
    "google": re.compile(r"gemini-"),
}


class Price(ABC):
    @abstractmethod
    def cost(self, usage: Usage) -> float:
        """In US dollars."""


@dataclass(frozen=True)
class FlatPrice(Price):
    """Dollars per million tokens, cached or not."""

    input: float
    output: float

    def cost(self, usage: Usage) -> float:
        return (usage.input * self.input + usage.output * self.output) / 1e6


@dataclass(frozen=True)
class ListPrice(Price):
    """A provider's published rates, with those for caching, long prompts and searches."""

    rates: "ModelPrice"

    def cost(self, usage: Usage) -> float:
        import genai_prices

        counts = genai_prices.Usage(
            input_tokens=max(usage.input, usage.cache_read + usage.cache_write),
            output_tokens=usage.output,
            cache_read_tokens=usage.cache_read,
            cache_write_tokens=usage.cache_write,
            web_searches=usage.searches,
        )
        return float(self.rates.calc_price(counts)["total_price"])


def find_price(model: Model) -> Price | None:
    if model.price is not None:
        return FlatPrice(*model.price)
    provider, name = split_name(model)
    if PROVIDERS[provider].in_process:
        return FlatPrice(0, 0)
    if not PROVIDERS[provider].hosted:
        return None
    endpoint = find_endpoint(model)
    if endpoint.official or not PROVIDERS[provider].open_format:
        return _listed(name, provider=provider)
    return _price_elsewhere(name, endpoint)


def _price_elsewhere(name: str, endpoint: Endpoint) -> Price | None:
    if endpoint.url.startswith("https:") and (price := _listed(name, url=endpoint.url)):
        return price
    for maker, names in _CLOSED_MODELS.items():
        if names.match(name):
            return _listed(name, provider=maker)
    return None


def _listed(name: str, *, provider: str | None = None, url: str | None = None) -> Price | None:
    from genai_prices.data_snapshot import get_snapshot

    try:
        _, listing = get_snapshot().find_provider_model(name, None, provider, url)
    except LookupError:
        return None
    return ListPrice(listing.get_prices(datetime.now(UTC)))
