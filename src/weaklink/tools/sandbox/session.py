"""The host's side of a sandbox: starting it, sending it steps, and ending it."""

import asyncio
import base64
import contextlib
import json
import os
import secrets
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator, Mapping
from dataclasses import asdict, dataclass, field

from weaklink.errors import RowFailed
from weaklink.records import Json
from weaklink.tools.sandbox.launchers import Launcher, source_of
from weaklink.tools.sandbox.limits import MIB, Limits

# What the sandbox itself may take, to start or on top of a step's own limit.
GRACE_SECONDS = 60

MOST_ALIVE = min(16, max(4, os.cpu_count() or 1))

SUPERVISOR = ("-I", "-S", "-c")


@dataclass(frozen=True)
class Execution:
    """What came of one step."""

    output: str
    failed: bool
    limit: str | None = None  # what ended it and undid it, such as "time", "memory" or "crash"
    files: Mapping[str, bytes] = field(default_factory=dict)  # by path in the working folder


class Session:
    """One live interpreter, whose variables and files last from step to step."""

    def __init__(self, process: Process, limits: Limits) -> None:
        self._process, self._limits, self._steps = process, limits, 0

    async def start(self, files: Mapping[str, bytes]) -> None:
        encoded = {name: base64.b64encode(data).decode() for name, data in files.items()}
        setup = {"interpreter": source_of("interpreter"), "limits": asdict(self._limits)}
        await self._ask({**setup, "files": encoded}, GRACE_SECONDS)

    async def run(self, code: str, *, seconds: float, kept: int = 16_000) -> Execution:
        """Run a step, and keep `kept` bytes of what it prints, from the start and the end.

        Raises RowFailed if the sandbox itself breaks, which says nothing about the code.
        """
        self._steps += 1
        request = {"code": code, "number": self._steps, "seconds": seconds, "kept": kept}
        reply = await self._ask(request, seconds + GRACE_SECONDS)
        return Execution(
            "\n".join(filter(None, [reply["output"], *self._notes(reply, seconds)])),
            reply["failed"],
            reply.get("limit"),
            {name: base64.b64decode(data) for name, data in reply.get("files", {}).items()},
        )

    def _notes(self, reply: Json, seconds: float) -> list[str]:
        limits, notes = self._limits, []
        if limit := reply.get("limit"):
            cause = {
                "time": f"it ran past the time limit of {seconds:g} seconds",
                "memory": f"it passed the memory limit of {limits.memory // MIB} MiB",
                "processes": f"it passed the limit of {limits.processes} processes and threads",
                "disk": f"it passed the disk limit of {limits.disk // MIB} MiB",
                "output": f"it passed the output limit of {limits.output // MIB} MiB",
                "crash": "the interpreter exited",
            }[limit]
            state = "lost" if reply.get("state_lost") else "as they were before this step"
            notes.append(f"[The step was ended: {cause}. Variables are {state}.]")
        if count := reply.get("files_left_out"):
            most = f"{limits.files} files and {limits.file_bytes // MIB} MiB"
            notes.append(f"[{count} of the files were not kept: a step may deliver {most}.]")
        return notes

    async def _ask(self, request: Json, seconds: float) -> Json:
        stdin, stdout, stderr = self._process.stdin, self._process.stdout, self._process.stderr
        assert stdin and stdout and stderr
        try:
            async with asyncio.timeout(seconds):
                with contextlib.suppress(ConnectionError):  # what it printed will say why
                    stdin.write(json.dumps(request).encode() + b"\n")
                    await stdin.drain()
                if line := await stdout.readline():
                    reply: Json = json.loads(line)
                    return reply
                cause = last_line(await stderr.read(MIB)) or "it ended"
        except (TimeoutError, ValueError):
            cause = "it gave no answer"
        raise RowFailed(f"The sandbox broke: {cause}. The same command tries this row again.")


class Sandbox:
    """A way of running code that was seen to work on this machine."""

    def __init__(self, launcher: Launcher, limits: Limits, libraries: tuple[str, ...]) -> None:
        self.kind, self.limits = launcher.kind, limits
        self.libraries = libraries  # the usual data libraries that its Python has
        self._launcher = launcher
        self._places = asyncio.Semaphore(MOST_ALIVE)

    @contextlib.asynccontextmanager
    async def session(self, files: Mapping[str, bytes] | None = None) -> AsyncIterator[Session]:
        """A new interpreter with `files` in its working folder. Waits while too many are alive."""
        name = f"weaklink-{secrets.token_hex(8)}"
        async with self._places:
            process = await asyncio.create_subprocess_exec(
                *self._launcher.command(name, (*SUPERVISOR, source_of("supervisor"))),
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                env=self._launcher.environment,
                limit=2 * self.limits.file_bytes + MIB,
                start_new_session=True,  # Ctrl-C is for us to handle, and must not fail a step
            )
            try:
                session = Session(process, self.limits)
                await session.start(files or {})
                yield session
            finally:
                await self._end(process, name)

    async def run_program(self, source: str, *, seconds: float) -> str:
        """What a program prints, errors included, in an interpreter of its own."""
        async with self.session() as session:
            return (await session.run(source, seconds=seconds, kept=MIB)).output

    async def _end(self, process: Process, name: str) -> None:
        assert process.stdin
        process.stdin.close()  # an idle supervisor leaves by itself, and takes all else with it
        try:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), 1)
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    process.kill()
                if removal := self._launcher.removal(name):
                    remover = await asyncio.create_subprocess_exec(
                        *removal, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL
                    )
                    await remover.wait()
                await process.communicate()


def last_line(printed: bytes) -> str:
    return printed.decode(errors="replace").strip().rpartition("\n")[2].rstrip(".")
