"""Coding: write a function from a specification."""

from dataclasses import dataclass

from weaklink.suites.chain.draws import Draws
from weaklink.suites.chain.kinds.programs import function_check
from weaklink.suites.chain.problems import Brief, Problem, fill, numbered, paragraphs

_RENTALS = ("parking", "studio", "court", "bike", "desk", "boat")
_MALFORMED = ("9:00-11:30", "10:00-24:00", "08:15-09:60", "13:00 - 15:00", "07:00-09:005", "")

_READ = """\
    spans = []
    for entry in bookings:
        match = re.fullmatch(r"([01]\\d|2[0-3]):([0-5]\\d)-([01]\\d|2[0-3]):([0-5]\\d)", entry)
        if match:
            h1, m1, h2, m2 = map(int, match.groups())
            spans.append([h1 * 60 + m1, h2 * 60 + m2])"""
_OVERNIGHT = "    spans = [[start, end + 1440 * (end < start)] for start, end in spans]"
_MERGE = """\
    merged = []
    for start, end in sorted(spans):
        if merged and start - merged[-1][1] <= {gap}:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    spans = merged"""
_GRACE = "    spans = [[start, end] for start, end in spans if end - start > {grace}]"
_BLOCKS = "    blocks = [-((start - end) // {block}) for start, end in spans]"
_CAP = "    blocks = [min(count, {cap}) for count in blocks]"
_PASSES = """\
    best = [0]
    for last, (_, end) in enumerate(spans):
        passes = [best[i] + {price} for i in range(last + 1) if end - spans[i][0] <= {window}]
        best.append(min([best[last] + blocks[last], *passes]))
    blocks = [best[-1]]"""
_TOTAL = "    return $first + $second * sum(blocks)"


@dataclass(frozen=True)
class _Terms:
    gap: int
    grace: int
    block: int
    cap: int
    price: int  # of a pass, in blocks
    window: int


def tariff(brief: Brief, first: int, second: int) -> Problem:
    draw = brief.draw
    name = f"{draw.pick(_RENTALS)}_fee"
    if brief.easy:
        code = f"def {name}(hours):\n    return {first} + {second} * hours"
        returns = "$first plus $second times `hours`"
        text = f"Write a Python function `{name}(hours)` that returns {returns}."
        return Problem(text, function_check(code, name, [0, 1, 2, 7, 30]), code)
    block, price = draw.pick((15, 20, 30, 45)), draw.between(4, 6)
    gap, grace = draw.between(5, 12), draw.between(5, 15)
    terms = _Terms(gap, grace, block, draw.between(7, 9), price, window=block * (price + 3))
    rules = [
        (rule.format(**vars(terms)), code.format(**vars(terms))) for rule, code in _rules(brief)
    ]
    lines = ["import re\n", f"def {name}(bookings):", _READ, *(code for _, code in rules), _TOTAL]
    code = fill("\n".join(lines), first, second)
    text = paragraphs(
        f"Write a Python function `{name}(bookings)` that returns a customer's bill in cents, as "
        "an integer. `bookings` is a list, perhaps empty and in any order, of strings of the form "
        '"HH:MM-HH:MM": a start and an end on the 24-hour clock. All start on the same day. '
        "Apply these rules in order:",
        numbered(
            [
                _form_rule(brief),
                *(rule for rule, _ in rules),
                "The bill is $second cents for each block, plus $first cents that are always due.",
            ]
        ),
    )
    return Problem(text, function_check(code, name, _inputs(brief, terms)), code)


def _form_rule(brief: Brief) -> str:
    if not brief.hard:
        return "Every entry is well formed, and ends later on the same day."
    return (
        "Ignore entries that are not exactly of that form, with two digits in each field, hours "
        "up to 23 and minutes up to 59."
    )


def _rules(brief: Brief) -> list[tuple[str, str]]:
    """Each rule in words and in code."""
    overnight = ("A booking whose end is earlier than its start ends on the next day.", _OVERNIGHT)
    merge = (
        "Bookings that overlap or are at most {gap} minutes apart merge into one, gap included.",
        _MERGE,
    )
    grace = ("Drop the bookings that last {grace} minutes or less.", _GRACE)
    blocks = (
        "Each booking counts as its length in blocks of {block} minutes, rounded up.",
        _BLOCKS,
    )
    cap = ("No booking counts as more than {cap} blocks.", _CAP)
    passes = (
        "A pass counts as {price} blocks, and replaces the blocks of all the bookings that lie "
        "wholly within a period of {window} minutes, ends included. Use any number of passes, "
        "with any periods, so that the total of blocks is as low as possible.",
        _PASSES,
    )
    capped = [cap] if brief.draw.chance(0.5) else []
    if brief.hard:
        return [overnight, *brief.draw.shuffled([merge, grace]), blocks, *capped, passes]
    return [brief.draw.pick((merge, grace)), blocks, *capped]


def _entry(start: int, length: int) -> str:
    return "-".join(f"{time // 60 % 24:02}:{time % 60:02}" for time in (start, start + length))


def _inputs(brief: Brief, terms: _Terms) -> list[list[str]]:
    """Both sides of every boundary, then whole days at random."""
    block, window = terms.block, terms.window
    inputs: list[list[str]] = [[], [_entry(300, 12 * block)], [_entry(60, 100), _entry(70, 25)]]
    for over in (0, 1):
        inputs += [
            [_entry(600, terms.grace + over)],
            [_entry(600, 2 * block + over)],
            [_entry(540 + block + 1 + terms.gap + over, block + 1), _entry(540, block + 1)],
            [_entry(100, 4), _entry(104 + terms.gap + over, terms.grace)],
            [_entry(480, window + over)],
        ]
    inputs += [_day(brief.draw, block, count) for count in (3, 5, 8, 10, 12, 14)]
    if brief.hard:
        inputs += [[_entry(1410, 75)], [_entry(1380, 110), _entry(1425, 10), _entry(15, 40)]]
        inputs += [[*_MALFORMED, _entry(1000, 50)], [_entry(700, 0)]]
    return inputs


def _day(draw: Draws, block: int, count: int) -> list[str]:
    entries, start = [], draw.between(0, 200)
    for _ in range(count):
        length = draw.between(3, 3 * block)
        if start + length < 1440:
            entries.append(_entry(start, length))
        start += max(length + draw.between(-10, 45), 0)
    return draw.shuffled(entries)
