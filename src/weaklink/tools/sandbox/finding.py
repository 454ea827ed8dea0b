"""Finding a sandbox that really works: an installed program is often barred from namespaces."""

import logging
import secrets
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from weaklink.errors import unknown_name
from weaklink.settings import Access
from weaklink.tools.sandbox import launchers
from weaklink.tools.sandbox.launchers import Launcher
from weaklink.tools.sandbox.limits import Limits
from weaklink.tools.sandbox.session import GRACE_SECONDS, Sandbox, last_line

log = logging.getLogger(__name__)

NO_SANDBOX = (
    "There is no working sandbox for the model's code. Install bubblewrap (`apt install "
    f"bubblewrap`), or Docker or Podman with an image (`docker pull {launchers.DEFAULT_IMAGE}`), "
    "and leave --sandbox at auto."
)

PROGRAMS = {"bubblewrap": "bwrap", "docker": "docker", "podman": "podman"}
DATA_LIBRARIES = ("numpy", "pandas", "scipy", "matplotlib", "openpyxl", "PIL", "sympy", "sklearn")

PROBE = f"""
import ctypes, importlib.util, os, sys
assert sys.version_info >= (3, 10), "its Python is older than 3.10"
assert os.getpid() == 1, "Python is not its first process"
open("probe", "w").close()
print(*filter(importlib.util.find_spec, {DATA_LIBRARIES}))
"""


def find_sandbox(
    access: Access, *, private: Iterable[Path] = (), limits: Limits | None = None
) -> Sandbox | None:
    """The first sandbox that starts. The current folder, home and `private` are kept from it."""
    choices = ("auto", *PROGRAMS, "none")
    if access.sandbox not in choices:
        raise unknown_name("sandbox", access.sandbox, choices)
    limits = limits or Limits()
    failures = {}
    for launcher in _installed(access, [Path.cwd(), Path("~").expanduser(), *private], limits):
        works, printed = _probe(launcher)
        if works:
            return Sandbox(launcher, limits, tuple(printed.split()))
        failures[launcher.kind] = printed
    for kind, cause in failures.items():
        log.warning("The %s sandbox is installed but does not start: %s.", kind, cause)
    return None


def _installed(access: Access, private: list[Path], limits: Limits) -> Iterator[Launcher]:
    kinds = [kind for kind in PROGRAMS if access.sandbox in ("auto", kind)]
    if access.sandbox == "auto" and access.sandbox_image:  # only a container can use an image
        kinds.remove("bubblewrap")
    for kind in kinds:
        if program := shutil.which(PROGRAMS[kind]):
            if kind == "bubblewrap":
                yield from launchers.bubblewraps(program, private, limits)
            else:
                yield launchers.container(kind, program, access.sandbox_image, limits)


@cache
def _probe(launcher: Launcher) -> tuple[bool, str]:
    """Whether Python runs in it; and the libraries that it has, or else what went wrong."""
    try:
        done = subprocess.run(
            launcher.command(f"weaklink-{secrets.token_hex(8)}", ("-c", PROBE)),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=launcher.environment,
            timeout=GRACE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return False, f"no answer in {GRACE_SECONDS} seconds"
    except OSError as error:
        return False, str(error)
    if done.returncode:
        lines = [line for line in done.stderr.splitlines() if line and b"--help" not in line]
        return False, last_line(b"\n".join(lines)) or f"exit status {done.returncode}"
    return True, last_line(done.stdout)
