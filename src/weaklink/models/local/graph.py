"""Builds an ONNX graph from a Llama-family model's weights, once, in the user's cache.

The graph takes `tokens` [rows, new], `last_positions` [rows], `longest` (the largest of those, plus
one) and a key and a value cache for each layer. It extends the caches in place, and gives `logits`
[rows, vocabulary] for the last position only.
"""

import logging
import os
import shutil
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from weaklink.errors import WeaklinkError
from weaklink.files.download import cache_folder
from weaklink.files.writing import write_bytes
from weaklink.models.in_process.checkpoint import Checkpoint
from weaklink.models.local.architecture import Architecture, Unsupported
from weaklink.models.local.weights import Weights

log = logging.getLogger(__name__)

GRAPH_VERSION = 1  # raise it when the graph changes, so that cached ones are rebuilt
_GRAPH, _TENSORS = "model.onnx", "model.data"
_ALIGNMENT = 65_536  # lets every system map a tensor straight from the file
_MICROSOFT = "com.microsoft"


def cache_names(layers: int) -> list[str]:
    """The graph takes each as `past.NAME`, and gives it back as `present.NAME`."""
    return [f"{layer}.{part}" for layer in range(layers) for part in ("key", "value")]


def find_graph(checkpoint: Checkpoint, architecture: Architecture) -> Path:
    folder = cache_folder() / "graphs" / f"{checkpoint.version}-{GRAPH_VERSION}"
    if (folder / _GRAPH).exists():
        return folder / _GRAPH
    weights = Weights(checkpoint.name, map(checkpoint.fetch, checkpoint.safetensors_files()))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not (folder / _GRAPH).exists():
                log.info("Converting %s for ONNX Runtime, once.", checkpoint.name)
                _write(folder, checkpoint.name, architecture, weights)
    except OSError as error:
        raise WeaklinkError(
            f"Cannot write the converted model to {folder} ({error.strerror}). "
            "Make room there, or set WEAKLINK_CACHE to another folder."
        ) from error
    return folder / _GRAPH


def _write(folder: Path, name: str, architecture: Architecture, weights: Weights) -> None:
    """The graph's file appears last and at once, so a killed build is never taken for whole."""
    folder.mkdir(exist_ok=True)
    try:
        with (folder / _TENSORS).open("wb") as tensors:
            graph = _Builder(architecture, weights, tensors).build()
            tensors.flush()
            os.fsync(tensors.fileno())
        # Old checkpoints store the rotary frequencies, and some tied ones a copy of the embeddings.
        unused = (t for t in weights.unread if not t.endswith(("inv_freq", "lm_head.weight")))
        if tensor := min(unused, default=None):
            raise Unsupported(name, f"a tensor that the graph does not use, {tensor}")
        write_bytes(folder / _GRAPH, graph)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


class _Builder:
    """Hidden states are [rows x new, width] throughout, so that Gemm reads weights as stored."""

    def __init__(self, architecture: Architecture, weights: Weights, tensors: BinaryIO) -> None:
        import onnx  # slow to import, and needed only for the first run

        self._onnx: Any = onnx
        self._shape, self._weights, self._tensors = architecture, weights, tensors
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        positions = np.arange(architecture.window, dtype=np.float32)
        angles = np.outer(positions, architecture.frequencies)
        self._rotations = self._stored(np.cos(angles)), self._stored(np.sin(angles))
        self._rows_and_new = self._node(
            "Concat", self._node("Shape", "tokens"), self._ints(-1), axis=0
        )

    def build(self) -> bytes:
        embeddings = self._weight("model.embed_tokens.weight")
        state = self._node("Gather", embeddings, self._reshape("tokens", -1))
        for layer in range(self._shape.layers):
            attended = self._attend(layer, state)
            if layer == self._shape.layers - 1:
                state, attended = self._last_position(state), self._last_position(attended)
            prefix = f"model.layers.{layer}"
            state = self._node("Add", state, self._linear(attended, f"{prefix}.self_attn.o_proj"))
            state = self._node("Add", state, self._feed_forward(prefix, state))
        head = embeddings if self._shape.tied_embeddings else self._weight("lm_head.weight")
        self._node("Gemm", self._norm(state, "model.norm"), head, transB=1, outputs=["logits"])
        return self._serialised()

    def _attend(self, layer: int, state: str) -> str:
        shape, prefix = self._shape, f"model.layers.{layer}"
        normed = self._norm(state, f"{prefix}.input_layernorm")
        attended = self._node(
            "GroupQueryAttention",
            *(self._project(normed, f"{prefix}.self_attn.{part}") for part in "qkv"),
            *(f"past.{layer}.key", f"past.{layer}.value", "last_positions", "longest"),
            *self._rotations,
            outputs=[f"attended.{layer}", f"present.{layer}.key", f"present.{layer}.value"],
            domain=_MICROSOFT,
            num_heads=shape.heads,
            kv_num_heads=shape.kv_heads,
            do_rotary=1,
        )
        return self._reshape(attended, -1, shape.heads * shape.head_size)

    def _project(self, state: str, name: str) -> str:
        projected = self._linear(state, f"{name}_proj")
        if f"{name}_norm.weight" in self._weights:  # Qwen3 normalises each head
            heads = self._reshape(projected, -1, self._shape.head_size)
            projected = self._norm(heads, f"{name}_norm")
        return self._node("Reshape", projected, self._rows_and_new)

    def _feed_forward(self, prefix: str, state: str) -> str:
        normed = self._norm(state, f"{prefix}.post_attention_layernorm")
        gate, up = (self._linear(normed, f"{prefix}.mlp.{part}_proj") for part in ("gate", "up"))
        silu = self._node("QuickGelu", gate, alpha=1.0, domain=_MICROSOFT)
        return self._linear(self._node("Mul", silu, up), f"{prefix}.mlp.down_proj")

    def _last_position(self, state: str) -> str:
        by_row = self._node("Reshape", state, self._rows_and_new)
        return self._node("Gather", by_row, self._constant(np.array(-1, np.int64)), axis=1)

    def _linear(self, state: str, name: str) -> str:
        bias = [self._weight(f"{name}.bias")] if f"{name}.bias" in self._weights else []
        return self._node("Gemm", state, self._weight(f"{name}.weight"), *bias, transB=1)

    def _norm(self, state: str, name: str) -> str:
        scale, epsilon = self._weight(f"{name}.weight"), float(self._shape.epsilon)
        return self._node("SimplifiedLayerNormalization", state, scale, epsilon=epsilon, axis=-1)

    def _reshape(self, value: str, *sizes: int) -> str:
        return self._node("Reshape", value, self._ints(*sizes))

    def _node(self, kind: str, *inputs: str, outputs: list[str] | None = None, **more: Any) -> str:
        outputs = outputs or [f"{kind}.{len(self._nodes)}"]
        self._nodes.append(self._onnx.helper.make_node(kind, inputs, outputs, **more))
        return outputs[0]

    def _ints(self, *values: int) -> str:
        return self._constant(np.array(values, np.int64))

    def _constant(self, array: NDArray[np.int64]) -> str:
        name = f"constant.{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(array, name))
        return name

    def _weight(self, name: str) -> str:
        return self._stored(self._weights.read(name))

    def _stored(self, array: NDArray[np.float32]) -> str:
        """Writes a tensor beside the graph, so that only one is ever in memory."""
        offset = self._tensors.seek(-self._tensors.tell() % _ALIGNMENT, os.SEEK_CUR)
        self._tensors.write(array.data)
        name, proto = f"tensor.{len(self._constants)}", self._onnx.TensorProto
        tensor = proto(
            name=name, dims=array.shape, data_type=proto.FLOAT, data_location=proto.EXTERNAL
        )
        for key, value in {"location": _TENSORS, "offset": offset, "length": array.nbytes}.items():
            tensor.external_data.add(key=key, value=str(value))
        self._constants.append(tensor)
        return name

    def _serialised(self) -> bytes:
        helper, types = self._onnx.helper, self._onnx.TensorProto
        describe, caches = helper.make_tensor_value_info, cache_names(self._shape.layers)
        cache = ["rows", self._shape.kv_heads, "capacity", self._shape.head_size]
        inputs = [
            describe("tokens", types.INT64, ["rows", "new"]),
            describe("last_positions", types.INT32, ["rows"]),
            describe("longest", types.INT32, []),
            *(describe(f"past.{name}", types.FLOAT, cache) for name in caches),
        ]
        outputs = [
            describe("logits", types.FLOAT, ["rows", "vocabulary"]),
            *(describe(f"present.{name}", types.FLOAT, cache) for name in caches),
        ]
        graph = helper.make_graph(self._nodes, "decoder", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(_MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=10)
        return bytes(model.SerializeToString())
