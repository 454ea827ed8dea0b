"""Grades an answer that is a mathematical expression: as text, by value, then by algebra."""

import math
import re

from weaklink.grading.matching.arithmetic import evaluate
from weaklink.grading.replies import ReplyText, Verdict, has_second_thoughts, wavers

_LONGEST = 200  # characters of an answer that is worth comparing
_SAMPLE_POINTS = 12
_NOTATION = re.compile(r"\\[a-zA-Z]|[√π^]")
_FORMULA = re.compile(r"(?:[-+*/=<>()\[\]{}|,.\d ]|(?<![a-z])[a-z](?![a-z]))+")
_OPERATION = re.compile(r"[+*=<>].|\d[a-z]\b.*[-,]|,.*\d[a-z]|[a-z] ?[-/] ?\d|^[(\[].*,.*[)\]]$")
_DELIMITED = re.compile(r"\$+([^$]{1,200})\$|\\[(\[](.{1,200}?)\\[)\]]")
_DECORATION = re.compile(r"\\(?:left|right|displaystyle)(?![a-z])|\^\{?\\circ\}?|°|\$|\\[()\[\]]")
_PROSE = re.compile(  # not a function's name, nor a product such as the xy of 2xy
    r"(?<![\\a-zA-Z])(?!(?:sqrt|sin|cos|tan|log|ln|pi|(?<=\d)[a-z]{2})\b)[a-zA-Z]{2,}\b[ ,:]"
)
_ASSIGNMENT = re.compile(r"^[a-zA-Z](?:\([a-z]\))? ?(?:=|\\in\b) ?")
_TOWER = re.compile(r"\^[^+\-=,]{0,12}\^|\^\{?\(?\d{4}|\d{4}\)?!|!\)?!")


def is_expression(target: str) -> bool:
    return bool(
        _NOTATION.search(target) or (_FORMULA.fullmatch(target) and _OPERATION.search(target))
    )


def grade_expression(reply: ReplyText, target: str) -> Verdict | None:
    """None when no expression stands out as the reply's answer."""
    passage = reply.stated or reply.sentences[-1]
    wanted, given = _tidied(target), _tidied(_expression_in(passage))
    if "=" not in wanted:
        wanted, given = wanted, given.rpartition("=")[2].strip()
    elif "=" not in given:
        wanted = _ASSIGNMENT.sub("", wanted)
    if not given or len(given) > _LONGEST:
        return None
    firm = reply.stated_firmly if reply.stated else reply.whole and len(reply.sentences) == 1
    firm = firm and not (wavers(passage) or has_second_thoughts(passage))
    firm = firm and len(_DELIMITED.findall(passage)) <= 1
    right, sure = _compare(wanted, given)
    return Verdict(right, sure and firm, f"read {given}")


def _compare(wanted: str, given: str) -> tuple[bool, bool]:
    """Whether they are equal, and whether that is certain."""
    if wanted.replace(" ", "") == given.replace(" ", ""):
        return True, True
    wanted_value, given_value = evaluate(wanted), evaluate(given)
    if wanted_value is not None and given_value is not None:
        if math.isclose(wanted_value, given_value, rel_tol=1e-13):
            return True, True
        rounded = "." in wanted + given and math.isclose(wanted_value, given_value, rel_tol=0.011)
        return rounded, not rounded
    if _TOWER.search(given) or _PROSE.search(given + " "):
        return False, False
    if (equal := _equal_at_sample_points(wanted, given)) is not None:
        return equal, equal
    # Imported here: most runs never need the process that it manages.
    from weaklink.grading.matching.algebra import are_equivalent

    # Algebra proves equality; a failure to find it proves nothing.
    equal = bool(are_equivalent(wanted, given))
    return equal, equal


def _equal_at_sample_points(wanted: str, given: str) -> bool | None:
    """Settles plain algebra a hundred times faster than SymPy. None where it cannot."""
    for point in range(_SAMPLE_POINTS):
        ours, theirs = evaluate(wanted, point), evaluate(given, point)
        if ours is None or theirs is None:
            return None
        if not math.isclose(ours, theirs, rel_tol=1e-12):  # if nearly, rounding may be the cause
            return None if math.isclose(ours, theirs, rel_tol=1e-6, abs_tol=1e-6) else False
    return True


def _expression_in(passage: str) -> str:
    if delimited := _DELIMITED.findall(passage):
        return "".join(delimited[-1])
    # The last stretch of the passage that is not words.
    stretches = _PROSE.split(passage.rstrip(".") + " ")
    return next((part for part in reversed(stretches) if part.strip()), "")


def _tidied(expression: str) -> str:
    return _DECORATION.sub("", expression).replace("dfrac", "frac").strip().rstrip(".")
