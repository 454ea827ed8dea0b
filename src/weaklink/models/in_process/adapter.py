"""The bridge from the engine's event loop to a thread that owns the model."""

import asyncio
import threading
from abc import abstractmethod
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

from weaklink.errors import WeaklinkError
from weaklink.models.base import Accepts, Adapter, Fault
from weaklink.models.in_process import chat, runtimes
from weaklink.models.in_process.checkpoint import Checkpoint
from weaklink.models.in_process.generation import Job
from weaklink.records import Json, Reply, Request

_SECONDS_TO_STOP = 5  # a step ends sooner; a download is not waited for
_PARAMETERS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "top_p": ("a number above 0, up to 1", lambda p: type(p) in (int, float) and 0 < p <= 1),
    "top_k": ("a whole number above 0", lambda k: type(k) is int and k > 0),
    "chat_template_kwargs": ("a JSON object", lambda variables: isinstance(variables, dict)),
}


class InProcessAdapter(Adapter):
    in_process = True
    loading_parameters: tuple[str, ...] = ()  # those that a subclass reads when it loads weights

    def __init__(
        self, runtime: str, checkpoint: Checkpoint, *, window: int | None, images: bool = False
    ) -> None:
        self._checkpoint = checkpoint
        self._templates = chat.read_templates(checkpoint)
        tools = any(map(chat.calls_tools_readably, self._templates.values()))
        accepts = Accepts(images=images, tools=tools, completion=True, context_tokens=window)
        super().__init__(f"{runtime} {checkpoint.identity}", accepts)
        self._waiting: deque[Job] = deque()  # the model's thread takes from the left
        self._unsettled: set[Job] = set()
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    @abstractmethod
    def _work(self) -> None:
        """On the model's thread: settle waiting jobs, and stop soon if they are cancelled."""

    @abstractmethod
    def _unload(self) -> None: ...

    @cached_property
    def _tokenizer(self) -> Any:
        return runtimes.open_tokenizer(self._checkpoint)

    def count_tokens(self, text: str) -> int | None:
        if "tokenizer.json" not in self._checkpoint.files:
            return None
        return len(self._tokenizer.encode(runtimes.well_formed(text), add_special_tokens=False))

    async def generate(self, request: Request) -> Reply:
        job = Job(self._checked(request))
        with self._lock:
            self._waiting.append(job)
            self._unsettled.add(job)
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, daemon=True)
                self._thread.start()
        try:
            return await asyncio.wrap_future(job.result)
        finally:
            job.result.cancel()
            with self._lock:
                self._unsettled.discard(job)

    async def close(self) -> None:
        with self._lock:
            thread, unsettled = self._thread, list(self._unsettled)
        for job in unsettled:
            job.result.cancel()
        if thread is not None:
            await asyncio.to_thread(thread.join, _SECONDS_TO_STOP)
        self._unload()

    def _serve(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._thread = None
                    return
            try:
                self._work()
            except Exception as error:
                with self._lock:
                    failed = list(self._unsettled)
                    self._waiting.clear()
                for job in failed:
                    job.settle(error)

    def _checked(self, request: Request) -> Request:
        """The request without its dropped parameters, if the model can take it."""
        name = self._checkpoint.name
        if not request.completion and not self._templates:
            raise Fault("setup", f"{name} has no chat template. Run it with --base-model.")
        if not self.accepts.images and any(message.images for message in request.messages):
            raise Fault("unsupported", f"{name} takes no images. Use a vision model with hf/.")
        if request.tools and not self.accepts.tools:
            raise Fault("unsupported", f"The chat template of {name} has no tool calls.")
        effort = None if "reasoning_effort" in self.dropped else request.reasoning_effort
        if effort and not any("reasoning_effort" in text for text in self._templates.values()):
            raise Fault("parameter", f"{name} has no such setting.", parameter="reasoning_effort")
        return replace(request, reasoning_effort=effort, params=self._checked_params(request))

    def _checked_params(self, request: Request) -> Json:
        ignored = {*self.dropped, *self.loading_parameters}
        params = {name: value for name, value in request.params.items() if name not in ignored}
        for name, value in params.items():
            if name not in _PARAMETERS:
                known = ", ".join((*_PARAMETERS, *self.loading_parameters))
                raise Fault("parameter", f"{name} is not one of {known}.", parameter=name)
            wanted, is_valid = _PARAMETERS[name]
            if not is_valid(value):
                raise WeaklinkError(f"The parameter {name} must be {wanted}, not {value!r}.")
        return params


def read_window(config: Json) -> int | None:
    config = config.get("text_config") or config
    names = ("max_position_embeddings", "n_positions", "max_seq_len", "seq_length")
    return next((config[name] for name in names if isinstance(config.get(name), int)), None)


def read_end_tokens(checkpoint: Checkpoint, tokenizer_end: int | None) -> set[int]:
    """Every token that ends a reply. Chat models often name theirs in only one of the files."""
    found = [tokenizer_end]
    for file in ("config.json", "generation_config.json"):
        stated = checkpoint.read_json(file).get("eos_token_id")
        found += stated if isinstance(stated, list) else [stated]
    return {token for token in found if token is not None}
