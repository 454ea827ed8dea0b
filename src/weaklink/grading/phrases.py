"""Grades an answer against names and phrases: whole, in part, or spelled another way."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from weaklink.grading.replies import ReplyText, Verdict, has_second_thoughts, wavers
from weaklink.grading.words import FILLERS, MONTHS, content, words

_QUALIFIER = re.compile(r" ?\([^()]*\)| ?\"[^\"]*\"(?= \w)")
_ARTICLES = ("the", "a", "an")
_NEGATIONS = ("not", "isnt", "wasnt", "never", "neither", "nor")
_RUN_TOGETHER = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_FOOTNOTED_YEAR = re.compile(r"\b(1\d{3}|20\d\d)[1-9](?=[.,]|$)")
_PIECE = re.compile(r"\w+(?:['.]\w+)*|\S")
_JOINS = frozenset([",", ";", "/", "&", "and", "-", "|"])
_LIST_LINE = re.compile(r"^(?:[-*•]|\d\d?[.)]) ", re.MULTILINE)
_SHARE_NEEDED = 0.5  # of an alias's words that are not in the question


def grade_phrase(reply: ReplyText, targets: Sequence[str], question: str) -> Verdict:
    aliases = _aliases(targets)
    answer = reply.stated or reply.text
    said = words(answer)
    if alias := aliases.get(_bare(said)):
        firm = reply.stated is None or reply.stated_firmly
        return Verdict(True, firm and ("?" in alias or "?" not in answer), f"is {alias!r}")
    asked = set(words(question))
    spaced = f" {' '.join(said)} "
    held = [phrase for phrase in aliases if f" {phrase} " in spaced]
    if fresh := [phrase for phrase in held if not asked.issuperset(content(phrase.split()))]:
        phrase = max(fresh, key=len)
        denied = any(f" {negation} {phrase} " in spaced for negation in _NEGATIONS)
        sure = not denied and _is_asserted(reply, phrase, asked)
        return Verdict(not denied, sure, f"holds {aliases[phrase]!r}")
    if held and _is_picked(held, spaced, asked, question):
        return Verdict(True, False, f"holds {aliases[held[0]]!r}, but so does the question")
    loosely = words(_FOOTNOTED_YEAR.sub(r"\1", _RUN_TOGETHER.sub(" ", answer)))
    if alias := _resembled(loosely, aliases, asked):
        return Verdict(True, False, f"resembles {alias!r}")
    return Verdict(False, False, "holds no accepted answer")


def _aliases(targets: Sequence[str]) -> dict[str, str]:
    """Each target by its words, with and without a qualifier such as `(planet)`."""
    aliases = {}
    for target in targets:
        for form in dict.fromkeys((target, _QUALIFIER.sub("", target))):
            if phrase := _bare(words(form)):
                aliases[phrase] = target
    return aliases


def _bare(some_words: list[str]) -> str:
    """As one string, with no leading article, and a date's day before its month."""
    if len(some_words) > 1 and some_words[0] in _ARTICLES:
        some_words = some_words[1:]
    return " ".join(some_words)


def _is_asserted(reply: ReplyText, phrase: str, asked: set[str]) -> bool:
    """Whether the reply plainly gives `phrase`, and nothing else, as its answer."""
    if reply.stated is not None:
        sentence, firm = reply.stated, reply.stated_firmly
    else:
        sentence = reply.sentences[0]
        firm = reply.whole and not (
            has_second_thoughts(reply.text) or _LIST_LINE.search(reply.text)
        )
    said = words(sentence)
    if not firm or wavers(sentence) or f" {phrase} " not in f" {' '.join(said)} ":
        return False
    others = set(content(said)) - set(phrase.split()) - FILLERS
    if reply.stated is None and len(reply.sentences) > 1:
        # The first of several sentences is the answer only if it takes up the question.
        if len(others & asked) < min(2, len(asked - FILLERS)) and (others or _has_rivals(reply)):
            return False
    return _stands_alone(sentence, phrase, asked)


def _has_rivals(reply: ReplyText) -> bool:
    """As in "Paris. Lyon. Nice.", where each sentence is a guess."""
    return len(reply.sentences[1].split()) <= 3


def _stands_alone(sentence: str, phrase: str, asked: set[str]) -> bool:
    """Not York in New York, and not one of a list: no other new name is next to it."""
    pieces = _PIECE.findall(sentence)
    own = set(phrase.split())
    piece_words = [set(words(piece)) for piece in pieces]
    places = [at for at, found in enumerate(piece_words) if found & set(content(list(own)))]
    for at in places:
        for step in (-1, 1):
            beside, joined = at + step, False
            while 0 <= beside < len(pieces) and pieces[beside].lower() in (
                *_JOINS,
                *_ARTICLES,
                '"',
            ):
                beside, joined = beside + step, joined or pieces[beside] in _JOINS
            if not 0 <= beside < len(pieces) or not piece_words[beside] - own - asked - FILLERS:
                continue
            is_name = not pieces[beside][0].islower()
            if is_name or (joined and not pieces[at][0].isupper()):
                return False
    return bool(places)


def _is_picked(held: list[str], spaced: str, asked: set[str], question: str) -> bool:
    """For a target that the question names too: is it the reply's answer, or just its subject?"""
    before, found, after = question.lower().rpartition(" or ")
    if not found:
        return len(set(spaced.split()) - asked - FILLERS) <= 2 or len(held[0].split()) > 1
    # Of two alternatives, the one that the reply names first.
    first_at = min(spaced.index(f" {phrase} ") for phrase in held)
    own = {word for phrase in held for word in phrase.split()}
    rivals = {*content(words(before))[-1:], *content(words(after))[-1:]} - own
    return rivals.isdisjoint(spaced[:first_at].split())


def _resembled(said: list[str], aliases: dict[str, str], asked: set[str]) -> str | None:
    """An alias that the reply gives in other words, another order, or another spelling."""
    new = set(said) - asked - FILLERS
    by_initial: dict[str, list[str]] = {}
    for word in new:
        by_initial.setdefault(word[0], []).append(word)
    runs = {"".join(said[at : at + size]) for size in (1, 2, 3) for at in range(len(said))}
    for phrase, alias in aliases.items():
        wanted = [word for word in content(phrase.split()) if word not in asked]
        if not wanted:
            continue
        if len(phrase) > 3 and phrase.replace(" ", "") in runs:
            return alias
        found = [
            word
            for word in wanted
            if word in new or any(_are_alike(word, other) for other in by_initial.get(word[0], ()))
        ]
        if found and _is_enough(found, wanted, said, new):
            return alias
    return None


def _is_enough(found: list[str], wanted: list[str], said: list[str], new: set[str]) -> bool:
    missing = [word for word in wanted if word not in found]
    if not missing:
        return True
    if any(word in MONTHS for word in wanted) and any(map(str.isdigit, wanted)):
        return _is_coarser_date(missing, said)
    if any(word[0].isdigit() for word in missing):
        return False
    if len(found) == 1 and _has_other_first_name(found[0], wanted, said, new):
        return False
    return len(found) / len(wanted) >= _SHARE_NEEDED or new <= set(found)


def _has_other_first_name(word: str, wanted: list[str], said: list[str], new: set[str]) -> bool:
    """John Smith is not Mary Smith, nor John Brown; Smith alone may be either."""
    if word not in said:
        return True
    at = said.index(word)
    beside = said[max(0, at - 1) : at] if word == wanted[-1] else said[at + 1 : at + 2]
    return any(
        other in new and other[0] not in [w[0] for w in wanted if w != word] for other in beside
    )


def _is_coarser_date(missing: list[str], said: list[str]) -> bool:
    """The year is right, and the reply leaves out the day or month rather than giving another."""
    if any(word.isdigit() and len(word) > 2 for word in missing):
        return False
    months = [at for at, word in enumerate(said) if word in MONTHS]
    if any(word in MONTHS for word in missing):
        return not months
    beside = [word for at in months for word in said[max(0, at - 1) : at + 2]]
    return not any(word.isdigit() and len(word) <= 2 for word in beside)


def _are_alike(first: str, second: str) -> bool:
    """Two spellings, or two forms, of one word."""
    shorter = min(len(first), len(second))
    if shorter < 4 or not (first.isalpha() and second.isalpha()):
        return False
    if abs(len(first) - len(second)) > 3 or shorter > 30:
        return False
    if shorter >= 5 and first[: max(5, shorter - 1)] == second[: max(5, shorter - 1)]:
        return True
    return len(set(first) ^ set(second)) <= 3 and SequenceMatcher(None, first, second).ratio() > 0.8
