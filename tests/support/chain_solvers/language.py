import re

from support.chain_solvers.reading import find, has, named, numbers, points, steps

_COUNTS = {
    "half a dozen|seis": 6,
    "a dozen|doce": 12,
    "two|dos": 2,
    "three|tres": 3,
    "four|cuatro": 4,
    "five|cinco": 5,
    "seven|siete": 7,
    "fifteen|quince": 15,
}
_CHANGES = {
    "put it off|aplazarlo": (1, 1),
    "sooner|adelantarlo": (1, -1),
    "Count in|Se apuntan": (2, 1),
    "drop out|de baja": (2, -1),
    "can spend|Podemos gastar": (3, 1),
    "Trim|Recorta": (3, -1),
}
_PLACES = ("second|segundo", "third|tercer", "fourth|cuarto", "fifth|quinto")


def notice(text):
    if has("platform|andén", text):
        patterns = r"platform (\d+)|andén (\d+)", r"seat (\d+)|asiento (\d+)"
    elif has("street|calle", text):
        patterns = r"number (\d+)|número (\d+)", r"room (\d+)|habitación (\d+)"
    else:
        patterns = r"(\d+) (?:chairs|sillas)", r"(\d+) (?:tables|mesas)"
    return [find(pattern, text) for pattern in patterns]


def staff(text):
    based = dict(re.findall(r"(\w+) (?:works in|is based in|has a desk in our) (\w+)", text))
    mentor = dict(re.findall(r"(\w+) is mentored by (\w+)", text))
    mentor |= {junior: senior for senior, junior in re.findall(r"(\w+) mentors (\w+)", text)}
    for one, other in re.findall(r"(\w+) traded places with (.*?)\.", text):
        if other.startswith("whoever"):
            (other,) = (name for name, city in based.items() if other.endswith(city))
        elif other.endswith("'s mentor"):
            other = mentor[other.removesuffix("'s mentor")]
        based[one], based[other] = based[other], based[one]
    if mentor:
        return based[mentor[mentor[find(r"mentor of (\w+)'s", text)]]]
    return based[find(r"does (\w+) work", text)]


def booking(text):
    opening = text.split("\n")[0]
    form = [find(r"booked in (\w+)|reservado en (\w+)", opening), *numbers(opening)]
    organisers = find(r"messages from (.*) can|mensajes de (.*) pueden", opening).split()
    forgotten = [numbers(message)[0] for message in steps(text) if has("Forget|Olvida", message)]
    for position, message in enumerate(steps(text), start=1):
        if message.split(":")[0] not in organisers or position in forgotten:
            continue
        if has("Change of plan|In the end|Cambio de planes|Al final", message):
            form[0] = find(r"(\w+)\.$", message)
        for pattern, (field, sign) in _CHANGES.items():
            if has(pattern, message):
                count = next(n for words, n in _COUNTS.items() if has(rf"\b({words})\b", message))
                form[field] += sign * count
    return dict(zip(re.findall(r'"(\w+)"', text), form, strict=True))


def expenses(text):
    no_receipt_under, meal_cap = numbers(text.split("\n")[0]) or (0, 10**9)
    refused = "turned down|yet to|withdrawn|would have|rechazó|por aprobar|marcha atrás|habría"
    total = 0
    for claim in points(text):
        (euros,) = numbers(claim)
        unproven = has("never|still waiting|nunca|a la espera", claim)
        if has(refused, claim) or (unproven and euros >= no_receipt_under):
            continue
        meal = has("lunch|dinner|breakfast|almuerzo|cena|desayuno", claim)
        total += min(euros, meal_cap) if meal else euros
    return total


def packing(text):
    counts = {noun: int(n) for n, noun in re.findall(r"(\d+) (\w+)", text.split("\n")[0])}
    order = list(counts)
    for step in steps(text):
        one, other = [*named(counts, step), None, None][:2]
        rest = [noun for noun in order if noun != one]
        if has("the top|al principio", step):
            order = [one, *rest]
        elif has("right after|detrás", step):
            order = [*rest[: rest.index(other) + 1], one, *rest[rest.index(other) + 1 :]]
        elif has("Swap|Intercambia", step):
            order = [{one: other, other: one}.get(noun, noun) for noun in order]
        elif has("Add|Suma", step):
            counts[one] += numbers(step)[0]
        elif has("Strike|Tacha", step):
            assert order[0] != one
            order.remove(order[order.index(one) - 1])
        elif has("Reverse|Invierte", step):
            order = order[::-1]
        elif has("Double|Duplica", step):
            counts[one] += counts[one] if order.index(one) > order.index(other) else 0
        else:
            (at,) = (at for at, words in enumerate(_PLACES, start=1) if has(words, step))
            order = order[:at] + order[at + 1 :] + [order[at]]
    return [f"{counts[noun]} {noun}" for noun in order]
