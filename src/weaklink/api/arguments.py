"""How the public functions read an argument that may be one thing or several."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def as_list(given: T | Iterable[T]) -> list[T]:
    """A string is one thing, never its characters."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [given]  # type: ignore[list-item]
