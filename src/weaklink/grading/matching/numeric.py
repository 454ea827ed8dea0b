"""Grades an answer whose target is a number."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction

from weaklink.grading.matching.arithmetic import evaluate
from weaklink.grading.matching.quantities import (
    Quantity,
    are_close,
    are_equal,
    as_quantity,
    quantities,
    without_quantities,
)
from weaklink.grading.matching.words import MONTHS
from weaklink.grading.replies import ReplyText, Verdict, denies, has_second_thoughts, wavers

_ASIDE = re.compile(r"(?<=[\w%]) \([^()]{0,200}\)")
_DAY_OF_MONTH = re.compile(
    r"\b\d\d?(?:st|nd|rd|th)? (?=(?:{0})\b)|\b(?:{0}) \d\d?(?:st|nd|rd|th)?\b".format(
        "|".join(month.title() for month in MONTHS)
    )
)
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d(?![\d.,])")
_CONCLUDES = re.compile(r"(?i)\W*(?:so|therefore|thus|hence|in total|in conclusion|this means)\b")
_YIELDS = re.compile(r"\b(?:leaves|leaving|gives|get|makes|equals) \$?\d")
_OPERATOR = re.compile(r"[+*^√]|sqrt")
_PRONOUN_ONE = re.compile(r"(?i)\b(?:no one|one of|one can|(?:a|the|this|that)(?: \w+)? one)\b")
_BOUND = re.compile(
    r"(?i)\b(?:(?:more|less|fewer|greater|higher|lower) than|over|under|above|below|at least"
    r"|at most|up to|before|after|between) \$?\d|[<>≤≥]"
)
_ROUGHLY = re.compile(r"(?i)\b(?:about|around|approximately|roughly|nearly|almost)\b|[~≈]")
# Signs that the digits are only a part of the value.
_EXPRESSION = re.compile(r"[√π^]|\\(?!approx|[()\[\]])|\b(?:sqrt|pi|half|dozen|squared)\b")
_WORD_OR_SYMBOL_AFTER = re.compile(r"\d[a-z]$")


def grade_number(reply: ReplyText, targets: Sequence[Quantity], question: str) -> Verdict | None:
    """None when the reply has no number."""
    passage, firm = _answer_passage(reply)
    if (value := _value_of_sum(passage)) is not None:  # whether that will do is a judge's call
        right = any(math.isclose(value, target.value) for target in targets)
        return Verdict(right, False, f"read {passage}")
    given = _answers_in(passage, question, targets)
    if not given:
        passage, firm = reply.text, False
        given = _answers_in(passage, question, targets)
    if not given:
        return None

    def is_target(quantity: Quantity) -> bool:
        return any(are_equal(quantity, target) for target in targets)

    def is_near(quantity: Quantity) -> bool:
        return any(are_close(quantity, target) for target in targets)

    alone = all(are_equal(quantity, given[0]) for quantity in given)
    result = _result(passage)
    qualified = _BOUND.search(result) or _PRONOUN_ONE.search(result) or _is_expression(result)
    doubtful = qualified or wavers(passage, question)
    plain = firm and not (doubtful or _echoes(reply, given[0], question))
    why = f"read {', '.join(quantity.written.strip() for quantity in given[:3])}"
    if any(map(is_near, given)):
        matching = next(filter(is_near, given))
        exact = is_target(matching) and not _has_suffix(matching)
        return Verdict(not _is_denied(passage, matching), plain and alone and exact, why)
    if reply.stated is None and any(map(is_near, quantities(reply.text))):
        # With no working to end, a reply gives its answer first and its details after.
        return Verdict(not _is_worked(reply) and not denies(passage), False, why)
    convertible = any(_may_convert(given[0], target) for target in targets)
    return Verdict(False, plain and alone and not (convertible or _ROUGHLY.search(passage)), why)


def _answer_passage(reply: ReplyText) -> tuple[str, bool]:
    """The part that holds the answer, and whether the rest of the reply leaves it standing."""
    if reply.stated is not None:
        return reply.stated, reply.stated_firmly
    first, last = reply.sentences[0], reply.sentences[-1]
    if len(reply.sentences) == 1:
        return first, reply.whole and not has_second_thoughts(first)
    if _is_worked(reply):
        concludes = _CONCLUDES.match(last) or (len(reply.sentences) == 2 and first.endswith(":"))
        return last, bool(concludes) and not has_second_thoughts(last)
    rest = " ".join(reply.sentences[1:])
    return first, reply.whole and not has_second_thoughts(reply.text) and not quantities(rest)


def _value_of_sum(passage: str) -> float | None:
    """The value of arithmetic that was left undone, such as `2^10`."""
    if _OPERATOR.search(passage) and as_quantity(passage) is None:
        return evaluate(passage.strip("$. "))
    return None


def _is_worked(reply: ReplyText) -> bool:
    last = reply.sentences[-1]
    return "=" in reply.text or bool(_CONCLUDES.match(last) or _YIELDS.search(last))


def _result(passage: str) -> str:
    """Without asides, and without the working before the last equals sign."""
    return _DAY_OF_MONTH.sub(" ", _ASIDE.sub("", passage)).rpartition("=")[2]


def _answers_in(passage: str, question: str, targets: Sequence[Quantity]) -> list[Quantity]:
    """The passage's numbers. Where there are others, not the question's, nor a passing year."""
    found = quantities(_result(passage))
    if len(found) > 1:
        asked = {quantity.value for quantity in quantities(question)}
        found = [quantity for quantity in found if quantity.value not in asked] or found
    if len(found) > 1 and all(abs(target.value) < 1000 for target in targets):
        found = [quantity for quantity in found if not _YEAR.match(quantity.written)] or found
    return found


def _is_expression(result: str) -> bool:
    return bool(_EXPRESSION.search(without_quantities(result)))


def _echoes(reply: ReplyText, given: Quantity, question: str) -> bool:
    """Whether a sentence of prose may only be repeating a number from the question."""
    if reply.stated is not None or "=" in reply.text or len(reply.text.split()) <= 2:
        return False
    return any(quantity.value == given.value for quantity in quantities(question))


def _is_denied(passage: str, quantity: Quantity) -> bool:
    before, found, _ = passage.lower().partition(quantity.written)
    return bool(found) and before.endswith(("not ", "n't ", "not be ", "not in "))


def _has_suffix(quantity: Quantity) -> bool:
    """As in 2x or 5k."""
    return quantity.unit is None and bool(_WORD_OR_SYMBOL_AFTER.search(quantity.written))


def _may_convert(given: Quantity, target: Quantity) -> bool:
    """Whether a judge might find them the same in units that only one of them names."""
    if given.noun.startswith("centur") or re.match(r"0\d", given.written):
        return True  # a period or a code, more than a number
    if given.unit and target.unit:
        return given.unit != target.unit and given.value != target.value
    ratio = abs(given.value / target.value) if target.value else Fraction(0)
    scaled = any(ratio * scale == 1 or ratio == scale for scale in (60, 100, 10**3, 10**6, 10**9))
    rounded = target.step < 1 and abs(ratio - 1) < 0.001
    return scaled or rounded or _has_suffix(given)
