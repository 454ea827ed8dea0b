"""How the public functions read an argument that may be one thing or several."""

from collections.abc import Iterable
from typing import Any


def as_list(given: object) -> list[Any]:
    """A string is one thing, never its characters."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
