"""The shape of a Llama-family model, read from its config.json."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from weaklink.errors import WeaklinkError
from weaklink.records import Json

MODEL_TYPES = ("llama", "mistral", "qwen2", "qwen3")


class Unsupported(WeaklinkError):
    """`local/` would not compute what the model's authors meant."""

    def __init__(self, name: str, feature: str) -> None:
        super().__init__(f"local/ cannot run {name}: it has {feature}. Use --model hf/{name}.")


@dataclass(frozen=True)
class Architecture:
    layers: int
    heads: int
    kv_heads: int
    head_size: int
    epsilon: float
    window: int
    tied_embeddings: bool
    frequencies: NDArray[np.float32]  # of the rotary position embedding


def read_architecture(name: str, config: Json) -> Architecture:
    if feature := _unsupported_feature(config):
        raise Unsupported(name, feature)
    try:
        heads = config["num_attention_heads"]
        head_size = config.get("head_dim") or config["hidden_size"] // heads
        if head_size % 16:  # GroupQueryAttention's rule
            raise Unsupported(name, f"attention heads of size {head_size}")
        window = config["max_position_embeddings"]
        if config["model_type"] == "mistral":
            # Within its sliding window, a model attends to everything, as the graph does.
            window = min(window, config.get("sliding_window", 4096) or window)
        return Architecture(
            layers=config["num_hidden_layers"],
            heads=heads,
            kv_heads=config.get("num_key_value_heads") or heads,
            head_size=head_size,
            epsilon=config.get("rms_norm_eps", 1e-6),
            window=window,
            tied_embeddings=config.get("tie_word_embeddings", False),
            frequencies=_frequencies(_rope(config), head_size),
        )
    except KeyError as error:
        raise Unsupported(name, f"no {error.args[0]} in its config.json") from error


def _rope(config: Json) -> Json:
    """The rotary settings, under the names of transformers 5."""
    stated = config.get("rope_scaling") or config.get("rope_parameters") or {}
    return {
        "rope_type": stated.get("type", "default"),
        "rope_theta": config.get("rope_theta", 10_000),
        "partial_rotary_factor": config.get("partial_rotary_factor"),
        **stated,
    }


def _unsupported_feature(config: Json) -> str | None:
    if config.get("model_type") not in MODEL_TYPES:
        return f"the architecture {config.get('model_type')!r}"
    rope = _rope(config)
    if rope["rope_type"] not in ("default", "linear", "llama3"):
        return f"{rope['rope_type']!r} RoPE scaling"
    if rope["partial_rotary_factor"] not in (None, 1) or config.get("rope_interleaved"):
        return "partial or interleaved RoPE"
    if config.get("hidden_act", "silu") != "silu":
        return f"the activation {config['hidden_act']!r}"
    if config.get("use_sliding_window"):
        return "sliding-window attention"
    if config.get("quantization_config"):
        return "quantised weights"
    return "code of its own" if config.get("auto_map") else None


def _frequencies(rope: Json, head_size: int) -> NDArray[np.float32]:
    frequencies = 1 / rope["rope_theta"] ** (np.arange(0, head_size, 2) / head_size)
    if rope["rope_type"] == "linear":
        frequencies /= rope["factor"]
    elif rope["rope_type"] == "llama3":
        # Slow rotations are slowed by the factor, fast ones are kept, and the rest are blended.
        turns = rope["original_max_position_embeddings"] * frequencies / (2 * math.pi)
        low, high = rope["low_freq_factor"], rope["high_freq_factor"]
        kept = np.clip((turns - low) / (high - low), 0, 1)
        frequencies *= kept + (1 - kept) / rope["factor"]
    return np.asarray(frequencies, np.float32)
