"""OpenAI's Responses API."""

from typing import TYPE_CHECKING, Any, ClassVar

import httpx2

from weaklink.models.base import Accepts, Fault
from weaklink.models.endpoints import Endpoint
from weaklink.models.remote import Response, count, data_url, text_or_none
from weaklink.models.sdk import PLACEHOLDER_KEY, SdkAdapter
from weaklink.records import Json, Message, Reply, Request, Stop, ToolCall, Usage, digest

if TYPE_CHECKING:
    from openai.resources.responses import AsyncResponses

_INCOMPLETE: dict[str | None, Stop] = {"content_filter": "blocked", "steered": "blocked"}


class ResponsesAdapter(SdkAdapter["AsyncResponses"]):
    wire = "responses"
    spellings: ClassVar = {
        "temperature": ("temperature",),
        "reasoning_effort": ("reasoning.effort", "reasoning_effort", "'reasoning'", "effort"),
        "cache_control": ("prompt_cache_key",),
    }

    def __init__(self, endpoint: Endpoint, name: str) -> None:
        searches = endpoint.provider in ("openai", "azure") and endpoint.reaches_provider
        super().__init__(endpoint, name, Accepts(images=True, tools=True, web_search=searches))

    def open_sdk(self, client: httpx2.AsyncClient) -> "AsyncResponses":
        from openai import AsyncOpenAI

        return AsyncOpenAI(
            api_key=PLACEHOLDER_KEY, base_url=self.endpoint.url, max_retries=0, http_client=client
        ).responses

    async def call(self, sdk: "AsyncResponses", body: Json) -> Response:
        raw = await sdk.with_raw_response.create(model=self.name, extra_body=body)
        return Response(raw.status_code, raw.headers, raw.http_response.content)

    def write(self, request: Request, options: Json) -> Json:
        body: Json = {
            "input": [item for message in request.messages for item in _items(message)],
            "max_output_tokens": request.max_tokens,
            "store": False,  # each request carries its whole conversation
        }
        if "temperature" in options:
            body["temperature"] = options["temperature"]
        if "reasoning_effort" in options:
            body["reasoning"] = {"effort": options["reasoning_effort"]}
        if "cache_control" in options:
            shared = [message.text[: message.shared_prefix] for message in request.messages]
            body["prompt_cache_key"] = digest([text for text in shared if text])[:32]
        tools: list[Json] = [
            {
                "type": "function",
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.parameters,
                "strict": False,
            }
            for tool in request.tools
        ]
        if request.web_search:
            tools.append({"type": "web_search"})
        return body | ({"tools": tools} if tools else {})

    def read(self, body: Json, request: Request) -> Reply:
        status, output = body["status"], body["output"]
        if status not in ("completed", "incomplete"):
            raise Fault("transient", f"{self.endpoint.url} left its response {status}.")
        text, reasoning, refusal = _texts(output)
        calls = tuple(
            ToolCall(item["call_id"], item["name"], item.get("arguments") or "{}")
            for item in output
            if item["type"] == "function_call"
        )
        usage = _usage(body.get("usage"), output)
        stop: Stop = "refusal" if refusal else "tool_calls" if calls else "end"
        if status == "incomplete":
            stop = _INCOMPLETE.get((body.get("incomplete_details") or {}).get("reason"), "length")
        elif stop == "end" and usage and usage.output == request.max_tokens:
            stop = "length"  # llama.cpp calls every response completed
        return Reply(
            text or refusal,
            stop,
            reasoning=reasoning,
            tool_calls=calls,
            usage=usage,
            model_id=text_or_none(body.get("model")),
            echo=output if calls else None,
        )


def _items(message: Message) -> list[Json]:
    if message.reply_to:
        call_id = message.reply_to.id
        return [{"type": "function_call_output", "call_id": call_id, "output": message.text}]
    if message.echo:
        return list(message.echo)
    items: list[Json] = []
    if message.text or not message.tool_calls:
        items.append({"type": "message", "role": message.role, "content": _content(message)})
    return items + [
        {
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments,
        }
        for call in message.tool_calls
    ]


def _content(message: Message) -> str | list[Json]:
    if not message.images:
        return message.text
    images = [
        {"type": "input_image", "image_url": data_url(image), "detail": "auto"}
        for image in message.images
    ]
    return [*images, {"type": "input_text", "text": message.text}]


def _texts(output: list[Json]) -> tuple[str, str, str]:
    """The answer, the reasoning and the refusal."""
    answers, remarks, thoughts, refusals = [], [], [], []
    for item in output:
        parts = item.get("content") or ()
        if item["type"] == "reasoning":
            thoughts += [part["text"] for part in parts or item.get("summary") or ()]
        elif item["type"] == "message":
            text = "".join(part["text"] for part in parts if part["type"] == "output_text")
            if item.get("phase") == "commentary":
                remarks.append(text)
            else:
                answers.append(text)
            refusals += [part["refusal"] for part in parts if part["type"] == "refusal"]
    return "\n\n".join(answers), "\n\n".join(thoughts + remarks), "\n\n".join(refusals)


def _usage(usage: Any, output: list[Json]) -> Usage | None:
    if not count(usage, "input_tokens") and not count(usage, "output_tokens"):
        return None
    # Opening a page, or finding text in one, is not billed as a search.
    actions = [item.get("action") or {} for item in output if item["type"] == "web_search_call"]
    return Usage(
        input=count(usage, "input_tokens"),
        output=count(usage, "output_tokens"),
        cache_read=count(usage, "input_tokens_details", "cached_tokens"),
        cache_write=count(usage, "input_tokens_details", "cache_write_tokens"),
        reasoning=count(usage, "output_tokens_details", "reasoning_tokens"),
        searches=sum(action.get("type", "search") == "search" for action in actions),
    )
