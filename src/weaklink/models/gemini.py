"""Google's generateContent API."""

import json
import re
from typing import TYPE_CHECKING, Any, ClassVar

import httpx2

from weaklink.models.base import Accepts, Adapter, Fault
from weaklink.models.endpoints import find_endpoint
from weaklink.models.remote import (
    Response,
    arguments_object,
    base64_of,
    count,
    merged,
    text_or_none,
)
from weaklink.models.sdk import PLACEHOLDER_KEY, SdkAdapter
from weaklink.records import Json, Message, Reply, Request, Stop, ToolCall, Usage
from weaklink.settings import Model

if TYPE_CHECKING:
    from google.genai import Client

_STOPS: dict[str, Stop] = {"STOP": "end", "MAX_TOKENS": "length", "CONTINUATION": "paused"}
_BLOCKED = re.compile(
    r"(IMAGE_)?(SAFETY|RECITATION|PROHIBITED_CONTENT)|LANGUAGE|BLOCKLIST|SPII|ESCALATION|MODEL_ARMOR"
)
# Parameters that stand beside generationConfig. All others go inside it.
_TOP_LEVEL = (
    *("generationConfig", "safetySettings", "tools", "toolConfig", "systemInstruction"),
    *("labels", "cachedContent", "serviceTier", "store", "cacheControl"),
)
_OUR_CALL_ID = "unnamed-"  # starts the id that we give a call that came without one


def open_adapter(model: Model, name: str) -> Adapter:
    accepts = Accepts(images=True, tools=True, web_search=True, image_side=3072)
    return GeminiAdapter(find_endpoint(model), name, accepts)


class GeminiAdapter(SdkAdapter["Client"]):
    wire = "gemini"
    spellings: ClassVar = {
        "temperature": ("temperature",),
        "seed": ("seed",),
        "stop": ("stop_sequences",),
        "reasoning_effort": ("thinking", "thinking_level", "thinking_budget", "thinking_config"),
    }

    def open_sdk(self, client: httpx2.AsyncClient) -> "Client":
        from google.genai import Client, types

        address = re.fullmatch(r"(.*?)(?:/(v1(?:alpha|beta)?))?", self.endpoint.url)
        assert address
        options = types.HttpOptions(
            base_url=address[1], api_version=address[2] or "v1beta", httpx_async_client=client
        )
        return Client(vertexai=False, api_key=PLACEHOLDER_KEY, http_options=options)

    async def call(self, sdk: "Client", body: Json) -> Response:
        from google.genai import types

        config = types.GenerateContentConfig(
            http_options=types.HttpOptions(extra_body=body),
            should_return_http_response=True,
            automatic_continuation=False,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        # The SDK insists on contents of its own, which the body's then replace.
        result = await sdk.aio.models.generate_content(model=self.name, contents=" ", config=config)
        raw = result.sdk_http_response or types.HttpResponse()
        return Response(200, raw.headers or {}, (raw.body or "").encode())

    def write(self, request: Request, options: Json) -> Json:
        config: Json = {"maxOutputTokens": request.max_tokens}
        config |= {name: options[name] for name in ("temperature", "seed") if name in options}
        if "stop" in options:
            config["stopSequences"] = options["stop"]
        if effort := options.get("reasoning_effort"):
            level = {"thinkingLevel": effort.upper(), "includeThoughts": True}
            config["thinkingConfig"] = {"thinkingBudget": 0} if effort == "none" else level
        body = _conversation(request.messages) | {"generationConfig": config}
        functions = [
            {
                "name": tool.name,
                "description": tool.description,
                "parametersJsonSchema": tool.parameters,
            }
            for tool in request.tools
        ]
        tools: list[Json] = [{"functionDeclarations": functions}] if functions else []
        if request.web_search:
            tools.append({"googleSearch": {}})
        return body | ({"tools": tools} if tools else {})

    def with_params(self, body: Json, params: Json) -> Json:
        for name, value in params.items():
            field = {_camel_case(name): value}
            body = merged(
                body, field if _camel_case(name) in _TOP_LEVEL else {"generationConfig": field}
            )
        return body

    def read(self, body: Json, request: Request) -> Reply:
        model_id = text_or_none(body.get("modelVersion"))
        if not body.get("candidates") and body["promptFeedback"]["blockReason"]:
            return Reply("", "blocked", usage=_usage(body, {}), model_id=model_id)
        candidate = body["candidates"][0]
        stop = self._stop(candidate)
        parts = (candidate.get("content") or {}).get("parts") or []
        calls = tuple(
            ToolCall(
                call.get("id") or f"{_OUR_CALL_ID}{number}",
                call["name"],
                json.dumps(call.get("args") or {}, ensure_ascii=False),
            )
            for number, part in enumerate(parts)
            if (call := part.get("functionCall"))
        )
        echo = {"parts": parts} if calls else None
        if stop == "paused":
            echo = {"parts": parts, "continuationToken": candidate["continuationToken"]}
        return Reply(
            "".join(part.get("text", "") for part in parts if not part.get("thought")),
            "tool_calls" if calls and stop == "end" else stop,
            reasoning="".join(part.get("text", "") for part in parts if part.get("thought")),
            tool_calls=calls,
            usage=_usage(body, candidate),
            model_id=model_id,
            echo=echo,
        )

    def _stop(self, candidate: Json) -> Stop:
        reason = str(candidate.get("finishReason"))
        if reason in _STOPS:
            return _STOPS[reason]
        if _BLOCKED.fullmatch(reason):
            return "blocked"
        if reason == "PUP_LIMITED_DISABLED":
            raise Fault("setup", f"Google has limited this account ({reason}). Use another key.")
        raise Fault("transient", f"{self.endpoint.url} broke off its reply ({reason}).")


def _conversation(messages: tuple[Message, ...]) -> Json:
    body: Json = {"contents": []}
    if token := _continuation(messages[-1]):
        # The token stands for all that the model has written in this turn.
        body["continuationToken"] = token
        while _continuation(messages[-1]):
            messages = messages[:-1]
    contents = body["contents"]
    for message in messages:
        role = "model" if message.role == "assistant" else "user"
        if message.role == "system":
            body.setdefault("systemInstruction", {"parts": []})["parts"] += _parts(message)
        elif contents and contents[-1]["role"] == role:
            contents[-1]["parts"] += _parts(message)
        else:
            contents.append({"role": role, "parts": _parts(message)})
    return body


def _continuation(message: Message) -> str | None:
    return message.echo.get("continuationToken") if message.echo else None


def _parts(message: Message) -> list[Json]:
    if call := message.reply_to:
        return [{"functionResponse": _named(call) | {"response": {"output": message.text}}}]
    if message.echo:
        return list(message.echo["parts"])
    parts: list[Json] = [
        {"inlineData": {"mimeType": image.media_type, "data": base64_of(image)}}
        for image in message.images
    ]
    if message.text or not (parts or message.tool_calls):
        parts.append({"text": message.text})
    return parts + [
        {"functionCall": _named(call) | {"args": arguments_object(call.arguments)}}
        for call in message.tool_calls
    ]


def _named(call: ToolCall) -> Json:
    return {"name": call.name} | ({} if call.id.startswith(_OUR_CALL_ID) else {"id": call.id})


def _camel_case(name: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), name)


def _usage(body: Json, candidate: Json) -> Usage | None:
    usage: Any = body.get("usageMetadata")
    thoughts = count(usage, "thoughtsTokenCount")
    queries = (candidate.get("groundingMetadata") or {}).get("webSearchQueries") or ()
    counted = Usage(
        input=count(usage, "promptTokenCount") + count(usage, "toolUsePromptTokenCount"),
        output=count(usage, "candidatesTokenCount") + thoughts,
        cache_read=count(usage, "cachedContentTokenCount"),
        reasoning=thoughts,
        searches=len(queries),
    )
    return counted if counted.input or counted.output else None
