"""How good is a language model, what holds it back, and how far can you trust the number?

The names here are the public API. Each is imported on first use, which keeps start-up quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from weaklink.errors import Stopped, WeaklinkError
from weaklink.settings import Access, Model
from weaklink.version import __version__

if TYPE_CHECKING:
    from weaklink.analysis.summary import Summary as Summary
    from weaklink.api.agreement import agreement as agreement
    from weaklink.api.calibrate import calibrate as calibrate
    from weaklink.api.compare import compare as compare
    from weaklink.api.correlate import correlate as correlate
    from weaklink.api.diagnose import diagnose as diagnose
    from weaklink.api.dry_run import dry_run as dry_run
    from weaklink.api.exporting import export as export
    from weaklink.api.exporting import items as items
    from weaklink.api.harden import harden as harden
    from weaklink.api.importing import import_answers as import_answers
    from weaklink.api.improve import improve as improve
    from weaklink.api.mine import mine as mine
    from weaklink.api.mix import mix as mix
    from weaklink.api.report import report as report
    from weaklink.api.running import grade as grade
    from weaklink.api.running import run as run
    from weaklink.api.stability import stability as stability
    from weaklink.api.summary import list_runs as list_runs
    from weaklink.api.summary import show as show

_HOMES = {
    "Summary": "analysis.summary",
    "agreement": "api.agreement",
    "calibrate": "api.calibrate",
    "compare": "api.compare",
    "correlate": "api.correlate",
    "diagnose": "api.diagnose",
    "dry_run": "api.dry_run",
    "export": "api.exporting",
    "grade": "api.running",
    "harden": "api.harden",
    "import_answers": "api.importing",
    "improve": "api.improve",
    "items": "api.exporting",
    "list_runs": "api.summary",
    "mine": "api.mine",
    "mix": "api.mix",
    "report": "api.report",
    "run": "api.running",
    "show": "api.summary",
    "stability": "api.stability",
}

__all__ = ["Access", "Model", "Stopped", "WeaklinkError", "__version__"]
__all__ += list(_HOMES)


def __dir__() -> list[str]:
    return sorted(__all__)


if not TYPE_CHECKING:  # so that a type checker still catches a misspelt name

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'weaklink' has no attribute {name!r}")
        return getattr(import_module(f"weaklink.{_HOMES[name]}"), name)
