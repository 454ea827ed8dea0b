"""Reasoning: follow stock through a day of movements."""

from typing import NamedTuple

from weaklink.suites.chain.problems import CITIES, PEOPLE, Brief, Problem, number, numbered

_MOVES = {
    "receive": ("{a} receives {k} boxes.", "{a} recibe {k} cajas."),
    "sell": ("{a} sells {k} boxes.", "{a} vende {k} cajas."),
    "send": ("{a} sends {k} boxes to {b}.", "{a} envía {k} cajas a {b}."),
    "match": (
        "{a} buys from a supplier as many boxes as {b} holds at that moment.",
        "{a} compra a un proveedor tantas cajas como tiene {b} en ese momento.",
    ),
    "halve": (
        "{a} sends half of its boxes, rounded down, to {b}.",
        "{a} envía a {b} la mitad de sus cajas, redondeando hacia abajo.",
    ),
    "balance": (
        "If {a} holds more boxes than {b}, it sends {k} there; otherwise it sells {k}.",
        "Si {a} tiene más cajas que {b}, le envía {k}; si no, vende {k}.",
    ),
}
_MEDIUM_MOVES = ("receive", "sell", "send", "match")
_GOODS = (("apples", "manzanas"), ("books", "libros"), ("pens", "lápices"), ("eggs", "huevos"))
_NEAREST_FIRST = [sign * step for step in range(1, 100) for sign in (1, -1)]


class _Move(NamedTuple):
    name: str
    a: int
    b: int
    k: int


def stock(brief: Brief, first: int, second: int) -> Problem | None:
    if brief.easy:
        return _purchase(brief, first + second)
    draw = brief.draw
    depots = draw.sample(CITIES, 5 if brief.hard else 3)
    others = [draw.between(20, 90) for _ in depots[2:]]
    moves = _draw_moves(brief, [first, second, *others])

    def ending(first: int, second: int) -> int:
        held = [first, second, *others]
        for move in moves:
            _apply(move, held)
        return held[-1]

    answer = ending(first, second)
    if not 12 <= answer <= 999 or answer in (first, second):
        return None
    # Halving and comparing can swallow a wrong number, which would then go unpunished.
    if any(
        answer in (ending(first + d, second), ending(first, second + d)) for d in _NEAREST_FIRST
    ):
        return None
    return Problem(_word(brief, depots, others, moves), number(answer))


def _purchase(brief: Brief, total: int) -> Problem:
    name, goods = brief.draw.pick(PEOPLE), brief.say_any(*_GOODS)
    text = brief.say(
        f"{name} has $first {goods} and buys $second more. How many {goods} does {name} have now?",
        f"{name} tiene $first {goods} y compra $second más. ¿Qué cantidad tiene ahora?",
    )
    return Problem(text, number(total))


def _draw_moves(brief: Brief, held: list[int]) -> list[_Move]:
    names, count = (tuple(_MOVES), brief.draw.between(22, 30)) if brief.hard else (_MEDIUM_MOVES, 6)
    moves: list[_Move] = []
    while len(moves) < count:
        a, b = brief.draw.sample(range(len(held)), 2)
        move = _Move(brief.draw.pick(names), a, b, brief.draw.between(2, 25))
        if held[a] >= move.k or (max(held) < 2 and move.name == "receive"):  # sold out everywhere
            _apply(move, held)
            moves.append(move)
    return moves


def _apply(move: _Move, held: list[int]) -> None:
    name, a, b, k = move
    if name == "balance":
        name = "send" if held[a] > held[b] else "sell"
    if name in ("receive", "match"):
        held[a] += k if name == "receive" else held[b]
        return
    leaving = held[a] // 2 if name == "halve" else k
    held[a] -= leaving
    if name != "sell":
        held[b] += leaving


def _word(brief: Brief, depots: list[str], others: list[int], moves: list[_Move]) -> str:
    amounts = zip(depots, ["$first", "$second", *others], strict=True)
    opening = brief.listed(
        [f"{n} {brief.say('in', 'en')} {depot}" for depot, n in brief.draw.shuffled(list(amounts))]
    )
    steps = numbered(
        brief.say(*_MOVES[name]).format(a=depots[a], b=depots[b], k=k) for name, a, b, k in moves
    )
    return brief.say(
        f"A firm's depots start the day with these numbers of boxes: {opening}. Then, in order:"
        f"\n\n{steps}\n\nHow many boxes does {depots[-1]} hold at the end?",
        f"Los almacenes de una empresa empiezan el día con estas cajas: {opening}. Después, por "
        f"este orden:\n\n{steps}\n\n¿Cuántas cajas tiene {depots[-1]} al final?",
    )
