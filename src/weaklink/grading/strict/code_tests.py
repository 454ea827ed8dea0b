"""Hidden tests for a function. The sandbox gets only the inputs; results are compared out here."""

import json
import re
import textwrap
from typing import Any

from weaklink.records import Grade, Item

_RESULTS = "weaklink-results:"
# A fence may open at the end of a sentence, and close at the end of a line of code.
_FENCE = re.compile(r"(?:^[ \t]*(?:```|~~~)[^\n]*|```[\w+-]*[ \t\r]*)$", re.M)
# An unindented line that opens with a capital letter and a second word, or is one word and a colon.
_PROSE = re.compile(r"[A-Z][a-z']*(?:[,!.]? [A-Za-z`]|[:!.]\s*$)")

_PROGRAM = """\
import json, os, sys, types

report = os.fdopen(os.dup(1), "w")
for stream in (1, 2):
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
sys.stdin = open(os.devnull)

def describe(error):
    return {{"error": (type(error).__name__ + ": " + str(error))[:120]}}

module = sys.modules["solution"] = types.ModuleType("solution")  # dataclasses look it up
scope, problem, results = vars(module), None, []
try:
    exec(compile({source!r}, "solution.py", "exec"), scope)
except BaseException as error:  # a failing example after the function does not spoil it
    problem = describe(error)
for arguments in json.loads({inputs!r}):
    try:
        results.append({{"value": json.loads(json.dumps(scope[{function!r}](*arguments)))}})
    except BaseException as error:
        results.append(describe(error) if {function!r} in scope else problem or describe(error))
report.write("\\n" + {marker!r} + json.dumps(results) + "\\n")
report.flush()
os._exit(0)
"""


def build_test_program(item: Item, text: str) -> str:
    """A program that calls the reply's function on each hidden input and prints the results."""
    assert item.check is not None
    function = item.check["function"]
    inputs = json.dumps([case["arguments"] for case in item.check["cases"]])
    source = _solution(text, function)
    return _PROGRAM.format(source=source, inputs=inputs, function=function, marker=_RESULTS)


def _solution(text: str, function: str) -> str:
    """The last code block that defines the function, or else the code between a reply's prose."""
    definition = re.compile(rf"^[ \t]*def {function} ?\(", re.M)
    pieces = _FENCE.split(text)
    blocks = pieces[1::2]
    if defining := [block for block in blocks if definition.search(block)]:
        return textwrap.dedent(defining[-1])
    if unfenced := [piece for piece in pieces[::2] if definition.search(piece)]:
        return _without_prose(textwrap.dedent(unfenced[-1]))
    return textwrap.dedent((blocks or [text])[-1])


def _without_prose(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if not _PROSE.match(line))


def grade_test_output(item: Item, output: str) -> Grade:
    """Full marks when every hidden test returned its expected value."""
    assert item.check is not None
    cases = item.check["cases"]
    results = _read_results(output)
    if len(results) != len(cases):
        return Grade(0.0, "rule", "The code exited, crashed or ran out of time during the tests.")
    failed = [
        (case, result)
        for case, result in zip(cases, results, strict=True)
        if "value" not in result or not _same(result["value"], case["returns"])
    ]
    if not failed:
        return Grade(1.0, "rule", f"Passed all {len(cases)} hidden tests.")
    case, result = failed[0]
    call = f"{item.check['function']}({', '.join(map(repr, case['arguments']))})"
    got = repr(result["value"]) if "value" in result else str(result.get("error"))
    first = f"{call} should return {case['returns']!r}, but gave {got[:200]}"
    return Grade(0.0, "rule", f"Failed {len(failed)} of {len(cases)} hidden tests. {first}.")


def _read_results(output: str) -> list[dict[str, Any]]:
    try:
        results = json.loads(output.rpartition(_RESULTS)[2].partition("\n")[0])
    except (ValueError, RecursionError):
        return []
    return [r for r in results if isinstance(r, dict)] if isinstance(results, list) else []


def _same(got: object, expected: object) -> bool:
    return got == expected and isinstance(got, bool) == isinstance(expected, bool)
