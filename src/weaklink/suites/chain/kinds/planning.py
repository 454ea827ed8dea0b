"""Reasoning: how long a plan takes, and the cheapest way to staff one."""

from weaklink.suites.chain.problems import (
    LETTERS,
    PEOPLE,
    Brief,
    Problem,
    bullets,
    number,
    paragraphs,
)

_ERRANDS = (
    ("the station", "la estación"),
    ("the office", "la oficina"),
    ("the library", "la biblioteca"),
    ("the beach", "la playa"),
)
_TRADES = (
    ("plumbing", "fontanería"),
    ("wiring", "electricidad"),
    ("painting", "pintura"),
    ("tiling", "alicatado"),
    ("roofing", "tejado"),
    ("carpentry", "carpintería"),
    ("glazing", "cristalería"),
    ("heating", "calefacción"),
)
_PURCHASES = (("tickets", "entradas"), ("plants", "plantas"), ("cups", "tazas"), ("caps", "gorras"))


def schedule(brief: Brief, first: int, second: int) -> Problem:
    if brief.easy:
        return _journey(brief, first + second)
    draw = brief.draw
    jobs = draw.sample(LETTERS, draw.between(16, 20) if brief.hard else 6)
    minutes = {job: draw.between(3, 30) for job in jobs}
    needs = {
        job: sorted(draw.sample(jobs[:at], draw.between(0, min(at, 2))))
        for at, job in enumerate(jobs)
    }
    text = paragraphs(
        brief.say(
            "A nightly batch starts with a backup that takes $first minutes. Then these jobs run:",
            "Un proceso nocturno empieza con una copia de seguridad que dura $first minutos. "
            "Después se ejecutan estas tareas:",
        ),
        bullets(_word_job(brief, job, minutes[job], needs[job]) for job in sorted(jobs)),
        _word_machines(brief),
        brief.say(
            "When all the jobs have finished, a report takes $second minutes. How many minutes "
            "pass from the start of the backup to the end of the report?",
            "Cuando acaban todas las tareas, se genera un informe que tarda $second minutos. "
            "¿Cuántos minutos pasan desde que empieza la copia hasta que termina el informe?",
        ),
    )
    machines = 3 if brief.hard else len(jobs)
    return Problem(text, number(first + _finish(minutes, needs, machines) + second))


def _journey(brief: Brief, total: int) -> Problem:
    name, place = brief.draw.pick(PEOPLE), brief.say_any(*_ERRANDS)
    text = brief.say(
        f"To reach {place}, {name} walks for $first minutes and then rides a bus for $second "
        "minutes. How many minutes does the trip take?",
        f"Para llegar a {place}, {name} camina $first minutos y luego va $second minutos en "
        "autobús. ¿Cuántos minutos dura el trayecto?",
    )
    return Problem(text, number(total))


def _word_job(brief: Brief, job: str, minutes: int, needs: list[str]) -> str:
    length = brief.say(f"{job} takes {minutes} minutes", f"{job} dura {minutes} minutos")
    if not needs:
        return f"{length}."
    return f"{length} {brief.say('and must wait for', 'y debe esperar a')} {brief.listed(needs)}."


def _word_machines(brief: Brief) -> str:
    if not brief.hard:
        return brief.say(
            "Any number of jobs can run at once, and each starts as soon as it can.",
            "Las tareas pueden ejecutarse a la vez, y cada una empieza en cuanto puede.",
        )
    return brief.say(
        "At most 3 jobs run at once, and none is interrupted. Whenever there is room, the ready "
        "job that is first in the alphabet starts at once. Jobs that end at the same minute all "
        "end before another starts.",
        "Se ejecutan como máximo 3 tareas a la vez, sin interrupciones. En cuanto hay hueco, "
        "empieza la primera por orden alfabético de las que ya pueden hacerlo. Si varias acaban en "
        "el mismo minuto, terminan todas antes de que empiece otra.",
    )


def _finish(minutes: dict[str, int], needs: dict[str, list[str]], machines: int) -> int:
    now = 0
    ends: dict[str, int] = {}
    while len(ends) < len(minutes):
        done = {job for job, end in ends.items() if end <= now}
        ready = [job for job in sorted(minutes) if job not in ends and done.issuperset(needs[job])]
        for job in ready[: machines - (len(ends) - len(done))]:
            ends[job] = now + minutes[job]
        now = min(end for end in ends.values() if end > now)
    return max(ends.values())


def cheapest(brief: Brief, first: int, second: int) -> Problem | None:
    if brief.easy:
        return _purchase(brief, first * second)
    draw = brief.draw
    size = draw.between(7, 8) if brief.hard else 3
    people = draw.sample(PEOPLE, size)
    trades = [brief.say(*trade) for trade in draw.sample(_TRADES, size)]
    # Some jobs are cheap for everyone, so that the contractors compete for them.
    usual = [draw.between(10, 40) for _ in trades]
    quotes = [[price + draw.between(0, 30) for price in usual] for _ in people]
    least = _least_total(quotes)
    if least == sum(map(min, zip(*quotes, strict=True))):
        return None  # giving each job to its lowest bidder would do
    text = paragraphs(
        brief.say(
            f"A renovation has {size} jobs, and each contractor must get exactly one. Their "
            "quotes, in euros:",
            f"Una reforma consta de {size} trabajos, y a cada contratista hay que darle "
            "exactamente uno. Estos son sus precios, en euros:",
        ),
        bullets(
            f"{name}: {', '.join(map('{} {}'.format, trades, prices))}"
            for name, prices in zip(people, quotes, strict=True)
        ),
        brief.say(
            "Each contractor also charges $first euros for travel, and the permit costs $second "
            "euros. What is the lowest possible total cost, in euros?",
            "Además, cada contratista cobra $first euros por el desplazamiento, y la licencia "
            "cuesta $second euros. ¿Cuál es el menor coste total posible, en euros?",
        ),
    )
    return Problem(text, number(least + size * first + second))


def _purchase(brief: Brief, total: int) -> Problem:
    name, goods = brief.draw.pick(PEOPLE), brief.say_any(*_PURCHASES)
    text = brief.say(
        f"{name} buys $first {goods} at $second euros each. How many euros does {name} pay?",
        f"{name} compra $first {goods} a $second euros cada una. ¿Cuántos euros paga?",
    )
    return Problem(text, number(total))


def _least_total(quotes: list[list[int]]) -> int:
    size = len(quotes)
    least = [0]  # indexed by the set of jobs given out, as bits
    for given in range(1, 2**size):
        prices = quotes[given.bit_count() - 1]
        least.append(min(least[given ^ 1 << j] + prices[j] for j in range(size) if given >> j & 1))
    return least[-1]
