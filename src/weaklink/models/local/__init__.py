"""`local/`: a model in this process, on ONNX Runtime, with no key, GPU or PyTorch."""

from weaklink.models.base import Adapter
from weaklink.models.in_process.checkpoint import find_checkpoint
from weaklink.models.local.adapter import LocalAdapter
from weaklink.settings import Model

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def open_adapter(model: Model, name: str) -> Adapter:
    return LocalAdapter(find_checkpoint(name or DEFAULT_MODEL))
