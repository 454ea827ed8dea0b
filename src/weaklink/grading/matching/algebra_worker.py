"""The program behind algebra.py: reads a JSON pair from each line, and prints a JSON verdict."""

import json
import sys
from contextlib import suppress

from math_verify import LatexExtractionConfig, parse, verify

_MOST_BYTES = 256 * 2**20  # of address space; about a quarter of it is in use


def _limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (_MOST_BYTES, _MOST_BYTES))


def _compare(target: str, answer: str) -> bool | None:
    wanted, given = (
        parse(f"${text}$", [LatexExtractionConfig()], "no_fallback", parsing_timeout=None)
        for text in (target, answer)
    )
    if not (wanted and given):
        return None
    try:
        return bool(verify(wanted, given, timeout_seconds=None, raise_on_error=True))
    except Exception:  # SymPy raises many kinds
        return None


if __name__ == "__main__":
    _limit_memory()
    for line in sys.stdin:
        print(json.dumps(_compare(*json.loads(line))), flush=True)
