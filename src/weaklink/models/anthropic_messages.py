"""Anthropic's Messages API."""

import json
from itertools import groupby
from typing import TYPE_CHECKING, Any, ClassVar

import httpx2

from weaklink.models.base import Accepts, Adapter, Fault
from weaklink.models.endpoints import find_endpoint
from weaklink.models.remote import Response, arguments_object, base64_of, count, text_or_none
from weaklink.models.sdk import PLACEHOLDER_KEY, SdkAdapter
from weaklink.records import Json, Message, Reply, Request, Stop, ToolCall, Usage
from weaklink.settings import Model

if TYPE_CHECKING:
    from anthropic.resources import AsyncMessages

_STOPS: dict[str, Stop] = {
    "end_turn": "end",
    "stop_sequence": "end",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "tool_use": "tool_calls",
    "pause_turn": "paused",
    "refusal": "refusal",
}
# The first version: later ones run code, which not every model can.
_WEB_SEARCH = {"type": "web_search_20250305", "name": "web_search"}


def open_adapter(model: Model, name: str) -> Adapter:
    endpoint = find_endpoint(model)
    accepts = Accepts(images=True, tools=True, web_search=endpoint.reaches_provider)
    return MessagesAdapter(endpoint, name, accepts)


class MessagesAdapter(SdkAdapter["AsyncMessages"]):
    wire = "messages"
    spellings: ClassVar = {
        "temperature": ("temperature",),
        "stop": ("stop_sequences",),
        "reasoning_effort": ("effort", "output_config", "disabled"),
        "thinking": ("adaptive",),
        "cache_control": ("cache_control",),
    }

    def open_sdk(self, client: httpx2.AsyncClient) -> "AsyncMessages":
        from anthropic import AsyncAnthropic

        # With a timeout of its own the SDK would refuse high token limits.
        return AsyncAnthropic(
            api_key=PLACEHOLDER_KEY,
            base_url=self.endpoint.url,
            max_retries=0,
            timeout=None,
            http_client=client,
        ).messages

    async def call(self, sdk: "AsyncMessages", body: Json) -> Response:
        raw = await sdk.with_raw_response.create(
            model=self.name, max_tokens=body["max_tokens"], messages=[], extra_body=body
        )
        return Response(raw.status_code, raw.headers, raw.http_response.content)

    def options(self, request: Request) -> Json:
        options = super().options(request)
        if not self.endpoint.reaches_provider:  # others add a line break between text blocks
            options.pop("cache_control", None)
        # Effort alone leaves thinking off on some models.
        thinks = request.reasoning_effort not in (None, "none")
        if thinks and "thinking" not in self.dropped and "thinking" not in request.params:
            options["thinking"] = {"type": "adaptive"}
        return options

    def write(self, request: Request, options: Json) -> Json:
        body: Json = {"max_tokens": request.max_tokens}
        body |= _conversation(request.messages, mark_cache="cache_control" in options)
        body |= {name: options[name] for name in ("temperature", "thinking") if name in options}
        if "stop" in options:
            body["stop_sequences"] = options["stop"]
        if options.get("reasoning_effort") == "none":
            body["thinking"] = {"type": "disabled"}
        elif "reasoning_effort" in options:
            body["output_config"] = {"effort": options["reasoning_effort"]}
        tools: list[Json] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
        if request.web_search:
            tools.append(_WEB_SEARCH)
        return body | ({"tools": tools} if tools else {})

    def read(self, body: Json, request: Request) -> Reply:
        blocks, reason = body["content"], body.get("stop_reason")
        if reason not in _STOPS:
            raise Fault("transient", f"{self.endpoint.url} broke off its reply ({reason}).")
        calls = tuple(
            ToolCall(block["id"], block["name"], json.dumps(block["input"], ensure_ascii=False))
            for block in blocks
            if block["type"] == "tool_use"
        )
        stop = "tool_calls" if calls and _STOPS[reason] == "end" else _STOPS[reason]
        return Reply(
            _text(blocks),
            stop,
            reasoning="\n\n".join(b["thinking"] for b in blocks if b["type"] == "thinking"),
            tool_calls=calls,
            usage=_usage(body.get("usage")),
            model_id=text_or_none(body.get("model")),
            echo=blocks if calls or stop == "paused" else None,
        )


def _conversation(messages: tuple[Message, ...], *, mark_cache: bool) -> Json:
    system: list[Json] = []
    turns: list[Json] = []
    for message in messages:
        blocks = _blocks(message, mark_cache)
        role = "assistant" if message.role == "assistant" else "user"
        if message.role == "system":
            system += blocks
        elif turns and turns[-1]["role"] == role:  # the results of one turn's calls go together
            turns[-1]["content"] += blocks
        elif blocks:
            turns.append({"role": role, "content": blocks})
    return {"messages": turns} | ({"system": system} if system else {})


def _blocks(message: Message, mark_cache: bool) -> list[Json]:
    if message.reply_to:
        result = {"type": "tool_result", "tool_use_id": message.reply_to.id}
        return [result | ({"content": message.text} if message.text else {})]
    if message.echo:
        return list(message.echo)
    images = [
        {
            "type": "image",
            "source": {"type": "base64", "media_type": image.media_type, "data": base64_of(image)},
        }
        for image in message.images
    ]
    calls = [
        {
            "type": "tool_use",
            "id": call.id,
            "name": call.name,
            "input": arguments_object(call.arguments),
        }
        for call in message.tool_calls
    ]
    return [*images, *_text_blocks(message.text, message.shared_prefix * mark_cache), *calls]


def _text_blocks(text: str, shared: int) -> list[Json]:
    """The text, split after its shared part. A blank block would be refused."""
    if not text[:shared].strip():
        return [{"type": "text", "text": text}] if text.strip() else []
    cached = {"type": "text", "cache_control": {"type": "ephemeral"}}
    if not text[shared:].strip():
        return [cached | {"text": text}]
    return [cached | {"text": text[:shared]}, {"type": "text", "text": text[shared:]}]


def _text(blocks: list[Json]) -> str:
    """Citations split a sentence into blocks; a search between blocks starts a new paragraph."""
    runs = groupby(blocks, key=lambda block: block["type"] == "text")
    return "\n\n".join("".join(block["text"] for block in run) for is_text, run in runs if is_text)


def _usage(usage: Any) -> Usage | None:
    read = count(usage, "cache_read_input_tokens")
    written = count(usage, "cache_creation_input_tokens")
    counted = Usage(
        input=count(usage, "input_tokens") + read + written,
        output=count(usage, "output_tokens"),
        cache_read=read,
        cache_write=written,
        reasoning=count(usage, "output_tokens_details", "thinking_tokens"),
        searches=count(usage, "server_tool_use", "web_search_requests"),
    )
    return counted if counted.input or counted.output else None
