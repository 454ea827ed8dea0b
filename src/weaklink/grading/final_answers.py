"""Finds the one answer that a reply commits to, for the strict checks in `grading.checks`."""

import json
import re
import unicodedata
from typing import Any

# A conclusion is short. Reading only the end of a reply also bounds the cost of reading it.
_MOST_READ = 20_000

_DECORATION = re.compile(r"\\(?:text|textbf|mathrm|mathbf)\b|\\[()\[\]]|[*`$\u200b\ufeff]|__")
_LABEL = re.compile(r"\b(?:answer|respuesta)(?: final)?(?: is| es)? ?:", re.I)
_BOXED = re.compile(r"\\boxed\{{1,2}([^{}]*)\}{1,2}")
_PART_LABELS = re.compile(r"(?:\bparte? 1\b.{0,80})?\bparte? 2\b")
_PHRASE = re.compile(r"\b(?:answer is|respuesta(?: final| correcta)? es)\b", re.I)
_FENCE = re.compile(r"^[ \t]*(?:```|~~~)[\w+-]*[ \t\r]*$", re.M)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_BULLET = re.compile(r"^(?:[-•+]|\d{1,2}[.)])\s+")
_HEDGE = re.compile(
    r"\b(?:or|either|maybe|perhaps|possibly|could|might|not|quizas?|tal vez|podria)\b"
    r"|n't\b|\so\s|\bno (?:es|son|hay)\b|\b(?:than|mas de|menos de) \d"
)
_WORKING = re.compile(r"\([^()]*\d ?[-+×x/] ?\d[^()]*\)")
_NUMBER = re.compile(
    r"(?<![\w.])(?<![a-z]-)(?P<sign>(?<!\d)-)?"
    r"(?P<whole>[1-9]\d{0,2}(?:[,. ]\d{3}){1,5}(?!\d)|\d+)(?:[.,](?P<fraction>\d+))?"
)
_NUMBER_WORDS = {
    word: value
    for words in (
        "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
        "sixteen seventeen eighteen nineteen twenty",
        "dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince "
        "dieciseis diecisiete dieciocho diecinueve veinte",
    )
    for value, word in enumerate(words.split(), start=2)
}
_LARGER_NUMBER_WORD = re.compile(r"ty\b|enta\b|inta\b|hundred|thousand|cien|\bmil")


def plain(text: str) -> str:
    """Lower case, without accents or repeated spaces."""
    letters = unicodedata.normalize("NFKD", text.replace("−", "-").replace("’", "'"))
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).lower().split())


def _lines(text: str) -> list[str]:
    bare = _DECORATION.sub("", _FENCE.sub("", text[-_MOST_READ:])).replace("{,}", ",")
    lines = _BOXED.sub(r"\nAnswer: \1\n", bare).splitlines()
    return [line.strip() for line in lines if line.strip()]


def marked_answers(text: str) -> list[str]:
    """What follows the last `Answer:`, and any others right before it: those are rival guesses."""
    lines = _lines(text)
    for marker in (_LABEL, _PHRASE):
        marked = [number for number, line in enumerate(lines) if marker.search(line)]
        if not marked:
            continue
        first = last = marked[-1]
        while first and marker.match(_BULLET.sub("", lines[first - 1])):
            first -= 1
        answers = [part for line in lines[first : last + 1] for part in marker.split(line)[1:]]
        answers[-1] = _with_continuation(answers[-1], lines[last + 1 :])
        return [answer.strip() for answer in answers if answer.strip()] or [""]
    return []


def _with_continuation(answer: str, following: list[str]) -> str:
    """An answer may start on the next line, and run on as a list or as further bare guesses."""
    taken = [answer] if answer.strip() else []
    for line in following:
        if taken and not _is_entry(line) and not plain(line).startswith(("or ", "o ")):
            break
        taken.append(_BULLET.sub("", line))
    return " ; ".join(taken)


def _is_entry(line: str) -> bool:
    words = _BULLET.sub("", line).split()
    return len(words) <= 2 and not line.endswith((":", "!")) and any(map(str.isalnum, line))


def conclusion(text: str) -> str:
    """A reply from its last sentence with a figure, or from the start of the list it ends in."""
    sentences = [
        sentence
        for line in _lines(text)
        for sentence in _SENTENCE_END.split(_BULLET.sub("", line))
        if sentence
    ]
    with_figures = [at for at, sentence in enumerate(sentences) if re.search(r"\d", sentence)]
    start = max(with_figures, default=max(len(sentences) - 1, 0))
    while start and _is_entry(sentences[start - 1]):
        start -= 1
    return " ; ".join(sentences[start:])


def is_hedged(answer: str) -> bool:
    return bool(_HEDGE.search(plain(answer)))


def numbers_in(answer: str) -> list[float]:
    """The numbers stated, leaving out the working that leads to them."""
    stated = _WORKING.sub("", _PART_LABELS.sub("", plain(answer)))
    working, _, result = stated.rpartition("=")
    if not re.search(r"\d ?[,;] ", working):  # that would be a list, not a sum
        stated = result
    found = [
        float(
            f"{match['sign'] or ''}{re.sub('[,. ]', '', match['whole'])}.{match['fraction'] or 0}"
        )
        for match in _NUMBER.finditer(stated)
    ]
    if found or _LARGER_NUMBER_WORD.search(stated.replace("twenty", "")):
        return found
    return [_NUMBER_WORDS[word] for word in re.findall(r"\w+", stated) if word in _NUMBER_WORDS]


def entries_in(answer: str) -> list[str]:
    """The entries of a list that is separated by commas, semicolons or `and`."""
    entries = re.split("[,;]| and | y ", plain(answer))
    return [bare for entry in entries if (bare := entry.strip(" .\"'«»[]{}<>"))]


def objects_in(text: str) -> list[dict[str, Any]]:
    """The flat JSON objects in a reply."""
    objects = []
    for braces in re.findall(r"\{[^{}]*\}", text[-_MOST_READ:]):
        try:
            objects.append(json.loads(braces))
        except (ValueError, RecursionError):
            continue
    return objects


def after_last_label(text: str) -> str:
    """The reply from its last `Answer:` on, or all of it."""
    return _LABEL.split(text[-_MOST_READ:].replace("*", ""))[-1]
