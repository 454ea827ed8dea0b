"""Chooses between OpenAI's two APIs, for OpenAI and for every server that copies it."""

from weaklink.errors import unknown_name
from weaklink.models.base import Adapter
from weaklink.models.endpoints import find_endpoint
from weaklink.settings import Model


def open_adapter(model: Model, name: str) -> Adapter:
    endpoint = find_endpoint(model)
    is_openai = endpoint.provider == "openai" and endpoint.official
    api = model.api or ("responses" if is_openai else "chat")
    if api == "chat":
        from weaklink.models.chat import ChatAdapter

        return ChatAdapter(endpoint, name)
    if api == "responses":
        from weaklink.models.responses import ResponsesAdapter

        return ResponsesAdapter(endpoint, name)
    raise unknown_name("API", api, ("chat", "responses"))
