"""`hf/`: any chat, base or vision checkpoint, in this process, on transformers."""

from weaklink.models.base import Adapter
from weaklink.models.hf.adapter import TransformersAdapter
from weaklink.models.in_process.checkpoint import find_checkpoint
from weaklink.models.in_process.runtimes import require_hf_extra
from weaklink.settings import Model


def open_adapter(model: Model, name: str) -> Adapter:
    require_hf_extra("hf/")
    return TransformersAdapter(find_checkpoint(name), model.params)
