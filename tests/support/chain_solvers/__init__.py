"""Solves chain's items from what a model is shown, sharing no code with the generator.

A solver returns a number, a word, a list or a form; or, where code is asked for, a function.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from support.chain_solvers import coding, language, materials, reasoning


@dataclass(frozen=True)
class Shown:
    prompt: str
    document: str | None = None
    picture: dict | None = None
    call: Callable | None = None  # call(tool, argument) -> its result


_FROM_TEXT = {
    r"depots|almacenes": reasoning.depots,
    r"nightly batch|proceso nocturno": reasoning.batch,
    r"renovation|Una reforma": reasoning.renovation,
    r"A panel|Un comité": reasoning.interviews,
    r"and buys|y compra|walks for|camina": reasoning.total,
    r"euros each|euros cada una": reasoning.price,
    r"program print": coding.output,
    r"times `(items|hours)`": coding.linear,
    r"`score\(values\)`": coding.score,
    r"\(bookings\)": coding.tariff,
    r"A workshop|un taller": language.booking,
    r"expense claims|reembolsa": language.expenses,
    r"packing list|lista de material": language.packing,
    r"In which city": language.staff,
    r"platform|andén|street number|calle Mayor|has ordered|ha pedido": language.notice,
}
_FROM_MATERIALS = {
    r"The chart|El gráfico": materials.chart,
    r"The table|La tabla": materials.table,
    r"The map|El mapa": materials.road_map,
    r"tools. How many units": materials.orders,
    r"phone extension|purchase request": materials.extension,
    r"How many grams": materials.weight,
    r"minutes above": materials.headcount,
    r"log above": materials.shipped,
    r"code base above": materials.setting,
}


def halves(prompt):
    """A cross item's two problems, or None."""
    found = re.fullmatch(r"Parte? 1\. (.*)\n\n(?:Call|Llama).*?\n\nParte? 2\. (.*)", prompt, re.S)
    return found and found.groups()


def solve(shown):
    if both := halves(shown.prompt):
        return solve_second(both[1], solve_one(both[0], shown))
    return solve_one(shown.prompt, shown)


def solve_second(text, n):
    return solve_one(re.sub(r"\bN\b", str(n), text), None)


def solve_one(text, shown):
    for pattern, solver in _FROM_MATERIALS.items():
        if re.search(pattern, text[:300]):
            return solver(text, shown)
    return _solve_text(text)


@cache
def _solve_text(text):
    opening = text[:200] + text[-150:]
    return next(solver for words, solver in _FROM_TEXT.items() if re.search(words, opening))(text)
