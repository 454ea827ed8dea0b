"""Finds the adapter for a model's `provider/name`."""

from importlib import import_module

from weaklink.errors import WeaklinkError, unknown_name
from weaklink.models.base import Adapter
from weaklink.settings import Model

# Each module has `open_adapter(model, name)`, and is imported on use.
_MODULES = {
    "openai": "openai_style",
    "anthropic": "anthropic_messages",
    "google": "gemini",
    "azure": "openai_style",
    "reka": "openai_style",
    "openrouter": "openai_style",
    "ollama": "openai_style",
    "vllm": "openai_style",
    "local": "local",
    "hf": "hf",
}

IN_PROCESS = ("local", "hf")


def split_name(model: Model) -> tuple[str, str]:
    """The provider, and the name that it knows the model by (empty for the default local one)."""
    provider, slash, name = model.name.strip().partition("/")
    if provider not in _MODULES:
        if slash:
            raise unknown_name("provider", provider, _MODULES)
        raise WeaklinkError(
            f"A model is provider/name, such as openai/{provider or 'NAME'}, not {model.name!r}. "
            f"Providers: {', '.join(_MODULES)}."
        )
    if not name and provider != "local":
        raise WeaklinkError(f"{model.name!r} names no model. Write {provider}/NAME.")
    return provider, name


def open_adapter(model: Model) -> Adapter:
    """The model's adapter. This needs no key and no network."""
    provider, name = split_name(model)
    if model.api and _MODULES[provider] != "openai_style":
        raise WeaklinkError(f"--api chooses one of OpenAI's APIs; leave it out for {provider}/.")
    if model.base_url and provider in IN_PROCESS:
        raise WeaklinkError(
            f"{provider}/ runs in this process and takes no server. For a server, use openai/NAME."
        )
    module = import_module(f"weaklink.models.{_MODULES[provider]}")
    adapter: Adapter = module.open_adapter(model, name)
    return adapter
