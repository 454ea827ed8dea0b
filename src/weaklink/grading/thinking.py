"""Separates a model's reasoning from its answer, where a server leaves both in one text."""

import re

_NAME = r"(?:think|thinking|thought|reasoning|seed:think)"
_OPEN = rf"<{_NAME}>|\[THINK\]|◁think▷|<\|channel\|>analysis<\|message\|>"
_CLOSE = re.compile(
    rf"</{_NAME}>|\[/THINK\]|◁/think▷"
    r"|(?:<\|end\|><\|start\|>assistant)?<\|channel\|>final<\|message\|>",
    re.IGNORECASE,
)
# Code is in the pattern so that a reply which only shows such a tag keeps it.
_MARK = re.compile(
    rf"(?P<fence>```)|`[^`\n]{{1,40}}`|(?P<open>{_OPEN})|(?P<close></(?:seed:)?think>)",
    re.IGNORECASE,
)


def split_thinking(text: str) -> tuple[str, str]:
    """`(reasoning, answer)`. Reasoning that never ends leaves no answer."""
    if "<" not in text and "[" not in text and "◁" not in text:
        return "", text
    reasoning: list[str] = []
    answer: list[str] = []
    start, at, in_code, mentioned = 0, 0, False, False
    while mark := _MARK.search(text, at):
        at = mark.end()
        if mark["fence"]:
            in_code = not in_code
        elif mark["open"] and not in_code and _opens_block(text, mark.start(), start):
            answer.append(text[start : mark.start()])
            close = _CLOSE.search(text, at)
            reasoning.append(text[at : close.start() if close else None])
            start = at = close.end() if close else len(text)
        elif mark["open"]:
            mentioned = True
        elif mark["close"] and not (reasoning or mentioned or in_code):
            # Some chat templates open the block themselves, so the reply holds only its end.
            reasoning.append(text[: mark.start()])
            start = at
    return (_joined(reasoning), _joined([*answer, text[start:]])) if reasoning else ("", text)


def _opens_block(text: str, at: int, previous_end: int) -> bool:
    """A tag in the middle of a line is being talked about, not used."""
    before = text[max(previous_end, at - 20) : at].rstrip(" \t")
    return not before or before.endswith("\n")


def _joined(parts: list[str]) -> str:
    return "\n\n".join(filter(None, map(str.strip, parts)))
