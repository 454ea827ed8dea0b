"""The check that every analysis of a stored run starts with."""

from weaklink.errors import WeaklinkError
from weaklink.records import Result


def require_graded(*results: Result) -> None:
    for result in results:
        if not result.graded:
            raise WeaklinkError(
                f"Run {result.run.name} has no graded answer. Grade it with `weaklink grade`."
            )
