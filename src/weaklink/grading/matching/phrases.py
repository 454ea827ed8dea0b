"""Grades an answer against names and phrases."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from weaklink.grading.matching.resemblance import LooseReply
from weaklink.grading.matching.words import FILLERS, content, words
from weaklink.grading.replies import ReplyText, Verdict, has_second_thoughts, wavers

_QUALIFIER = re.compile(r' ?\([^()]*\)| ?"[^"]*"(?= \w)')
_ARTICLES = ("the", "a", "an")
_DENIED = re.compile(r" (?:not|isnt|wasnt|never|neither|nor)(?: the| an?| in)?$")
_PIECE = re.compile(r"\w+(?:['.]\w+)*|\S")
_JOINS = frozenset([",", ";", "/", "&", "and", "-", "|"])
_OPENERS = frozenset(["According", "Based", "Currently", "So", "Therefore", "Thus", "There", "I"])
_SIDE_REMARKS = frozenset(["than", "near", "like", "such", "including", "while", "whereas"])
_PASSED_OVER = _JOINS.union(_ARTICLES, "\"'(")


def grade_phrase(reply: ReplyText, targets: Sequence[str], question: str) -> Verdict:
    """Never surely wrong: a reply can always be right in other words."""
    aliases = _aliases(targets)
    answer = reply.stated or reply.text
    said = words(answer)
    if alias := aliases.get(_bare(said)):
        firm = reply.stated_firmly if reply.stated else reply.whole
        return Verdict(True, firm and ("?" in alias or "?" not in answer), f"is {alias!r}")
    question_words = words(question)
    asked = set(question_words)
    spaced = f" {' '.join(said)} "
    held = [phrase for phrase in aliases if f" {phrase} " in spaced]
    if fresh := [phrase for phrase in held if not asked.issuperset(content(phrase.split()))]:
        phrase = max(fresh, key=len)
        if all(_is_denied(phrase, spaced) for phrase in fresh):
            return Verdict(False, False, f"denies {aliases[phrase]!r}")
        sure = _is_asserted(reply, phrase, question, asked)
        return Verdict(True, sure, f"holds {aliases[phrase]!r}")
    if held and _is_picked(held[0], said, question_words):
        return Verdict(True, False, f"holds {aliases[held[0]]!r}, but so does the question")
    if alias := LooseReply(answer, asked, _unqualified(aliases)).resembled():
        return Verdict(True, False, f"resembles {alias!r}")
    return Verdict(False, False, "holds no accepted answer")


def _aliases(targets: Sequence[str]) -> dict[str, str]:
    """Each target by its words, with and without a qualifier such as `(planet)`."""
    aliases = {}
    for target in targets:
        qualified = "(" in target or '"' in target
        for form in (target, _QUALIFIER.sub("", target)) if qualified else (target,):
            if phrase := _bare(words(form)):
                aliases[phrase] = target
    return aliases


def _unqualified(aliases: dict[str, str]) -> dict[str, str]:
    """Of each target's forms, the shorter: `song` is no part of the answer `Oasis (song)`."""
    last_forms = {target: phrase for phrase, target in aliases.items()}
    return {phrase: target for target, phrase in last_forms.items()}


def _bare(some_words: list[str]) -> str:
    """As one string, with no leading article."""
    if len(some_words) > 1 and some_words[0] in _ARTICLES:
        some_words = some_words[1:]
    return " ".join(some_words)


def _is_denied(phrase: str, spaced: str) -> bool:
    return all(_DENIED.search(before[-20:]) for before in spaced.split(f" {phrase} ")[:-1])


def _is_asserted(reply: ReplyText, phrase: str, question: str, asked: set[str]) -> bool:
    """Whether the reply plainly gives `phrase`, and nothing else, as its answer."""
    sentence = reply.stated or reply.sentences[0]
    said = words(sentence)
    if f" {phrase} " not in f" {' '.join(said)} " or FILLERS.issuperset(phrase.split()):
        return False
    if wavers(sentence, question) or has_second_thoughts(sentence) or "\n" in sentence:
        return False
    if reply.stated is not None:
        return reply.stated_firmly and _stands_alone(sentence, phrase, asked)
    if not reply.whole or has_second_thoughts(reply.text) or "\n- " in reply.text:
        return False
    others = set(said) - set(phrase.split()) - FILLERS
    # A sentence is the answer only if it takes up the question, or says little else.
    takes_up = len(others & asked) >= (2 if len(asked - FILLERS) > 1 else 1)
    if len(reply.sentences) > 1 and not takes_up and (others or _has_rivals(reply)):
        return False
    is_bare_list = len(others - asked) > 1 and FILLERS.isdisjoint(said)
    return not is_bare_list and _stands_alone(sentence, phrase, asked)


def _has_rivals(reply: ReplyText) -> bool:
    """As in "Paris. Lyon. Nice.", where each sentence is a guess."""
    return len(reply.sentences[1].split()) <= 3


def _stands_alone(sentence: str, phrase: str, asked: set[str]) -> bool:
    """Not York in New York, and not one of a list: no other new name is next to it."""
    pieces = _PIECE.findall(sentence)
    own = set(content(phrase.split()))
    known = own | asked | FILLERS
    places = [at for at, piece in enumerate(pieces) if not own.isdisjoint(words(piece))]
    if not places or _follows_an_answer(pieces[: places[0]], known) or ";" in pieces:
        return False
    if _names_another(pieces[places[-1] + 1 :], known):
        return False
    for at in places:
        for side in (reversed(pieces[:at]), pieces[at + 1 :]):
            neighbour, joined = _nearest(side)
            if known.issuperset(words(neighbour)):
                continue
            if not neighbour[0].islower() or (joined and not pieces[at][0].isupper()):
                return False
    return True


def _follows_an_answer(before: list[str], known: set[str]) -> bool:
    """As Paris does in "Lyon, which is south of Paris"."""
    new = [piece for piece in before if not known.issuperset(words(piece))]
    names = (piece for piece in new if piece[0].isupper() and piece not in _OPENERS)
    return any(names) or not _SIDE_REMARKS.isdisjoint(new) or ", which" in " ".join(before)


def _names_another(after: list[str], known: set[str]) -> bool:
    """As in "..., and Lyon is the capital" or "..., now it is Lyon"."""
    pairs = [*pairwise(after), *pairwise(reversed(after))]
    beside_verb = (piece for verb, piece in pairs if verb in ("is", "was", "are", "were"))
    return any(piece[0].isupper() and not known.issuperset(words(piece)) for piece in beside_verb)


def _nearest(pieces: Iterable[str]) -> tuple[str, bool]:
    """The first piece that is not a link, and whether it is joined on as in a list."""
    joined = False
    for piece in pieces:
        if piece.lower() not in _PASSED_OVER:
            return piece, joined
        joined = joined or piece in _JOINS
    return "", joined


def _is_picked(phrase: str, said: list[str], question: list[str]) -> bool:
    """For a target that the question names too: is it the reply's answer, or just its subject?"""
    own = content(phrase.split())
    if "or" in question:  # of two alternatives, a reply names its own first
        at = len(question) - question[::-1].index("or")
        before, after = content(question[: at - 1])[-1:], content(question[at:])[:1]
        if not {*before, *after}.isdisjoint(own):
            rivals = {*before, *after}.difference(own, content(question[: at - 1])[:-3])
            return rivals.isdisjoint(said[: said.index(own[0])])
    if len(own) > 1 and f" {phrase} " not in f" {' '.join(question)} ":
        return True  # the question's words in a new order, as when it asks to sort them
    new = set(said) - set(question) - FILLERS
    echoes = len(set(said) & set(question) - FILLERS - set(own)) > 1
    return said.count(own[0]) > question.count(own[0]) or (len(new) <= 2 and not echoes)
