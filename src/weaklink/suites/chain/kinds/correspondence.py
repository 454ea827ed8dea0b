"""English and Spanish: fill in a form from a thread of messages that keep changing it."""

from typing import NamedTuple

from weaklink.suites.chain.problems import CITIES, PEOPLE, Brief, Problem, numbered, paragraphs

_COUNTS = {
    2: ("two", "dos"),
    3: ("three", "tres"),
    4: ("four", "cuatro"),
    5: ("five", "cinco"),
    6: ("half a dozen", "seis"),
    7: ("seven", "siete"),
    12: ("a dozen", "doce"),
    15: ("fifteen", "quince"),
}
_FIELDS = {"city": "ciudad", "day": "día", "guests": "invitados", "budget": "presupuesto"}
# The field, the direction in which it changes (0: not at all), and the message.
_MESSAGES = (
    ("city", 1, "Change of plan: we are going to {}.", "Cambio de planes: nos vamos a {}."),
    ("city", 1, "In the end it will have to be {}.", "Al final tendrá que ser en {}."),
    ("city", 0, "I looked into {}, but ruled it out.", "Estuve mirando {}, pero lo descarté."),
    ("day", 1, "Let's put it off by {} days.", "Vamos a aplazarlo {} días."),
    ("day", -1, "We need to hold it {} days sooner.", "Hay que adelantarlo {} días."),
    (
        "day",
        0,
        "I nearly postponed it by {} days, but there was no need.",
        "Estuve a punto de retrasarlo {} días, pero no hizo falta.",
    ),
    ("guests", 1, "Count in {} more people.", "Se apuntan {} personas más."),
    ("guests", -1, "We have had {} people drop out.", "Se han dado de baja {} personas."),
    (
        "guests",
        0,
        "If the room were bigger, I would invite {} more people.",
        "Si la sala fuera más grande, invitaría a {} personas más.",
    ),
    ("budget", 1, "We can spend {} euros more.", "Podemos gastar {} euros más."),
    ("budget", -1, "Trim the budget by {} euros.", "Recorta {} euros del presupuesto."),
    (
        "budget",
        0,
        "I asked for {} euros more, to no avail.",
        "Pedí {} euros más, pero no hubo manera.",
    ),
)
_WITHDRAWAL = ("Forget what I said in message {}.", "Olvida lo que dije en el mensaje {}.")


class _Message(NamedTuple):
    sender: str
    text: str
    field: str | None = None  # what it would change
    change: int | str = 0


def booking(brief: Brief, first: int, second: int) -> Problem | None:
    draw = brief.draw
    people = draw.sample(PEOPLE, 3 if brief.hard else 2)
    organisers = people[:-1]
    city, day = draw.pick(CITIES), draw.between(10, 20)
    thread, withdrawn = _draw_thread(brief, people)
    counts = {"day": day, "guests": second, "budget": first}
    final_city = city
    changes = [
        (field, change)
        for position, (sender, _, field, change) in enumerate(thread)
        if field and sender in organisers and position not in withdrawn
    ]
    if len(changes) < 2:
        return None
    for field, change in changes:
        if isinstance(change, str):
            final_city = change
        else:
            counts[field] += change
        if min(counts.values()) < 1 or counts["day"] > 31:
            return None
    form = {brief.say(f, _FIELDS[f]): value for f, value in {"city": final_city, **counts}.items()}
    keys = brief.listed([f'"{key}"' for key in form])
    text = paragraphs(
        brief.say(
            f"A workshop is booked in {city} for May {day}, with $second guests and a budget of "
            f"$first euros. Only messages from {brief.listed(organisers)} can change the booking. "
            "These messages follow:",
            f"Hay un taller reservado en {city} para el {day} de mayo, con $second invitados y un "
            f"presupuesto de $first euros. Solo los mensajes de {brief.listed(organisers)} pueden "
            "cambiar la reserva. Después llegan estos mensajes:",
        ),
        numbered(f"{message.sender}: {message.text}" for message in thread),
        brief.say(
            f"Give the final booking as a JSON object with exactly the keys {keys}. All but the "
            "city are whole numbers.",
            f"Escribe la reserva definitiva como un objeto JSON que tenga solo las claves {keys}. "
            "Salvo la ciudad, los valores son números enteros.",
        ),
    )
    return Problem(text, {"type": "object", "value": form})


def _draw_thread(brief: Brief, people: list[str]) -> tuple[list[_Message], set[int]]:
    """The messages, and the positions of those that their senders take back."""
    draw = brief.draw
    thread: list[_Message] = []
    withdrawn: set[int] = set()
    for _ in range(draw.between(28, 40) if brief.hard else 6):
        sender = people[0] if draw.chance(0.3) else draw.pick(people)
        standing = [
            at
            for at, message in enumerate(thread)
            if message.sender == sender and message.field and at not in withdrawn
        ]
        if brief.hard and standing and draw.chance(0.2):
            position = draw.pick(standing)
            withdrawn.add(position)
            thread.append(_Message(sender, brief.say(*_WITHDRAWAL).format(position + 1)))
        else:
            thread.append(_draw_message(brief, sender))
    return thread, withdrawn


def _draw_message(brief: Brief, sender: str) -> _Message:
    field, direction, english, spanish = brief.draw.pick(_MESSAGES)
    change: int | str
    if field == "city":
        change = said = brief.draw.pick(CITIES)
    else:
        count = brief.draw.between(2, 5) if field == "day" else brief.draw.pick(list(_COUNTS))
        change, said = direction * count, brief.say(*_COUNTS[count])
    text = brief.say(english, spanish).format(said)
    return _Message(sender, text, field if direction else None, change)
