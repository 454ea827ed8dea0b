"""Starts bubblewrap as the user `nobody`, when the caller is root. It is run as source.

The kernel exempts root from the limit on processes, and root owns the devices that a sandbox is
lent. But `nobody` may be unable to reach a runtime under /root, so each folder to be mounted is
first bound to an open place, in a mount namespace that nothing else sees.
"""

import ctypes
import os
import sys
from pathlib import Path

CLONE_NEWNS, MS_BIND, MS_REC, MS_PRIVATE = 0x20000, 0x1000, 0x4000, 0x40000


def main(user: int, command: list[str]) -> None:
    libc = ctypes.CDLL(None, use_errno=True)

    def must(status: int) -> None:
        if status:
            sys.exit(f"Cannot leave root: {os.strerror(ctypes.get_errno())}")

    must(libc.unshare(CLONE_NEWNS))
    must(libc.mount(None, b"/", None, MS_REC | MS_PRIVATE, None))
    places = [0, *(place + 1 for place, word in enumerate(command) if word == "--ro-bind")]
    sources = {place: os.open(command[place], os.O_PATH) for place in places}
    must(libc.mount(b"tmpfs", b"/tmp", b"tmpfs", 0, None))
    for place, fd in sources.items():
        source, target = Path(f"/proc/self/fd/{fd}"), Path(f"/tmp/{place}")
        if source.is_dir():
            target.mkdir()
        else:
            target.touch()
        must(libc.mount(bytes(source), bytes(target), None, MS_BIND | MS_REC, None))
        if place:  # the program keeps its own path where it can: its libraries may be beside it
            command[place] = str(target)
    os.chdir("/")
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    os.execv(command[0] if os.access(command[0], os.X_OK) else "/tmp/0", command)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
