"""The command lines that start a Python with nothing of the host within its reach."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from weaklink.tools.sandbox.limits import (
    ENVIRONMENT,
    NOBODY,
    WORK_FOLDER,
    WRITABLE_FOLDERS,
    Limits,
)

DEFAULT_IMAGE = "python:3.12-slim"

# Programs and libraries. Not the whole of /usr: projects live in /usr/src and /usr/local.
SYSTEM_PATHS = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/nix/store"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/usr/share/zoneinfo"),
)


@dataclass(frozen=True)
class Launcher:
    kind: str
    program: str
    options: tuple[str, ...]  # ending with the Python to run
    is_container: bool = False

    def command(self, name: str, arguments: Sequence[str]) -> list[str]:
        """Runs Python with `arguments`, as process 1. `name` is for `removal`."""
        start = ("run", f"--name={name}") if self.is_container else ()
        return [self.program, *start, *self.options, *arguments]

    def removal(self, name: str) -> list[str] | None:
        """Ends a container, which would outlive a client that is killed."""
        return [self.program, "rm", "--force", name] if self.is_container else None

    @property
    def environment(self) -> dict[str, str] | None:
        """A container's client needs ours to find its engine, and passes none of it on."""
        return None if self.is_container else {}


@cache
def source_of(module: str) -> str:
    return files(__package__).joinpath(f"{module}.py").read_text(encoding="utf-8")


def container(kind: str, program: str, image: str | None, limits: Limits) -> Launcher:
    options = [
        *("--rm", "--interactive", "--pull=never", "--network=none", "--read-only"),
        *("--cap-drop=ALL", "--security-opt=no-new-privileges", "--init=false"),
        *(f"--user={NOBODY}:{NOBODY}", f"--pids-limit={2 * limits.processes}"),
        # The supervisor enforces the limit itself; this one also covers files held in memory.
        *(f"--{option}={limits.memory + 3 * limits.disk}" for option in ("memory", "memory-swap")),
        *(f"--tmpfs={folder}:size={limits.disk},mode=1777" for folder in WRITABLE_FOLDERS),
        *(f"--env={name}={value}" for name, value in ENVIRONMENT.items()),
        "--env=IN_CONTAINER=1",
        *(["--http-proxy=false"] if kind == "podman" else []),
        *("--log-driver=none", f"--workdir={WORK_FOLDER}", "--entrypoint=python3"),
        *("--", image or DEFAULT_IMAGE),
    ]
    return Launcher(kind, program, tuple(options), is_container=True)


def bubblewraps(program: str, private: Iterable[Path], limits: Limits) -> list[Launcher]:
    """The ways to start bubblewrap, the strictest first: old versions and root differ."""
    walls = (
        *("--unshare-all", "--unshare-user", "--as-pid-1", "--die-with-parent", "--new-session"),
        *("--uid", str(NOBODY), "--gid", str(NOBODY), "--cap-drop", "ALL", "--hostname", "sandbox"),
        *("--proc", "/proc", "--dev", "/dev"),
    )
    size, python = ("--size", str(limits.disk)), _host_python(private)
    sized = [word for folder in WRITABLE_FOLDERS for word in (*size, "--tmpfs", folder)]
    unsized = [word for word in sized if word not in size]
    ways = [
        (*walls, "--disable-userns", *sized, *python),  # from version 0.8
        (*walls, *sized, *python),  # from 0.7
        (*walls, *unsized, *python),
    ]
    as_nobody = ("-I", "-S", "-c", source_of("leave_root"), str(NOBODY), program)
    root_ways = [(*as_nobody, *way) for way in ways] if os.geteuid() == 0 else []
    return [
        *(Launcher("bubblewrap", sys.executable, way) for way in root_ways),
        *(Launcher("bubblewrap", program, way) for way in ways),
    ]


def _host_python(private: Iterable[Path]) -> list[str]:
    """The options that lend the running Python and its libraries, and start it."""
    python, packages = Path(sys.executable).resolve(), _package_folders()
    if sys.prefix != sys.base_prefix:  # a virtual environment may hold a copy, not a link
        python = Path(vars(sys)["_base_executable"]).resolve()
    environment = {
        **ENVIRONMENT,
        "PATH": "/aliases:/usr/bin:/bin",
        "PYTHONPATH": os.pathsep.join(map(str, packages)),
        "LD_LIBRARY_PATH": str(Path(sys.base_prefix).resolve() / "lib"),
    }
    options = _mounts([python, *_runtime_folders(), *packages], private)
    for alias in ("python", "python3"):
        options += ["--symlink", str(python), f"/aliases/{alias}"]
    for name, value in environment.items():
        options += ["--setenv", name, value]
    options += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", WORK_FOLDER]
    return [*options, str(python)]


def _runtime_folders() -> list[Path]:
    """The standard library and shared libraries. A whole prefix may be a home or a project."""
    base = Path(sys.base_prefix).resolve()
    return [base / "lib", base / sys.platlibdir, Path(sysconfig.get_path("stdlib")).resolve()]


def _package_folders() -> list[Path]:
    """Where libraries are installed. An editable install's source is left out."""
    own = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    folders = [Path(folder).resolve() for folder in (*own, *site.getsitepackages())]
    return [folder for folder in dict.fromkeys(folders) if os.access(folder, os.X_OK)]


def _mounts(runtime: Iterable[Path], private: Iterable[Path]) -> list[str]:
    """Mount the runtime read-only, and cover each private folder that lies within it."""
    shown = {path for path in (*map(Path, SYSTEM_PATHS), *runtime) if path.exists()}
    covered = {
        folder
        for folder in (path.resolve() for path in private if os.access(path, os.X_OK))
        if folder not in shown and not shown.isdisjoint(folder.parents)
    }
    options = []
    for path in sorted(shown | covered):  # parents first, so that the nearest mount wins
        if path in covered:
            options += ["--tmpfs", str(path)]
        elif str(path) in SYSTEM_PATHS and path.is_symlink() and path.resolve() in shown:
            options += ["--symlink", str(path.resolve()), str(path)]
        else:
            options += ["--ro-bind", str(path), str(path)]
    for path in sorted(covered):
        options += ["--remount-ro", str(path)]
    return options
