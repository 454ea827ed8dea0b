"""Serves the tools that an item carries in its `tools` field. Each is a table of facts:

{"name": "get_order", "description": "Fetches an order.",
 "parameters": {"order_id": "An id such as A-100"},
 "rows": [{"arguments": {"order_id": "A-417"}, "result": {"units": 12}}]}
"""

import json
import re

from weaklink.errors import WeaklinkError
from weaklink.records import Item, Json, ToolCall, ToolSpec

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")  # what every provider accepts


def tool_specs(item: Item) -> tuple[ToolSpec, ...]:
    """What the model is told about the item's tools: never their rows."""
    return tuple(ToolSpec(tool["name"], tool["description"], _schema(tool)) for tool in item.tools)


def _schema(tool: Json) -> Json:
    properties = {
        name: {"type": "string", "description": description}
        for name, description in tool["parameters"].items()
    }
    return {"type": "object", "properties": properties, "required": list(properties)}


def call_tool(item: Item, call: ToolCall) -> str:
    """The result as JSON text. A bad call gets an error that the model can recover from."""
    tools = {tool["name"]: tool for tool in item.tools}
    if call.name not in tools:
        return _error(f"There is no such tool. Use one of: {', '.join(tools)}.")
    names = list(tools[call.name]["parameters"])
    try:
        arguments = json.loads(call.arguments or "{}")
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict) or any(name not in arguments for name in names):
        return _error(f"The arguments must be a JSON object with: {', '.join(names)}.")
    for row in tools[call.name]["rows"]:
        if all(_key(row["arguments"][name]) == _key(arguments[name]) for name in names):
            return json.dumps(row["result"], ensure_ascii=False)
    return _error("Nothing was found for these arguments.")


def _key(value: object) -> str:
    return str(value).strip().casefold()


def _error(message: str) -> str:
    return json.dumps({"error": message})


def validate_tools(tools: object) -> None:
    """Refuses tools that could not be offered to a model or answer its calls."""
    if not isinstance(tools, list | tuple) or not all(isinstance(tool, dict) for tool in tools):
        raise WeaklinkError("`tools` must be a list of objects.")
    for tool in tools:
        _validate_tool(tool)
    if len({tool["name"] for tool in tools}) < len(tools):
        raise WeaklinkError("Two tools have the same name. Rename one.")


def _validate_tool(tool: Json) -> None:
    name, parameters, rows = tool.get("name"), tool.get("parameters"), tool.get("rows")
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise WeaklinkError("A tool needs a `name` of up to 64 letters, digits, `_` and `-`.")
    if not isinstance(tool.get("description"), str):
        raise WeaklinkError(f"The tool {name!r} needs a `description`.")
    if not isinstance(parameters, dict) or not all(isinstance(d, str) for d in parameters.values()):
        raise WeaklinkError(f"The tool {name!r} needs `parameters`: names with descriptions.")
    if not isinstance(rows, list) or not all(_is_row(row, parameters) for row in rows):
        raise WeaklinkError(
            f"The tool {name!r} needs `rows`, each with a `result` and with `arguments` that "
            "give a value for every parameter."
        )


def _is_row(row: object, parameters: Json) -> bool:
    return (
        isinstance(row, dict)
        and "result" in row
        and isinstance(row.get("arguments"), dict)
        and row["arguments"].keys() == parameters.keys()
    )
