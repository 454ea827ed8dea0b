"""English and Spanish: edit a list exactly as told."""

from weaklink.suites.chain.problems import Brief, Problem, numbered, paragraphs

_THINGS = (
    *(("the chairs", "las sillas"), ("the tables", "las mesas"), ("the lamps", "las lámparas")),
    *(("the plates", "los platos"), ("the glasses", "los vasos"), ("the forks", "los tenedores")),
    *(("the spoons", "las cucharas"), ("the candles", "las velas"), ("the towels", "las toallas")),
    *(("the trays", "las bandejas"), ("the jugs", "las jarras"), ("the cushions", "los cojines")),
    *(("the blankets", "las mantas"), ("the posters", "los carteles"), ("the cups", "las tazas")),
    *(("the balloons", "los globos"), ("the napkins", "las servilletas")),
)
_ORDINALS = (("second", "segundo"), ("third", "tercer"), ("fourth", "cuarto"), ("fifth", "quinto"))
_EDITS = {
    "top": ("Move {a} to the top.", "Pon {a} al principio."),
    "after": ("Put {a} right after {b}.", "Coloca {a} justo detrás de {b}."),
    "swap": ("Swap {a} and {b}.", "Intercambia {a} y {b}."),
    "more": ("Add {k} to the number for {a}.", "Suma {k} a la cantidad de {noun}."),
    "strike": ("Strike out the entry just before {a}.", "Tacha lo que va justo delante de {a}."),
    "reverse": ("Reverse the whole list.", "Invierte el orden de toda la lista."),
    "last": (
        "Send the {ordinal} entry to the end.",
        "Manda al final lo que esté en {ordinal} lugar.",
    ),
    "unless": (
        "Double the number for {a}, unless they come before {b}.",
        "Duplica la cantidad de {noun}, a no ser que vayan antes que {b}.",
    ),
}
_MEDIUM_EDITS = ("top", "after", "swap", "more", "strike")


def packing_list(brief: Brief, first: int, second: int) -> Problem:
    draw = brief.draw
    things = [brief.say(*thing) for thing in draw.sample(_THINGS, 13 if brief.hard else 5)]
    counts = {thing: draw.between(2, 99) for thing in things}
    kept = things[:2]  # their numbers must reach the answer
    order = draw.shuffled(things)
    shown = {**counts, kept[0]: "$first", kept[1]: "$second"}
    opening = ", ".join(f"{shown[thing]} {_noun(thing)}" for thing in order)
    counts |= {kept[0]: first, kept[1]: second}
    edits: list[str] = []
    while len(edits) < (20 if brief.hard else 3):
        if edit := _edit(brief, order, counts, kept):
            edits.append(edit)
    text = paragraphs(
        brief.say(f"A packing list reads: {opening}.", f"Una lista de material dice: {opening}."),
        brief.say("Edit it as follows, in order:", "Haz estos cambios, por orden:"),
        numbered(edits),
        brief.say(
            "Write the final list on one line, in the same form, with commas between the entries.",
            "Escribe la lista final en una sola línea, con el mismo formato y separada por comas.",
        ),
    )
    final = [f"{counts[thing]} {_noun(thing)}" for thing in order]
    return Problem(text, {"type": "list", "value": final})


def _noun(thing: str) -> str:
    return thing.split()[1]


def _edit(brief: Brief, order: list[str], counts: dict[str, int], kept: list[str]) -> str | None:
    """Makes one edit and words it, unless the drawn edit does not fit the list."""
    draw = brief.draw
    name = draw.pick(tuple(_EDITS) if brief.hard else _MEDIUM_EDITS)
    i, j = draw.sample(range(len(order)), 2)
    a, b, k, place = order[i], order[j], draw.between(2, 9), draw.between(1, 4)
    if name == "top" and i > 0:
        order.insert(0, order.pop(i))
    elif name == "after" and i != j + 1:
        order.remove(a)
        order.insert(order.index(b) + 1, a)
    elif name == "swap":
        order[i], order[j] = b, a
    elif name == "more":
        counts[a] += k
    elif name == "strike" and i > 0 and order[i - 1] not in kept and len(order) > 3:
        del order[i - 1]
    elif name == "reverse":
        order.reverse()
    elif name == "last" and place < len(order) - 1:
        order.append(order.pop(place))
    elif name == "unless":
        counts[a] *= 1 if i < j else 2
    else:
        return None
    ordinal = brief.say(*_ORDINALS[place - 1])
    return brief.say(*_EDITS[name]).format(a=a, b=b, k=k, noun=_noun(a), ordinal=ordinal)
