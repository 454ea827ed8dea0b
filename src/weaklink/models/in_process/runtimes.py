"""Opening the libraries that run models, with errors that say what to do."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from weaklink.errors import WeaklinkError
from weaklink.models.in_process.checkpoint import Checkpoint


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__


def well_formed(text: str) -> str:
    """Without lone surrogates, which JSON can hold and tokenizers cannot."""
    return text.encode(errors="replace").decode()


def open_tokenizer(checkpoint: Checkpoint) -> Any:
    """The model's tokenizer, without the padding and truncation that it was saved with."""
    from tokenizers import Tokenizer

    if "tokenizer.json" not in checkpoint.files:
        raise WeaklinkError(f"{checkpoint.name} has no tokenizer.json. Run it with hf/ instead.")
    path = checkpoint.fetch("tokenizer.json")
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # the library raises nothing narrower
        raise WeaklinkError(f"Cannot read {path} ({first_line(error)}). Replace it.") from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def open_session(path: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # failures are raised as well as logged
    # Idle threads would otherwise burn a core each while they wait.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # it keeps a plan for every shape, and shapes always change
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors share no narrower base
        raise WeaklinkError(
            f"ONNX Runtime cannot load {path} ({first_line(error)}). Delete or replace that file."
        ) from error


def require_hf_extra(user: str) -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise WeaklinkError(
            f"{user} needs PyTorch and transformers. "
            'Install them with `pip install ".[hf]"` in your clone of weaklink.'
        )


def best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


@contextmanager
def loading_with_transformers(checkpoint: Checkpoint) -> Iterator[None]:
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # each architecture and file format fails in its own way
        remedy = "Check that it is a complete checkpoint, of a kind that transformers knows."
        if "trust_remote_code" in str(error):
            remedy = (
                "If you have read and trust its code, pass the parameter trust_remote_code=true."
            )
        raise WeaklinkError(
            f"transformers cannot load {checkpoint.name} ({first_line(error)}). {remedy}"
        ) from error
