"""Turns requests into tokens, and keeps a decoder busy with them."""

from functools import cached_property, partial

from weaklink.models.base import Fault
from weaklink.models.in_process import runtimes
from weaklink.models.in_process.adapter import InProcessAdapter, read_end_tokens, read_window
from weaklink.models.in_process.checkpoint import Checkpoint
from weaklink.models.in_process.generation import Generation, Vocabulary
from weaklink.models.local.architecture import Architecture, Unsupported, read_architecture
from weaklink.models.local.decoder import MOST_ROWS, BatchDecoder, Decoder
from weaklink.models.local.exported import ExportedDecoder
from weaklink.models.local.graph import find_graph
from weaklink.models.local.template import fill_template, read_special_tokens
from weaklink.records import Request


class LocalAdapter(InProcessAdapter):
    default_concurrency = MOST_ROWS

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._architecture = _architecture_to_build(checkpoint)
        if "tokenizer.json" not in checkpoint.files:
            raise Unsupported(checkpoint.name, "no tokenizer.json")
        window = read_window(checkpoint.read_json("config.json"))
        super().__init__(
            "local", checkpoint, window=self._architecture.window if self._architecture else window
        )
        self._decoder: Decoder | None = None

    def _work(self) -> None:
        # It is put back only when idle, so a failure leaves no half-written cache behind.
        decoder, self._decoder = self._decoder, None
        upcoming = self._next_generation()
        while upcoming or (decoder and decoder.rows):
            decoder = decoder or self._load()
            if upcoming and decoder.has_room(upcoming):
                decoder.start(upcoming)
                upcoming = None
            else:
                decoder.step()
            if upcoming is None or upcoming.done:
                upcoming = self._next_generation()
        self._decoder = decoder

    def _unload(self) -> None:
        self._decoder = None

    def _load(self) -> Decoder:
        checkpoint = self._checkpoint
        if self._architecture:
            graph = find_graph(checkpoint, self._architecture)
            return BatchDecoder(runtimes.open_session(graph), self._architecture)
        graph, *_weights = [checkpoint.fetch(file) for file in checkpoint.onnx_files()]
        return ExportedDecoder(runtimes.open_session(graph), checkpoint.name)

    def _next_generation(self) -> Generation | None:
        while self._waiting:
            job = self._waiting.popleft()
            try:
                if not job.result.done():
                    return Generation(job, self._encode(job.request), self._vocabulary)
            except Fault as fault:
                job.settle(fault)
        return None

    def _encode(self, request: Request) -> list[int]:
        if request.completion:
            text = runtimes.well_formed(request.messages[-1].text)
        else:
            text = fill_template(self._templates, request, self._special_tokens)
        # A template writes its own special tokens.
        return list(self._tokenizer.encode(text, add_special_tokens=request.completion).ids)

    @cached_property
    def _special_tokens(self) -> dict[str, str]:
        files = ("special_tokens_map.json", "tokenizer_config.json")
        return read_special_tokens(*map(self._checkpoint.read_json, files))

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        end = self._tokenizer.token_to_id(self._special_tokens.get("eos_token", ""))
        return Vocabulary(
            model_id=self._checkpoint.identity,
            spell=partial(self._tokenizer.decode, skip_special_tokens=False),
            added_tokens=self._tokenizer.get_added_tokens_decoder(),
            end_tokens=read_end_tokens(self._checkpoint, end),
            window=self.accepts.context_tokens,
        )


def _architecture_to_build(checkpoint: Checkpoint) -> Architecture | None:
    """None where the model's own ONNX file has to serve. A built graph is faster: it batches."""
    try:
        architecture = read_architecture(checkpoint.name, checkpoint.read_json("config.json"))
        if not checkpoint.safetensors_files():
            raise Unsupported(checkpoint.name, "no safetensors or ONNX file")
    except Unsupported:
        if checkpoint.onnx_files():
            return None
        raise
    return architecture
