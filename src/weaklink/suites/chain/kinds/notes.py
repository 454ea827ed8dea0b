"""English and Spanish: read short notes."""

from weaklink.suites.chain.problems import CITIES, PEOPLE, Brief, Problem, paragraphs

_NOTICES = (
    (
        "{name}'s train to {city} leaves from platform $first. The ticket cost {other} euros and "
        "is for seat $second.\n\nWhat are the platform and the seat, in that order?",
        "El tren de {name} a {city} sale del andén $first. El billete costó {other} euros y es "
        "para el asiento $second.\n\n¿Cuáles son el andén y el asiento, en ese orden?",
    ),
    (
        "{name}'s hotel in {city} has {other} rooms. It is at number $first on the main street, "
        "and {name} is in room $second.\n\nWhat are the street number and the room, in that order?",
        "El hotel de {name} en {city} tiene {other} habitaciones. Está en el número $first de la "
        "calle Mayor, y {name} se aloja en la habitación $second.\n\n¿Cuáles son el número de la "
        "calle y la habitación, en ese orden?",
    ),
    (
        "{name} has ordered $first chairs and $second tables for the shop in {city}. They will "
        "arrive in {other} days.\n\nHow many chairs and how many tables were ordered?",
        "{name} ha pedido $first sillas y $second mesas para la tienda de {city}. Llegarán dentro "
        "de {other} días.\n\n¿Cuántas sillas y cuántas mesas ha pedido?",
    ),
)
_POSTINGS = ("{} works in {}.", "{} is based in {}.", "{} has a desk in our {} office.")


def notice(brief: Brief, first: int, second: int) -> Problem | None:
    draw = brief.draw
    other = draw.between(10, 60)
    text = brief.say_any(*_NOTICES).format(
        name=draw.pick(PEOPLE), city=draw.pick(CITIES), other=other
    )
    return None if other == first else Problem(text, {"type": "list", "value": [first, second]})


def staff(brief: Brief, *_: int) -> Problem:
    """English only: its answer is a city, which takes no numbers."""
    draw = brief.draw
    size = {"easy": 2, "medium": 6, "hard": 18}[brief.difficulty]
    people, cities = draw.sample(PEOPLE, size), draw.sample(CITIES, size)
    based = dict(zip(people, cities, strict=True))
    facts = [draw.pick(_POSTINGS).format(name, city) for name, city in based.items()]
    asked = draw.pick(people)
    changes, question = "", f"In which city does {asked} work?"
    if brief.hard:
        ring = draw.shuffled(people)
        mentors = dict(zip(ring, ring[1:] + ring[:1], strict=True))
        facts += [
            draw.pick((f"{mentor} mentors {name}.", f"{name} is mentored by {mentor}."))
            for name, mentor in mentors.items()
        ]
        moves = [_move(brief, based, mentors) for _ in range(24)]
        changes = f"Since then, in this order: {' '.join(moves)}"
        question = f"In which city does the mentor of {asked}'s mentor work now?"
        asked = mentors[mentors[asked]]
    rivals = [city for city in cities if city != based[asked]]
    return Problem(
        paragraphs(" ".join(draw.shuffled(facts)), changes, question),
        {"type": "word", "value": based[asked], "rivals": rivals},
    )


def _move(brief: Brief, based: dict[str, str], mentors: dict[str, str]) -> str:
    """Changes who works where, or only seems to, and says so."""
    draw = brief.draw
    one, other = draw.sample(list(based), 2)
    if draw.chance(0.2):
        return f"{one} asked to trade places with {other}, but was turned down."
    named = other
    if draw.chance(0.3):
        named = f"whoever was then in {based[other]}"
    elif draw.chance(0.5) and mentors[other] != one:
        named, other = f"{other}'s mentor", mentors[other]
    based[one], based[other] = based[other], based[one]
    return f"{one} traded places with {named}."
