"""Finds where in a reply the answer is given, and whether the reply stands by it."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

# Answers stand at a reply's start or end. Reading no more than this bounds the time a reply takes.
_HEAD, _TAIL = 2_000, 6_000

_INVISIBLE = re.compile(r"[\u200b-\u200f\u2060\ufeff\u00ad]")
_PUNCTUATION = str.maketrans("‘’“”−⁄", "''\"\"-/")
_VULGAR_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_POWER = re.compile(r"[⁰¹²³⁴-⁹]+")
_EMPHASIS = re.compile(r"\*\*|__|`|(?<![\w)])\*(?=\w)|(?<=[\w.])\*(?![\w(])")
_TEXT_COMMAND = re.compile(
    r"\\(?:text|textbf|textit|textrm|mathrm|mathbf|mbox) ?\{([^{}]{0,200})\}"
)
_SPACING = re.compile(r"\\[!,;]|\{(?=,\})|(?<=\{,)\}|\\(?=[$%])")
_BOX = re.compile(r"\\(?:boxed|fbox) ?\{")
_STATED = re.compile(
    r"(?i)(?:\banswer(?: to (?:the|this|your) question)?(?: (?:is|would be|should be)\b ?:?| ?:)"
    r"|^#### (?=[-$\d.,]+$)|<answer>|\bfinal answer$)\s{0,9}(?=\S)",
    re.MULTILINE,
)
_SENTENCE_END = re.compile(
    r"\n|</answer>|(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Dr|St|Jr|Sr|Mt|No|vs)\.)(?<!Mrs\.)"
    r"(?<!^\d\.) (?=[A-Z\"])",
    re.MULTILINE,
)
_DENIAL = re.compile(
    r"(?i)\b(?:not|no|never|neither|nor|none|cannot|incorrect|wrong|false|except|excluding|unlike"
    r"|instead|rather than|other than|(?:anything|all) but|unlikely|doubt\w*|mistake\w*"
    r"|ruled? out|misconception|myth)\b|n't\b|≠|!=|\\neq?\b"
)
_HEDGE = re.compile(
    r"(?i:\b(?:or|either|maybe|perhaps|possibly|probably|might|could|unsure|guess\w*|depend\w*"
    r"|candidates|possibilit\w+|alternatively|whether|some (?:say|people|think|believe))\b)"
    r"|\bmay\b|\?"
)
_SECOND_THOUGHTS = re.compile(
    r"(?i)\b(?:but|however|although|though|actually|wait|correction|in fact|on second thought"
    r"|not (?:sure|certain|right|correct|true)|wrong|incorrect|kidding)\b|(?:^|[.?!] )(?:no|or)\b"
)


class Verdict(NamedTuple):
    right: bool
    sure: bool
    why: str


@dataclass(frozen=True, slots=True)
class ReplyText:
    text: str  # without markup
    sentences: list[str]
    stated: str | None  # what is boxed, or follows the last "the answer is"
    stated_firmly: bool  # nothing around or after it takes it back
    whole: bool  # false when the middle of a very long reply was not read


def read_reply(text: str) -> ReplyText:
    text = text.strip()
    whole = len(text) <= _HEAD + _TAIL
    text = plain(text if whole else f"{text[:_HEAD]}\n{text[-_TAIL:]}")
    sentences = [part.strip() for part in _SENTENCE_END.split(text) if part.strip()]
    span = _stated_span(text)
    if span is None:
        return ReplyText(text, sentences, None, False, whole)
    start, end = span
    lead_in = _SENTENCE_END.split(text[max(0, start - 60) : start].rstrip())[-1].rpartition(",")[2]
    rest_of_sentence = _SENTENCE_END.split(text[end:], maxsplit=1)[0]
    firm = not (wavers(lead_in) or wavers(rest_of_sentence) or has_second_thoughts(text[end:]))
    return ReplyText(text, sentences, text[start:end].strip(), firm, whole)


def plain(text: str) -> str:
    """Without Markdown emphasis, LaTeX text commands and typographic variants."""
    if not text.isascii():
        text = _POWER.sub(r"^\g<0>", _VULGAR_FRACTION.sub(" ", _INVISIBLE.sub("", text)))
        text = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)
    if "\\" in text or "{,}" in text:
        text = _SPACING.sub("", _TEXT_COMMAND.sub(r"\1", text))
    if "*" in text or "_" in text or "`" in text:
        text = _EMPHASIS.sub("", text)
    if "\n" not in text:
        return " ".join(text.split())
    return "\n".join(" ".join(line.split()) for line in text.splitlines())


def denies(text: str) -> bool:
    return _DENIAL.search(text) is not None


def wavers(text: str) -> bool:
    """Whether the text denies something, or leaves it open."""
    return denies(text) or _HEDGE.search(text) is not None


def has_second_thoughts(text: str) -> bool:
    return _SECOND_THOUGHTS.search(text) is not None


def _stated_span(text: str) -> tuple[int, int] | None:
    boxes, statements = list(_BOX.finditer(text)), list(_STATED.finditer(text))
    if boxes and (not statements or statements[-1].start() < boxes[-1].start()):
        end = _closing_brace(text, boxes[-1].end())
        # In "\boxed{1} or \boxed{2}" the answer is both.
        first = boxes[-2] if len(boxes) > 1 and _side_by_side(text, *boxes[-2:]) else boxes[-1]
        return first.end(), end
    if not statements:
        return None
    start = statements[-1].end()
    stop = _SENTENCE_END.search(text, start)
    return start, stop.start() if stop else len(text)


def _side_by_side(text: str, first: re.Match[str], second: re.Match[str]) -> bool:
    between = text[_closing_brace(text, first.end()) + 1 : second.start()]
    return between.strip(" $\\(),") in ("", "or", "and")


def _closing_brace(text: str, start: int) -> int:
    depth = 1
    for at in range(start, len(text)):
        depth += {"{": 1, "}": -1}.get(text[at], 0)
        if depth == 0:
            return at
    return len(text)
