"""Strict rules that an item carries in its `check` field. A reply earns full marks or none.

{"type": "number", "value": 37}
{"type": "word", "value": "Lisbon", "rivals": ["Oslo", "Lima"]}
{"type": "list", "value": ["4 lamps", "9 desks"]}       in order; or a list of whole numbers
{"type": "object", "value": {"city": "Lima", "guests": 12}}
{"type": "function", "function": "fee", "cases": [{"arguments": [3], "returns": 12}]}
"""

import json
import re
from collections.abc import Callable
from typing import Any

from weaklink.errors import WeaklinkError, unknown_name
from weaklink.grading import final_answers
from weaklink.grading.code_tests import build_test_program, grade_test_output
from weaklink.grading.final_answers import plain
from weaklink.records import Grade, Item, Json

__all__ = [
    "build_test_program",
    "grade_check",
    "grade_test_output",
    "needs_sandbox",
    "validate_check",
]


def needs_sandbox(item: Item) -> bool:
    """Such an item is graded by `build_test_program` and `grade_test_output`."""
    return item.check is not None and item.check["type"] == "function"


def grade_check(item: Item, text: str) -> Grade:
    """Grades a reply to an item whose check needs no sandbox."""
    check = item.check
    assert check is not None and not needs_sandbox(item)
    if check["type"] == "object":
        answers, right = _read_object(check, text)
    else:
        answers = final_answers.marked_answers(text) or [_unmarked_answer(check, text)]
        matches = _MATCHERS[check["type"]]
        right = all(matches(check, a) and not final_answers.is_hedged(a) for a in answers)
    expected = json.dumps(check["value"], ensure_ascii=False)
    read = " / ".join(answers)[:200]
    found = f"the reply's answer is: {read}" if read else "the reply gives no answer."
    return Grade(float(right), "rule", f"Expected {expected}; {found}")


def _unmarked_answer(check: Json, text: str) -> str:
    if check["type"] == "word":
        return text.strip()  # all of it can be searched, since naming any rival forfeits the marks
    last = final_answers.conclusion(text)
    if _is_number_list(check):
        spread_out = len(final_answers.numbers_in(last)) < len(check["value"])
        return text.strip() if spread_out else last
    return last.rpartition(": ")[2] if check["type"] == "list" else last


def _is_number(check: Json, answer: str) -> bool:
    return set(final_answers.numbers_in(answer)) == {check["value"]}


def _is_word(check: Json, answer: str) -> bool:
    said = plain(answer)
    if "rivals" not in check:
        return final_answers.entries_in(said) == final_answers.entries_in(check["value"])
    named = [
        word
        for word in (check["value"], *check["rivals"])
        if re.search(rf"(?<![^\W_]){re.escape(plain(word))}(?![^\W_])", said)
    ]
    return named == [check["value"]]


def _is_number_list(check: Json) -> bool:
    return _is_list_of(check["value"], _is_whole)


def _is_list(check: Json, answer: str) -> bool:
    if _is_number_list(check):
        return bool(final_answers.numbers_in(answer.replace(",", " ; ")) == check["value"])
    expected = ", ".join(map(str, check["value"]))
    return final_answers.entries_in(answer) == final_answers.entries_in(expected)


def _read_object(check: Json, text: str) -> tuple[list[str], bool]:
    def comparable(fields: Json) -> dict[str, str]:
        return {plain(name): plain(str(value)) for name, value in fields.items()}

    objects = final_answers.objects_in(final_answers.after_last_label(text))
    objects = objects or final_answers.objects_in(text)
    right = bool(objects) and all(comparable(o) == comparable(check["value"]) for o in objects)
    return [json.dumps(found, ensure_ascii=False) for found in objects], right


_MATCHERS: dict[str, Callable[[Json, str], bool]] = {
    "number": _is_number,
    "word": _is_word,
    "list": _is_list,
}


def _is_whole(value: object) -> bool:
    return isinstance(value, int) and not isinstance(value, bool)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _is_scalar(value: object) -> bool:
    return _is_whole(value) or _is_text(value)


def _is_list_of(value: object, is_entry: Callable[[Any], bool]) -> bool:
    return isinstance(value, list) and bool(value) and all(map(is_entry, value))


def _is_case(case: object) -> bool:
    return isinstance(case, dict) and isinstance(case.get("arguments"), list) and "returns" in case


_SHAPES: dict[str, tuple[str, Callable[[Json], bool]]] = {
    "number": ("a whole number in `value`", lambda check: _is_whole(check.get("value"))),
    "word": (
        "text in `value` and, if it has `rivals`, a list of other texts there",
        lambda check: (
            _is_text(check.get("value"))
            and _is_list_of(check.get("rivals", ["none"]), _is_text)
            and check["value"] not in check.get("rivals", [])
        ),
    ),
    "list": (
        "a list of texts or whole numbers in `value`",
        lambda check: _is_list_of(check.get("value"), _is_scalar),
    ),
    "object": (
        "an object of texts and whole numbers in `value`",
        lambda check: (
            isinstance(check.get("value"), dict)
            and _is_list_of(list(check["value"].values()), _is_scalar)
        ),
    ),
    "function": (
        "a name in `function`, and `cases` that each have a list of `arguments` and `returns`",
        lambda check: (
            str(check.get("function", "")).isidentifier()
            and _is_list_of(check.get("cases"), _is_case)
        ),
    ),
}


def validate_check(check: object) -> None:
    """Refuses a check that could not grade a reply."""
    if not isinstance(check, dict) or not isinstance(check.get("type"), str):
        raise WeaklinkError('A check is an object such as {"type": "number", "value": 37}.')
    if check["type"] not in _SHAPES:
        raise unknown_name("type of check", check["type"], _SHAPES)
    needs, is_valid = _SHAPES[check["type"]]
    if not is_valid(check):
        raise WeaklinkError(f"A check of type {check['type']!r} needs {needs}.")
