"""Runs inside the sandbox as process 1: holds the interpreter to its limits, and reports.

It is sent as source, so it may import only the standard library. The kernel lets no process in the
sandbox kill or stop process 1. It speaks JSON lines on standard input and output: first the set-up,
then one request and one reply for each step.
"""

import base64
import contextlib
import ctypes
import json
import os
import re
import resource
import select
import signal
import stat
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SECONDS_BETWEEN_LOOKS = 0.05
PR_SET_DUMPABLE = 4
EVERY_OTHER_PROCESS = -1

Json = dict[str, Any]


class Output:
    """The start and the end of what a step prints."""

    def __init__(self, kept: int) -> None:
        self.half, self.start, self.end, self.size = kept // 2, b"", b"", 0

    def add(self, data: bytes) -> None:
        room = self.half - len(self.start)
        self.start += data[:room]
        self.end = (self.end + data[room:])[-self.half :]
        self.size += len(data)

    def text(self) -> str:
        gap = b"\n[... output left out ...]\n" if self.size > 2 * self.half else b""
        return (self.start + gap + self.end).decode(errors="replace")


class Interpreter:
    def __init__(self, source: str, limits: Json) -> None:
        self.limits = limits
        steps, to_steps = os.pipe()
        self.reports, to_reports = os.pipe()
        self.printed, to_printed = os.pipe()
        self.runner, self.spare = os.fork(), 0
        if self.runner == 0:
            become_interpreter(source, limits, steps, to_reports, to_printed)
        for fd in (steps, to_reports, to_printed):
            os.close(fd)
        self.steps = os.fdopen(to_steps, "wb")
        os.set_blocking(self.reports, False)
        os.set_blocking(self.printed, False)

    def run(self, request: Json) -> Json:
        output = Output(request["kept"])
        self.last_spare, self.spare, self.disk_before = self.spare, 0, self.disk_used()
        signal_all(signal.SIGCONT)
        with contextlib.suppress(BrokenPipeError):
            self.steps.write(json.dumps(request).encode() + b"\n")
            self.steps.flush()
        ending = self.watch(output, time.monotonic() + request["seconds"])
        signal_all(signal.SIGSTOP)  # nothing runs between steps, when nothing is watched
        output.add(read(self.printed))
        if "limit" in ending:
            self.fall_back_to_spare()
        return {"output": output.text(), "failed": True, **ending}

    def watch(self, output: Output, deadline: float) -> Json:
        """Wait for the step to end, or to pass a limit."""
        while True:
            select.select([self.printed, self.reports], [], [], SECONDS_BETWEEN_LOOKS)
            output.add(read(self.printed))
            ending = self.read_reports()
            running = processes()
            if limit := self.limit_passed(running, output):
                return {"limit": limit}
            if ending:
                return ending
            if self.runner not in running:
                return {"limit": "crash"}
            if time.monotonic() > deadline:
                return {"limit": "time"}

    def read_reports(self) -> Json | None:
        for line in read(self.reports).splitlines():
            with contextlib.suppress(ValueError, KeyError, TypeError):
                facts = json.loads(line)
                if "failed" in facts:
                    return {"failed": bool(facts["failed"])}
                self.spare = self.spare or int(facts["spare"])
        return None

    def limit_passed(self, running: dict[int, tuple[int, int]], output: Output) -> str | None:
        used = {pid: running[pid] for pid in running.keys() - {self.spare, self.last_spare}}
        if sum(threads for threads, _ in used.values()) > self.limits["processes"]:
            return "processes"
        resident, most = {pid: size for pid, (_, size) in used.items()}, self.limits["memory"]
        if sum(resident.values()) > most and sum(map(own_share, resident.items())) > most:
            return "memory"
        # Only an old bubblewrap lets a folder grow past its size.
        for now, before in zip(self.disk_used(), self.disk_before, strict=True):
            if now > max(before, self.limits["disk"]):
                return "disk"
        return "output" if output.size > self.limits["output"] else None

    def disk_used(self) -> list[int]:
        disks = map(os.statvfs, self.limits["folders"])
        return [(disk.f_blocks - disk.f_bfree) * disk.f_frsize for disk in disks]

    def fall_back_to_spare(self) -> None:
        while others := processes().keys() - {self.spare}:
            for pid in others:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            time.sleep(0.005)
        read(self.printed)
        read(self.reports)
        self.runner, self.spare = self.spare, 0

    def close(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self.steps.close()
        os.close(self.reports)
        os.close(self.printed)


def become_interpreter(source: str, limits: Json, steps: int, reports: int, printed: int) -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(printed, 1)
    os.dup2(printed, 2)
    os.set_inheritable(steps, True)
    os.set_inheritable(reports, True)
    if kernel_counts_our_processes_apart():
        # Above the watched limit, so that a step which gets there is seen and ended.
        resource.setrlimit(resource.RLIMIT_NPROC, (2 * limits["processes"],) * 2)
    for kind, most in (
        (resource.RLIMIT_DATA, limits["memory"]),
        (resource.RLIMIT_FSIZE, limits["disk"]),
        (resource.RLIMIT_NOFILE, 256),
        (resource.RLIMIT_CORE, 0),
    ):
        with contextlib.suppress(ValueError):  # the user's own limit is lower already
            resource.setrlimit(kind, (most, most))
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    os.nice(5)  # the supervisor must get its turn, however many processes spin
    # The working folder goes last, as in a notebook, or an attached token.py would hide Python's.
    source = f"import sys; sys.path.sort(key=lambda folder: not folder); {source}"
    os.execv(sys.executable, [sys.executable, "-c", source, str(steps), str(reports)])


def kernel_counts_our_processes_apart() -> bool:
    """Before Linux 5.14, and in containers, the limit would count all of the user's processes."""
    version = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
    return version >= (5, 14) and "IN_CONTAINER" not in os.environ


def read(fd: int) -> bytes:
    try:
        return os.read(fd, 2**20)
    except BlockingIOError:
        return b""


def signal_all(number: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(EVERY_OTHER_PROCESS, number)


def processes() -> dict[int, tuple[int, int]]:
    """The threads and resident bytes of each live process but this one."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, IndexError):
            fields = (folder / "stat").read_bytes().rpartition(b")")[2].split()
            found[int(folder.name)] = int(fields[17]), int(fields[21]) * resource.getpagesize()
    del found[1]
    return found


def own_share(process: tuple[int, int]) -> int:
    """A process's bytes, with shared pages divided among their users. It is slower to read."""
    pid, resident = process
    try:
        facts = Path(f"/proc/{pid}/smaps_rollup").read_text().split()
        return int(facts[facts.index("Pss:") + 1]) * 1024
    except (OSError, ValueError):
        return resident


def plain_files() -> Iterator[tuple[Path, tuple[int, int]]]:
    """Each file in the working folder, with its size and time. Links are never followed."""
    for folder, subfolders, names in os.walk("."):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__")))
        for path in (Path(folder, name) for name in sorted(names)):
            with contextlib.suppress(OSError):
                status = path.lstat()
                if stat.S_ISREG(status.st_mode):
                    yield path, (status.st_size, status.st_mtime_ns)


def collect(before: dict[Path, tuple[int, int]], limits: Json) -> Json:
    """The files that a step made or changed, as far as the limits allow."""
    files: dict[str, str] = {}
    room, left_out = limits["file_bytes"], 0
    for path, (size, changed) in plain_files():
        if before.get(path) == (size, changed):
            continue
        if size > room or len(files) == limits["files"] or not os.access(path, os.R_OK):
            left_out += 1
            continue
        files[os.fsencode(path).decode(errors="replace")] = encode(path.read_bytes())
        room -= size
    return {"files": files, "files_left_out": left_out}


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode()


def main() -> None:
    if os.getpid() != 1:  # anywhere else, signalling every other process would be a disaster
        sys.exit("The supervisor runs only as process 1 of a sandbox.")
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)  # the code cannot reach our pipes
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    setup = json.loads(sys.stdin.buffer.readline())
    limits = setup["limits"]
    for name, data in setup.pop("files").items():
        Path(name).write_bytes(base64.b64decode(data))
    interpreter = Interpreter(setup["interpreter"], limits)
    trial = interpreter.run({"code": "", "number": 0, "seconds": 30, "kept": 1000})
    if trial["failed"]:  # which must not be taken for a fault in the model's code
        sys.exit(trial["output"] or "its interpreter does not start")
    print("{}", flush=True)
    for line in sys.stdin.buffer:
        before = dict(plain_files())
        reply = interpreter.run(json.loads(line))
        if interpreter.runner not in processes():
            interpreter.close()
            interpreter = Interpreter(setup["interpreter"], limits)
            reply["state_lost"] = True
        if "limit" not in reply:
            reply.update(collect(before, limits))
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
