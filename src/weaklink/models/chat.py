"""Chat Completions, and Completions for base models. On aiohttp: the SDK costs ten times more."""

import json
import os
from typing import Any, ClassVar
from urllib.parse import urlencode

import aiohttp

from weaklink.models.base import Accepts, Fault
from weaklink.models.endpoints import Endpoint
from weaklink.models.proxies import proxy_for
from weaklink.models.remote import (
    RemoteAdapter,
    Response,
    count,
    data_url,
    read_limited,
    text_or_none,
)
from weaklink.records import Json, Message, Reply, Request, Stop, ToolCall, Usage

_STOPS: dict[str | None, Stop] = {
    "length": "length",
    "max_tokens": "length",
    "model_length": "length",
    "context": "length",
    "content_filter": "blocked",
    "refusal": "refusal",
}
# The server gave up part of the way, so the text is not the model's whole answer.
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")
_ECHOED = ("tool_calls", "reasoning_details", "reasoning_content", "reasoning")


class ChatAdapter(RemoteAdapter):
    wire = "chat"
    spellings: ClassVar = {
        "temperature": ("temperature",),
        "seed": ("seed",),
        "stop": ("stop",),
        "reasoning_effort": ("reasoning_effort", "reasoning effort", "reasoning.effort"),
        "max_tokens": ("max_tokens",),
        "max_completion_tokens": ("max_completion_tokens",),
        "cache_control": ("cache_control",),
    }

    def __init__(self, endpoint: Endpoint, name: str) -> None:
        super().__init__(endpoint, name, Accepts(images=True, tools=True, completion=True))
        self._session: aiohttp.ClientSession | None = None
        # Sent with each request: a session's own headers would also go to a proxy.
        self._headers = {
            "Content-Type": "application/json",
            **_account(endpoint),
            **endpoint.headers,
        }
        self._query = f"?{urlencode(endpoint.query)}" if endpoint.query else ""
        # Some servers ignore the newer name in silence, and would then run with no limit.
        self._limit_names = ["max_tokens", "max_completion_tokens"]
        if endpoint.provider == "azure" or (endpoint.provider == "openai" and endpoint.official):
            self._limit_names.reverse()

    def options(self, request: Request) -> Json:
        options = super().options(request)
        if self.endpoint.provider != "openrouter":  # the others cache unasked, or not at all
            options.pop("cache_control", None)
        # The limit is optional under its first name only: it is renamed, never left out.
        if not request.completion and self._limit_names[0] not in self.dropped:
            options[self._limit_names[0]] = request.max_tokens
        return options

    def write(self, request: Request, options: Json) -> Json:
        body = {"model": self.name, **options}
        mark_cache = body.pop("cache_control", False)
        if request.completion:
            return body | {"prompt": request.messages[-1].text, "max_tokens": request.max_tokens}
        if self._limit_names[0] not in options:
            body[self._limit_names[1]] = request.max_tokens
        body["messages"] = [_message(message, mark_cache) for message in request.messages]
        if request.tools:
            body["tools"] = [
                {
                    "type": "function",
                    "function": {
                        "name": tool.name,
                        "description": tool.description,
                        "parameters": tool.parameters,
                    },
                }
                for tool in request.tools
            ]
        return body

    async def send(self, body: Json) -> Response:
        if self._session is None:
            self._session = self._open_session()
        route = "completions" if "prompt" in body else "chat/completions"
        try:
            async with self._session.post(
                f"{self.endpoint.url}/{route}{self._query}",
                data=json.dumps(body).encode(),
                headers=self._headers,
                allow_redirects=False,
            ) as response:
                content = await read_limited(response.content.iter_any())
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise self.no_connection(_reason(error)) from None
        except aiohttp.ClientHttpProxyError as error:
            raise self.no_connection(f"the proxy answered {error.status}") from None
        except aiohttp.InvalidURL:
            raise Fault("setup", f"{self.endpoint.url} or its proxy is not an address.") from None
        except (aiohttp.ClientError, ConnectionError) as error:
            raise self.broken_connection(error) from None
        return Response(response.status, response.headers, content)

    def _open_session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=30),
            cookie_jar=aiohttp.DummyCookieJar(),
            proxy=proxy_for(self.endpoint.url),
        )

    def error_inside(self, body: Json) -> Json | None:
        choices = body.get("choices")
        if isinstance(choices, list) and choices and isinstance(choices[0], dict):
            return super().error_inside(body) or super().error_inside(choices[0])
        return super().error_inside(body)

    def read(self, body: Json, request: Request) -> Reply:
        choice = body["choices"][0]
        finish = choice.get("finish_reason")
        if finish in _BROKEN_OFF:
            raise Fault("transient", f"{self.endpoint.url} broke off its reply ({finish}).")
        stop = _STOPS.get(finish, "end")
        if request.completion:
            message = {"content": choice["text"]}
        else:  # Azure's filter leaves the message out
            message = (choice.get("message") or {}) if stop == "blocked" else choice["message"]
        text, reasoning = _text_and_reasoning(message)
        calls = tuple(_tool_call(i, call) for i, call in enumerate(message.get("tool_calls") or ()))
        if message.get("refusal"):
            text, stop = text or message["refusal"], "refusal"
        elif calls and stop == "end":
            stop = "tool_calls"
        elif finish is None and not text:
            raise Fault("transient", f"{self.endpoint.url} sent neither text nor a reason to stop.")
        return Reply(
            text,
            stop,
            reasoning=reasoning,
            tool_calls=calls,
            usage=_usage(body.get("usage")),
            model_id=text_or_none(body.get("model")),
            echo={name: message[name] for name in _ECHOED if message.get(name)} if calls else None,
        )

    async def close(self) -> None:
        if self._session is not None:
            session, self._session = self._session, None
            await session.close()


def _account(endpoint: Endpoint) -> dict[str, str]:
    """Whom OpenAI is to bill, as its SDK would say."""
    if endpoint.provider != "openai" or not endpoint.trusted:
        return {}
    variables = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
    return {header: os.environ[name] for header, name in variables.items() if os.getenv(name)}


def _reason(error: OSError) -> str:
    cause = getattr(error, "os_error", error)
    if isinstance(cause, ConnectionRefusedError):
        return "connection refused"
    return str(getattr(cause, "strerror", None) or type(cause).__name__)


def _message(message: Message, mark_cache: bool) -> Json:
    written: Json = {"role": message.role, "content": _content(message, mark_cache)}
    if message.reply_to:
        written["tool_call_id"] = message.reply_to.id
    if message.tool_calls:
        written |= message.echo or {}
        # Calls as they came may hold more, such as Gemini's signatures.
        as_they_came = written.get("tool_calls") or [{}] * len(message.tool_calls)
        written["tool_calls"] = [
            original
            | {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments},
            }
            for call, original in zip(message.tool_calls, as_they_came, strict=False)
        ]
    return written


def _content(message: Message, mark_cache: bool) -> str | list[Json]:
    shared = message.shared_prefix if mark_cache else 0
    if not message.images and not shared:
        return message.text
    parts: list[Json] = [
        {"type": "image_url", "image_url": {"url": data_url(image)}} for image in message.images
    ]
    if shared:
        mark = {"type": "ephemeral"}
        parts.append({"type": "text", "text": message.text[:shared], "cache_control": mark})
    if rest := message.text[shared:]:
        parts.append({"type": "text", "text": rest})
    return parts


def _text_and_reasoning(message: Json) -> tuple[str, str]:
    content = message.get("content") or ""
    reasoning = text_or_none(message.get("reasoning_content") or message.get("reasoning")) or ""
    if isinstance(content, list):
        thoughts = [part["thinking"] for part in content if part.get("type") == "thinking"]
        reasoning = reasoning or "".join(map(_joined, thoughts))
    return _joined(content), reasoning


def _joined(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part.get("type", "text") == "text")


def _tool_call(number: int, call: Json) -> ToolCall:
    arguments = call["function"].get("arguments") or "{}"
    return ToolCall(
        id=call.get("id") or f"call_{number}",
        name=call["function"]["name"],
        arguments=arguments if isinstance(arguments, str) else json.dumps(arguments),
    )


def _usage(usage: Any) -> Usage | None:
    sent, received = count(usage, "prompt_tokens"), count(usage, "completion_tokens")
    if not sent and not received:
        return None
    reasoning = count(usage, "completion_tokens_details", "reasoning_tokens")
    # Some servers count reasoning in the total alone.
    unlisted = max(0, count(usage, "total_tokens") - sent - received) if sent else 0
    return Usage(
        input=sent,
        output=received + unlisted,
        cache_read=count(usage, "prompt_tokens_details", "cached_tokens"),
        cache_write=count(usage, "prompt_tokens_details", "cache_write_tokens"),
        reasoning=reasoning or unlisted,
    )
