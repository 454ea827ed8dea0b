"""Running a model's own ONNX file, in the layout that Optimum exports, one reply at a time."""

from typing import Any

import numpy as np

from weaklink.models.in_process.generation import Generation
from weaklink.models.local.architecture import Unsupported
from weaklink.models.local.decoder import CHUNK_TOKENS, Decoder

_PAST = "past_key_values."
_PLAIN_INPUTS = {"input_ids", "attention_mask", "position_ids"}


class ExportedDecoder(Decoder):
    def __init__(self, session: Any, name: str) -> None:
        super().__init__()
        self._session = session
        inputs = {entry.name: entry for entry in session.get_inputs()}
        caches = [entry for name, entry in inputs.items() if name.startswith(_PAST)]
        self._plain = set(inputs) - {cache.name for cache in caches}
        self._outputs = ["logits", *(cache.name.replace(_PAST, "present.") for cache in caches)]
        if not (
            {"input_ids"} <= self._plain <= _PLAIN_INPUTS
            and set(self._outputs) <= {entry.name for entry in session.get_outputs()}
            and caches
            and all(map(_is_plain_cache, caches))
        ):
            raise Unsupported(name, "an ONNX file that is not a float32 decoder with a cache")
        self._empty = {c.name: np.zeros((1, c.shape[1], 0, c.shape[3]), np.float32) for c in caches}
        self._past, self._read = self._empty, 0

    def has_room(self, generation: Generation) -> bool:
        return not self.rows

    def start(self, generation: Generation) -> None:
        self.rows, self._past, self._read = [generation], self._empty, 0

    def step(self) -> None:
        self.rows = [row for row in self.rows if not row.done]
        for row in self.rows:
            tokens = row.tokens[self._read : self._read + CHUNK_TOKENS]
            end = self._read + len(tokens)
            known = {
                "input_ids": np.array([tokens], np.int64),
                "attention_mask": np.ones((1, end), np.int64),
                "position_ids": np.arange(self._read, end, dtype=np.int64)[None],
            }
            inputs = {name: known[name] for name in self._plain} | self._past
            logits, *present = self._session.run(self._outputs, inputs)
            self._past, self._read = dict(zip(self._empty, present, strict=True)), end
            if end == len(row.tokens):
                row.advance(logits[0, -1])


def _is_plain_cache(entry: Any) -> bool:
    """Float32, and [rows, heads, length, head size]."""
    fixed = len(entry.shape) == 4 and all(isinstance(size, int) for size in entry.shape[1::2])
    return fixed and entry.type == "tensor(float)"
