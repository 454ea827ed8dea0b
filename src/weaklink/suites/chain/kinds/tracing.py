"""Coding: say what a program prints."""

from weaklink.suites.chain.draws import Draws
from weaklink.suites.chain.kinds.programs import code_block, printed
from weaklink.suites.chain.problems import Brief, Problem, fill, number, paragraphs

_VARIABLES = (
    *(("price", "tax"), ("width", "margin"), ("adults", "children")),
    *(("score", "bonus"), ("rent", "bills"), ("start", "length")),
)


def program(brief: Brief, first: int, second: int) -> Problem:
    draw = brief.draw
    if brief.easy:
        one, other = draw.pick(_VARIABLES)
        source = f"{one} = $first\n{other} = $second\nprint({one} + {other})"
    else:
        write = draw.pick((_cache, _editor, _rate_limiter))
        source = write(draw, draw.between(32, 44) if brief.hard else 7)
    text = paragraphs("What does this Python program print?", code_block(source))
    return Problem(text, number(printed(fill(source, first, second))))


def _cache(draw: Draws, size: int) -> str:
    keys = draw.sample(range(1, 30), 3 + size // 8)
    return f"""\
cache = {{}}
cost = $first
for key in {[draw.pick(keys) for _ in range(size)]}:
    if key in cache:
        cache[key] = {draw.pick(("cache.pop(key)", "cache[key]"))} + 1
        cost += cache[key]
        continue
    if len(cache) == {2 + size // 16}:
        del cache[{draw.pick(("next(iter(cache))", "min(cache, key=cache.get)"))}]
    cache[key] = 1
    cost += $second
print(cost + sum(cache))"""


def _editor(draw: Draws, size: int) -> str:
    words = ("save", "save", "undo", "flip")
    commands = [draw.between(1, 20) if draw.chance(0.55) else draw.pick(words) for _ in range(size)]
    return f"""\
rows = [{draw.between(1, 20)}]
history = []
for command in {commands}:
    if command == 'save':
        history.append(rows if len(rows) % {draw.between(2, 3)} else rows[:])
    elif command == 'undo':
        rows = history.pop() if history else rows
    elif command == 'flip':
        {draw.pick(("rows.reverse()", "rows = rows[::-1]"))}
    elif command > rows[-1]:
        rows.append(command)
    else:
        {draw.pick(("rows += [command + 1]", "rows = rows[1:] + [command]"))}
total = $first + $second * len(rows)
print(total + sum(i * row for i, row in enumerate(rows, 1)))"""


def _rate_limiter(draw: Draws, size: int) -> str:
    times = sorted(draw.sample(range(1, size * 3), size))
    requests = [(time, draw.pick("abc"[: 2 + size // 16])) for time in times]
    return f"""\
recent = {{}}
served = waited = 0
for time, user in {requests}:
    window = [t for t in recent.get(user, []) if time - t {draw.pick(("<", "<="))} \
{draw.between(12, 20)}]
    if len(window) < 2:
        recent[user] = window + [time]
        served += 1
    else:
        waited += time - window[{draw.pick((0, -1))}]
print($first + served * $second + waited)"""
