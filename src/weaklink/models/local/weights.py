"""Reading safetensors files as float32. The library's own NumPy reader has no bfloat16."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from weaklink.errors import WeaklinkError
from weaklink.models.local.architecture import Unsupported
from weaklink.records import Json

_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_LONGEST_HEADER = 100_000_000  # the format's own limit


class Weights:
    """The tensors of a model's shards, read one at a time."""

    def __init__(self, model_name: str, shards: Iterable[Path]) -> None:
        self._model_name = model_name
        self._places: dict[str, tuple[Path, int, Json]] = {}
        for shard in shards:
            start, header = _read_header(shard)
            self._places |= {name: (shard, start, entry) for name, entry in header.items()}
        self.unread = set(self._places)

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def read(self, name: str) -> NDArray[np.float32]:
        if name not in self:
            raise Unsupported(self._model_name, f"no tensor {name}")
        self.unread.discard(name)
        shard, start, entry = self._places[name]
        if entry["dtype"] not in _TYPES:
            raise Unsupported(self._model_name, f"weights of type {entry['dtype']}")
        offset = start + entry["data_offsets"][0]
        stored = np.memmap(shard, _TYPES[entry["dtype"]], "r", offset, tuple(entry["shape"]))
        if entry["dtype"] == "BF16":  # the upper half of a float32
            stored = np.left_shift(stored, 16, dtype=np.uint32).view(np.float32)
        return np.ascontiguousarray(stored, np.float32)


def _read_header(shard: Path) -> tuple[int, Json]:
    """Where the tensors start, and each one's type, shape and offsets."""
    try:
        with shard.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(length) if length < _LONGEST_HEADER else b"")
        header.pop("__metadata__", None)
        size = 8 + length + max(entry["data_offsets"][1] for entry in header.values())
        if size <= shard.stat().st_size:
            return 8 + length, header
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        pass
    raise WeaklinkError(f"{shard} is missing, cut short or not safetensors. Download it again.")
