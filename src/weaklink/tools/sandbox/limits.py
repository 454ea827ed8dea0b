"""What code in a sandbox may use."""

from dataclasses import dataclass

MIB = 2**20

# The code's working folder. Models trained on hosted interpreters expect their files here.
WORK_FOLDER = "/mnt/data"
WRITABLE_FOLDERS = (WORK_FOLDER, "/tmp", "/dev/shm")

NOBODY = 65534

# The whole environment that the code sees. One thread each keeps the limits the same everywhere.
ENVIRONMENT = {
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "PYTHONHASHSEED": "0",
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
    "MALLOC_ARENA_MAX": "2",
    "MKL_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


@dataclass(frozen=True)
class Limits:
    memory: int = 2048 * MIB  # for all of its processes together
    processes: int = 64  # threads count too
    disk: int = 256 * MIB  # in each of `folders`
    folders: tuple[str, ...] = WRITABLE_FOLDERS
    output: int = 4 * MIB  # a step that prints more is ended
    files: int = 20  # kept from one step
    file_bytes: int = 20 * MIB  # and their size together
