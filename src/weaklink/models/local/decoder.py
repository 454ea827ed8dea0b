"""Running the built graph on several replies at once, each joining and leaving when it likes."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from weaklink.models.in_process.generation import Generation, Logits
from weaklink.models.local.architecture import Architecture
from weaklink.models.local.graph import cache_names

MOST_ROWS = 16
CHUNK_TOKENS = 256  # of a prompt at a time: this bounds memory, and the wait after Ctrl-C
_CACHE_BYTES = 2**30  # a single reply may need more
_CAPACITY_STEP = 512


class Decoder(ABC):
    """Holds the key-value caches of the replies in progress."""

    def __init__(self) -> None:
        self.rows: list[Generation] = []

    @abstractmethod
    def has_room(self, generation: Generation) -> bool: ...

    @abstractmethod
    def start(self, generation: Generation) -> None:
        """Read its prompt, and write its first token."""

    @abstractmethod
    def step(self) -> None:
        """Let go of the rows that are done, and write one more token of the others."""


class BatchDecoder(Decoder):
    """One token costs a pass over all the weights, so many rows cost little more than one.

    Rows fill the first slots of the cache, which lets the graph work on it in place.
    """

    def __init__(self, session: Any, architecture: Architecture) -> None:
        super().__init__()
        self._session, self._shape = session, architecture
        self._names = cache_names(architecture.layers)
        self._cache = self._empty_cache(slots=0, capacity=0)
        self._held: list[list[int]] = []  # the tokens in each slot; they stay when a row leaves

    def has_room(self, generation: Generation) -> bool:
        return len(self.rows) < self._slots_for(self._capacity_with(generation))

    def start(self, generation: Generation) -> None:
        slot, capacity = len(self.rows), self._capacity_with(generation)
        if slot >= len(self._held) or capacity > self._cache.shape[3]:
            self._resize(capacity)
        self._reuse_longest_prefix(generation.tokens[:-1], slot)
        self.rows.append(generation)
        while not generation.done:
            read = len(self._held[slot])
            logits = self._run(slot, [generation.tokens[read : read + CHUNK_TOKENS]])
            if len(self._held[slot]) == len(generation.tokens):
                generation.advance(logits[0])
                break

    def step(self) -> None:
        for slot in reversed(range(len(self.rows))):
            if self.rows[slot].done:
                last = self.rows.pop()
                if slot < len(self.rows):
                    self.rows[slot] = last
                    self._copy(len(self.rows), slot, len(self._held[len(self.rows)]))
        if self.rows:
            logits = self._run(0, [row.tokens[-1:] for row in self.rows])
            for row, row_logits in zip(self.rows, logits, strict=True):
                row.advance(row_logits)

    def _run(self, first_slot: int, tokens: list[list[int]]) -> Logits:
        slots = slice(first_slot, first_slot + len(tokens))
        for held, new in zip(self._held[slots], tokens, strict=True):
            held.extend(new)
        lengths = np.array([len(held) for held in self._held[slots]], np.int32)
        inputs = {
            "tokens": np.array(tokens, np.int64),
            "last_positions": lengths - 1,
            "longest": np.array(lengths.max(), np.int32),
        }
        binding = self._session.io_binding()
        for name, value in inputs.items():
            binding.bind_cpu_input(name, value)
        binding.bind_output("logits")
        for name, cache in zip(self._names, self._cache[:, slots], strict=True):
            place = ("cpu", 0, np.float32, cache.shape, cache.ctypes.data)
            binding.bind_input(f"past.{name}", *place)
            binding.bind_output(f"present.{name}", *place)
        self._session.run_with_iobinding(binding)
        return np.array(binding.get_outputs()[0].numpy(), np.float32)

    def _reuse_longest_prefix(self, tokens: list[int], slot: int) -> None:
        """A system prompt, worked examples or a tool loop's earlier turns are read only once."""
        shared = [_common_length(tokens, held) for held in self._held]
        self._copy(shared.index(max(shared)), slot, max(shared))

    def _copy(self, source: int, target: int, length: int) -> None:
        if source != target:
            for cache in self._cache:
                cache[target, :, :length] = cache[source, :, :length]
        self._held[target] = self._held[source][:length]

    def _capacity_with(self, generation: Generation) -> int:
        longest = max(row.longest for row in (*self.rows, generation))
        return longest + -longest % _CAPACITY_STEP

    def _slots_for(self, capacity: int) -> int:
        token_bytes = len(self._names) * self._shape.kv_heads * self._shape.head_size * 4
        return max(1, min(MOST_ROWS, _CACHE_BYTES // (capacity * token_bytes)))

    def _resize(self, capacity: int) -> None:
        slots = self._slots_for(capacity)
        old, self._cache = self._cache, self._empty_cache(slots, capacity)
        kept = [held[:capacity] for held in self._held[:slots]]
        for slot, held in enumerate(kept):
            self._cache[:, slot, :, : len(held)] = old[:, slot, :, : len(held)]
        self._held = kept + [[] for _ in range(slots - len(kept))]

    def _empty_cache(self, slots: int, capacity: int) -> Logits:
        shape = (len(self._names), slots, self._shape.kv_heads, capacity, self._shape.head_size)
        return np.zeros(shape, np.float32)


def _common_length(first: list[int], second: list[int]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
