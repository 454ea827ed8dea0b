"""Runs the generator's own programs to get their answers. A model's code never comes here."""

from copy import deepcopy
from typing import Any

from weaklink.records import Json


def printed(source: str) -> int:
    """The one number that a program prints."""
    output: list[int] = []
    exec(source, {"print": output.append})
    (value,) = output
    return value


def function_check(source: str, name: str, inputs: list[Any]) -> Json:
    """Hidden tests of a function of one argument, with the results that `source` gives."""
    scope: dict[str, Any] = {}
    exec(source, scope)
    cases = [{"arguments": [value], "returns": scope[name](deepcopy(value))} for value in inputs]
    return {"type": "function", "function": name, "cases": cases}


def code_block(source: str) -> str:
    return f"```python\n{source}\n```"
