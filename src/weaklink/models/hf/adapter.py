"""Gathers the waiting requests into batches for transformers."""

import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from weaklink.models.base import Fault
from weaklink.models.in_process.adapter import InProcessAdapter, read_window
from weaklink.models.in_process.checkpoint import Checkpoint

if TYPE_CHECKING:
    from weaklink.models.hf.runner import Prompt, Runner

log = logging.getLogger(__name__)

_BATCH_TOKENS = 16_384  # of prompts, with their padding


class TransformersAdapter(InProcessAdapter):
    loading_parameters = ("device", "dtype", "trust_remote_code")

    def __init__(self, checkpoint: Checkpoint, params: Mapping[str, Any]) -> None:
        config = checkpoint.read_json("config.json")
        images = "vision_config" in config and bool(checkpoint.matching("*processor_config.json"))
        super().__init__("hf", checkpoint, window=read_window(config), images=images)
        self._options = {name: params[name] for name in self.loading_parameters if name in params}
        self._runner: Runner | None = None
        self._most_rows: int | None = None  # set once memory has run out

    def _work(self) -> None:
        from weaklink.models.hf.runner import OutOfMemory, Runner

        runner = self._runner or Runner(self._checkpoint, self.accepts, **self._options)
        self._runner = runner
        prompts: list[Prompt] = []
        while prompts := [p for p in prompts if not p.generation.done] + self._take_waiting(runner):
            batch = self._next_batch(prompts)
            try:
                runner.run(batch)
            except OutOfMemory:
                self._make_do_with_less(batch)

    def _unload(self) -> None:
        self._runner = None

    def _take_waiting(self, runner: "Runner") -> list["Prompt"]:
        prompts = []
        while self._waiting:
            job = self._waiting.popleft()
            try:
                if not job.result.done():
                    prompts.append(runner.prepare(job))
            except Fault as fault:
                job.settle(fault)
        return prompts

    def _next_batch(self, prompts: list["Prompt"]) -> list["Prompt"]:
        """The oldest prompt, and those that fit beside it. One with images goes alone."""
        batch = prompts[:1]
        for prompt in prompts[1:]:
            longest = max(len(each.generation.tokens) for each in (*batch, prompt))
            fits = longest * (len(batch) + 1) <= _BATCH_TOKENS
            if fits and not (prompt.image_inputs or batch[0].image_inputs):
                batch.append(prompt)
        return batch[: self._most_rows]

    def _make_do_with_less(self, batch: list["Prompt"]) -> None:
        if len(batch) == 1:
            fault = Fault("rejected", "The GPU has too little memory for this prompt.")
            batch[0].generation.job.settle(fault)
        else:
            self._most_rows = len(batch) // 2
            log.info("The GPU ran out of memory; going on in batches of %d.", self._most_rows)
