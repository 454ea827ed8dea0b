"""A model's chat template: what goes into it, and the tool calls that come back."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from weaklink.models.in_process.checkpoint import Checkpoint
from weaklink.models.in_process.runtimes import well_formed
from weaklink.records import Json, Message, Request, ToolCall, digest

# Some templates tell the model today's date. A fixed one keeps answers the same from day to day.
_TEMPLATE_DATE = datetime(2025, 1, 1)

_TAGGED_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)
_XML_FUNCTION = re.compile(r"\s*<function=([^>]+)>")
_XML_PARAMETER = re.compile(r"<parameter=([^>]+)>\n?(.*?)\n?</parameter>", re.DOTALL)
_NAME = re.compile(r'"name"\s*:\s*"([^"]*)"')


def read_templates(checkpoint: Checkpoint) -> dict[str, str]:
    """The templates by name: `default`, and for a few models `tool_use`. A base model has none."""
    if "chat_template.jinja" in checkpoint.files:
        return {"default": checkpoint.fetch("chat_template.jinja").read_text(encoding="utf-8")}
    for file in ("chat_template.json", "tokenizer_config.json"):
        found = checkpoint.read_json(file).get("chat_template")
        if isinstance(found, list):
            return {entry["name"]: entry["template"] for entry in found}
        if found:
            return {"default": found}
    return {}


def calls_tools_readably(template: str) -> bool:
    """Whether a template offers tools, and teaches a form of call that `split_tool_calls` reads.

    A call in any other form would be graded as the model's answer.
    """
    known = any(mark in template for mark in ("<tool_call>", "[TOOL_CALLS]", '"parameters": '))
    unknown = any(mark in template for mark in ("<arg_key>", "[ARGS]"))
    return bool(re.search(r"\btools\b", template)) and known and not unknown


def template_messages(request: Request, *, in_parts: bool = False) -> list[Json]:
    """The conversation as templates expect it. Those of vision models take content in parts."""
    return [_template_message(message, in_parts) for message in request.messages]


def _template_message(message: Message, in_parts: bool) -> Json:
    text = well_formed(message.text)
    parts = [*({"type": "image"} for _ in message.images), {"type": "text", "text": text}]
    entry: Json = {"role": message.role, "content": parts if in_parts else text}
    if message.tool_calls:
        entry["tool_calls"] = [
            {"id": call.id, "type": "function", "function": _function(call)}
            for call in message.tool_calls
        ]
    if message.reply_to:
        entry |= {"tool_call_id": message.reply_to.id, "name": message.reply_to.name}
    return entry


def _function(call: ToolCall) -> Json:
    arguments = next(_json_values(call.arguments), None)
    return {"name": call.name, "arguments": arguments if isinstance(arguments, dict) else {}}


def template_variables(request: Request) -> Json:
    tools = [
        {
            "type": "function",
            "function": {"name": t.name, "description": t.description, "parameters": t.parameters},
        }
        for t in request.tools
    ]
    effort = {"reasoning_effort": request.reasoning_effort} if request.reasoning_effort else {}
    return {
        "add_generation_prompt": True,
        "tools": tools or None,
        "strftime_now": _TEMPLATE_DATE.strftime,
        **effort,
        **request.params.get("chat_template_kwargs", {}),
    }


def split_tool_calls(text: str, request: Request) -> tuple[str, tuple[ToolCall, ...]]:
    """A reply's prose, and its calls: in `<tool_call>` tags, or as JSON with nothing before it."""
    reasoning, mark, answer = text.rpartition("</think>")
    if bodies := _TAGGED_CALL.findall(answer):
        prose = _TAGGED_CALL.sub("", answer).strip()
        found = [call for body in bodies for call in _tagged_calls(body)]
    else:
        bare = answer.strip().removeprefix("[TOOL_CALLS]").removeprefix("<|python_tag|>")
        offered = {tool.name for tool in request.tools}
        prose, found = "", [call for call in _json_calls(bare) if call[0] in offered]
    if not found:
        return text, ()
    # Mistral's templates insist on ids of nine letters and digits.
    ids = (digest((len(request.messages), place))[:9] for place in range(len(found)))
    calls = tuple(ToolCall(id_, *call) for id_, call in zip(ids, found, strict=True))
    return reasoning + mark + prose, calls


def _tagged_calls(body: str) -> list[tuple[str, str]]:
    if function := _XML_FUNCTION.match(body):
        return [(function[1], json.dumps(dict(_XML_PARAMETER.findall(body))))]
    # A broken call is still a call: the tool loop tells the model what was wrong with it.
    name = _NAME.search(body)
    return _json_calls(body) or [(name[1] if name else "", body.strip())]


def _json_calls(text: str) -> list[tuple[str, str]]:
    calls = []
    for value in _json_values(text):
        for call in value if isinstance(value, list) else [value]:
            if isinstance(call, dict) and isinstance(call.get("name"), str):
                given = call.get("arguments", call.get("parameters", {}))
                calls.append((call["name"], given if isinstance(given, str) else json.dumps(given)))
    return calls


def _json_values(text: str) -> Iterator[Any]:
    """The JSON values that a text starts with."""
    decoder = json.JSONDecoder(strict=False)  # models put raw line breaks in strings of code
    with suppress(ValueError, RecursionError):
        while text := text.lstrip(" \n\r\t;"):
            value, end = decoder.raw_decode(text)
            yield value
            text = text[end:]
