"""Long Context: follow one thread through a document made of many threads just like it."""

from collections.abc import Callable
from itertools import product

from weaklink.suites.chain.draws import Draws
from weaklink.suites.chain.problems import CITIES, PEOPLE, Brief, Problem, number

_TOKENS = {"easy": (1_000, 1_200), "medium": (2_000, 8_000), "hard": (8_000, 32_000)}

_COLOURS = (
    "Amber Azure Black Blue Bronze Copper Coral Crimson Golden Green Grey Indigo Ivory Jade Lilac "
    "Olive Orange Pearl Purple Red Ruby Scarlet Silver Teal Violet White"
)
_ANIMALS = (
    "Badger Bear Bison Crane Deer Eagle Falcon Finch Fox Hare Hawk Heron Ibis Lark Lion Lynx Moose "
    "Otter Owl Panda Raven Robin Seal Swan Tiger Wolf"
)
_PROJECTS = [" ".join(words) for words in product(_COLOURS.split(), _ANIMALS.split())]
_ASIDES = (
    "{person} proposed a headcount of {n} for {project}, but the motion failed.",
    "A request to give {project} {k} more posts was put off until next year.",
    "{person} reported that {project} has closed {n} support tickets since the last review.",
    "{project} will hold its next planning day in {city}, and {person} will book the room.",
    "{person} asked whether {project} could manage with {k} fewer posts; no decision was taken.",
    "The auditors had no concerns about {project}, though {person} wants its risks reviewed.",
)

_PACKAGES = "api auth billing cache export jobs mail media orders queue reports search storage sync"
_MODULES = ("config", "defaults", "limits", "policy", "settings", "tuning")
_SETTINGS = [
    f"{subject}_{measure}"
    for subject in ("BATCH", "RETRY", "POOL", "UPLOAD", "SESSION", "PAGE", "WORKER")
    for measure in ("LIMIT", "SIZE", "TIMEOUT")
]
_HELPERS = (
    'def clamp_{low}(value):\n    """Keeps a request within bounds."""\n'
    "    return max({k}, min(value, {name}))",
    'def exceeds_{low}(value):\n    """True when the caller should back off."""\n'
    "    return value + {k} > {name}",
    'def describe_{low}():\n    """A line for the status page."""\n'
    '    return "{low} is currently " + str({name})',
)


def _characters(brief: Brief, per_token: float) -> int:
    return int(brief.draw.between(*_TOKENS[brief.difficulty]) * per_token)


def _weave(brief: Brief, answer: int, size: int, thread: Callable[[int], list[str]]) -> list[str]:
    """The first thread leads to the answer. Others, leading elsewhere, fill `size` characters."""
    threads = [thread(answer)]
    while (size := size - sum(map(len, threads[-1]))) > 0:
        threads.append(thread(brief.draw.between(*((2, 20) if brief.easy else (12, 99)))))
    return brief.draw.interleave(threads)


def _walk_back(draw: Draws, end: int, steps: int) -> list[int]:
    """Positive values, each 2 to 9 away from the next, that finish at `end`."""
    values = [end]
    for _ in range(steps):
        step = draw.between(2, 9)
        values.append(values[-1] + (step if values[-1] <= step or draw.chance(0.5) else -step))
    return values[::-1]


def minutes(brief: Brief, answer: int) -> Problem:
    draw = brief.draw
    names = draw.shuffled(_PROJECTS)
    asked = names[-1]
    entries = _weave(brief, answer, _characters(brief, 3.5), lambda n: _project(brief, names, n))
    meetings = [
        f"Meeting {at // 8 + 1}\n" + "\n".join(entries[at : at + 8])
        for at in range(0, len(entries), 8)
    ]
    text = (
        f"One project in the minutes above first appears as {asked}. What is its headcount once "
        "all the meetings are over?"
    )
    context = "\n\n".join(["Minutes of the staffing committee", *meetings])
    return Problem(text, number(answer), context=context)


def _project(brief: Brief, names: list[str], headcount: int) -> list[str]:
    draw = brief.draw
    changes, renames = {"easy": (0, 0), "medium": (2, 0), "hard": (6, 2)}[brief.difficulty]
    values = _walk_back(draw, headcount, changes)
    project = names.pop()
    entries = [f"The committee set the headcount of {project} at {values[0]}."]
    for event in draw.shuffled(["change"] * changes + ["rename"] * renames + ["aside"] * 4):
        if event == "change":
            step = values[1] - values.pop(0)
            verb = "gains" if step > 0 else "loses"
            entries.append(f"It was agreed that {project} {verb} {abs(step)} posts.")
        elif event == "rename":
            entries.append(f"{project} will be known from now on as {names[-1]}.")
            project = names.pop()
        else:
            figures = {"n": draw.between(2, 99), "k": draw.between(2, 9)}
            who = {"person": draw.pick(PEOPLE), "city": draw.pick(CITIES)}
            entries.append(draw.pick(_ASIDES).format(project=project, **figures, **who))
    return entries


def log(brief: Brief, answer: int) -> Problem:
    draw = brief.draw
    customers = draw.shuffled([f"{name.lower()}.{c}" for name in PEOPLE for c in "bcdfglmprstv"])
    order_ids = draw.shuffled(range(1000, 4000))
    asked = customers[-1]

    def customer(units: int) -> list[str]:
        name = customers.pop()
        kept, cancelled = {"easy": (1, 0), "medium": (2, 1), "hard": (6, 3)}[brief.difficulty]
        orders = [
            _order(brief, name, order_ids.pop(), n, "shipped") for n in draw.split(units, kept)
        ]
        for _ in range(cancelled):
            orders.append(_order(brief, name, order_ids.pop(), draw.between(1, 30), "cancelled"))
        return draw.interleave(orders)

    lines, second = [], 6 * 3600
    for event in _weave(brief, answer, _characters(brief, 1.8), customer):
        second += draw.between(1, 30)
        lines.append(f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02} {event}")
    text = (
        f"According to the log above, how many units were shipped to the customer {asked} in "
        "all? An amendment replaces an order's number of units."
    )
    return Problem(text, number(answer), context="\n".join(lines))


def _order(brief: Brief, customer: str, order: int, units: int, outcome: str) -> list[str]:
    amended = not brief.easy and brief.draw.chance(0.4)
    placed = units + brief.draw.between(1, 9) if amended else units
    events = [f"INFO order {order} placed by customer {customer} with units={placed}"]
    if brief.draw.chance(0.3):
        events.append(f"WARN order {order} payment was slow, retrying with the backup provider")
    if amended:
        events.append(f"INFO order {order} amended to units={units}")
    return [*events, f"INFO order {order} {outcome}"]


def code_base(brief: Brief, answer: int) -> Problem:
    draw = brief.draw
    size = _characters(brief, 2.9)
    names = [f"{package}_{module}" for package in _PACKAGES.split() for module in _MODULES]
    # A module imports only those before it in this list, so the code really runs.
    modules = draw.sample(names, min(len(names), 3 + size // 1000))
    files: dict[str, dict[str, str]] = {module: {} for module in modules}
    depth = {"easy": 0, "medium": 2, "hard": 8}[brief.difficulty]
    asked = _define_chain(draw, files, answer, depth)
    per_setting = 125 if depth else 80  # characters, with its comments, imports and functions
    for _ in range(size // per_setting // (depth + 1)):
        _define_chain(draw, files, draw.between(2, 99), depth)
    listing = [_file(draw, module, files[module]) for module in sorted(modules) if files[module]]
    text = f"In the code base above, what is the value of `{asked}`?"
    return Problem(text, number(answer), context="\n\n\n".join(listing))


def _define_chain(draw: Draws, files: dict[str, dict[str, str]], value: int, depth: int) -> str:
    """Adds settings that each build on the one before, and returns the last one's full name."""
    roomy = [module for module, settings in files.items() if len(settings) < len(_SETTINGS)]
    modules = [roomy[at] for at in sorted(draw.sample(range(len(roomy)), depth + 1))]
    source, previous = "", 0
    for module, current in zip(modules, _walk_back(draw, value, depth), strict=True):
        name = draw.pick([setting for setting in _SETTINGS if setting not in files[module]])
        step = f"{'+' if current > previous else '-'} {abs(current - previous)}"
        files[module][name] = f"{source} {step}" if source else str(current)
        source, previous = f"{module}.{name}", current
    return source


def _file(draw: Draws, module: str, settings: dict[str, str]) -> str:
    imports = sorted({value.partition(".")[0] for value in settings.values() if "." in value})
    lines, helpers = [], []
    for name in draw.shuffled(list(settings)):
        if draw.chance(0.25):
            lines.append(f"# {name} = {draw.between(2, 99)}  (before the migration)")
        lines.append(f"{name} = {settings[name]}")
        if draw.chance(0.4):
            helper = draw.pick(_HELPERS)
            helpers.append(helper.format(name=name, low=name.lower(), k=draw.between(1, 9)))
    header = "\n".join([f"# File: {module}.py", *(f"import {name}" for name in imports)])
    return "\n\n".join([header, "\n".join(lines), *helpers])
