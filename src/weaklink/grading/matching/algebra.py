"""Symbolic equality by math-verify, in a process of its own.

Its own time limit needs signals, so the main thread, and cannot stop one huge multiplication.
A process can be killed from any thread, and keeps SymPy out of this one's memory.
"""

import atexit
import json
import subprocess
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

_START_SECONDS = 60.0
_COMPARE_SECONDS = 5.0
_PROGRAM = Path(__file__).with_name("algebra_worker.py")


class _Worker:
    """Started on first use, and again after it was killed."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._turn = threading.Lock()
        atexit.register(self.stop)

    def compare(self, target: str, answer: str) -> bool | None:
        with self._turn:
            if self._process is None:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", str(_PROGRAM)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    text=True,
                )
                self._ask(self._process, ["x", "x"], _START_SECONDS)
            line = self._ask(self._process, [target, answer], _COMPARE_SECONDS)
            if not line:
                self.stop()
            return {"true": True, "false": False}.get(line)

    def stop(self) -> None:
        if self._process is not None:
            with suppress(OSError), self._process as process:
                process.kill()
            self._process = None

    @staticmethod
    def _ask(process: subprocess.Popen[str], pair: list[str], seconds: float) -> str:
        assert process.stdin and process.stdout
        deadline = threading.Timer(seconds, process.kill)
        deadline.start()
        try:
            print(json.dumps(pair), file=process.stdin, flush=True)
            return str(process.stdout.readline().strip())
        except OSError:
            return ""
        finally:
            deadline.cancel()


_worker = _Worker()


@lru_cache(maxsize=1024)
def are_equivalent(target: str, answer: str) -> bool | None:
    """For two LaTeX expressions. None when that cannot be told, or not in time."""
    return _worker.compare(target, answer)
