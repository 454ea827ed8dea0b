"""Separates a model's reasoning from its answer, where a server leaves both in one text."""

import re

_NAME = r"(?:think|thinking|thought|reasoning|seed:think)"
# Code comes first in the pattern, so that a reply which only shows such a tag keeps it.
_MARK = re.compile(
    r"(?P<fence>```)|`[^`\n]{1,40}`"
    rf"|(?P<open><{_NAME}>|\[THINK\]|◁think▷|<\|channel\|>analysis<\|message\|>)"
    rf"|(?P<close></{_NAME}>|\[/THINK\]|◁/think▷"
    r"|(?:<\|end\|><\|start\|>assistant)?<\|channel\|>final<\|message\|>)",
    re.IGNORECASE,
)
# Some chat templates open the block themselves, so the reply holds only its end.
_ENDS_UNOPENED = ("</think>", "</seed:think>")


def split_thinking(text: str) -> tuple[str, str]:
    """`(reasoning, answer)`. Reasoning that never ends leaves no answer."""
    if "<" not in text and "[" not in text and "◁" not in text:
        return "", text
    reasoning: list[str] = []
    answer: list[str] = []
    start, thinking, in_code, mentioned = 0, False, False, False
    for mark in _MARK.finditer(text):
        if thinking:
            if mark["close"]:
                reasoning.append(text[start : mark.start()])
                start, thinking = mark.end(), False
        elif mark["fence"]:
            in_code = not in_code
        elif mark["open"] and not in_code and _opens_block(text, mark.start(), start):
            answer.append(text[start : mark.start()])
            start, thinking = mark.end(), True
        elif mark["open"]:
            mentioned = True
        elif mark["close"] in _ENDS_UNOPENED and not (reasoning or mentioned or in_code):
            reasoning.append(text[: mark.start()])
            start = mark.end()
    if not (reasoning or thinking):
        return "", text
    (reasoning if thinking else answer).append(text[start:])
    return _joined(reasoning), _joined(answer)


def _opens_block(text: str, at: int, previous_end: int) -> bool:
    """A tag in the middle of a line is being talked about, not used."""
    before = text[max(previous_end, at - 20) : at].rstrip(" \t")
    return not before or before.endswith("\n")


def _joined(parts: list[str]) -> str:
    return "\n\n".join(filter(None, map(str.strip, parts)))
