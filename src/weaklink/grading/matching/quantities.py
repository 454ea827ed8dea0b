"""Finds the numbers in a text, with their units, and compares them."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

from weaklink.grading.matching.words import DIGITS, SCALES, with_digits

# For each dimension, the names of a unit and its size.
_UNIT_SIZES = {
    "length": {
        "mm millimetre millimeter": "0.001",
        "cm centimetre centimeter": "0.01",
        "m metre meter": "1",
        "km kilometre kilometer": "1000",
        "inch inches": "0.0254",
        "ft foot feet": "0.3048",
        "yd yard": "0.9144",
        "mi mile": "1609.344",
    },
    "mass": {
        "mg milligram": "0.001",
        "g gram": "1",
        "kg kilo kilogram": "1000",
        "tonne": "1000000",
        "oz ounce": "28.349523125",
        "lb pound": "453.59237",
    },
    "volume": {"ml millilitre milliliter": "0.001", "l litre liter": "1"},
    "time": {
        "sec second": "1",
        "min minute": "60",
        "h hr hour": "3600",
        "day": "86400",
        "week": "604800",
        "month": "2629800",
        "yr year": "31557600",
    },
    "speed": {"kph km/h": "1", "mph": "1.609344"},
    "share": {"% percent": "0.01"},
    "money": {"dollar usd": "1", "cent": "0.01"},
    **{name.split()[0]: {name: "1"} for name in ("celsius °c", "fahrenheit °f")},
    **{name.split()[0]: {name: "1"} for name in ("bc bce", "ad ce", "am", "pm", "euro")},
}


class Unit(NamedTuple):
    dimension: str
    size: Fraction


_UNITS = {
    name: unit
    for dimension, sizes in _UNIT_SIZES.items()
    for names, size in sizes.items()
    for unit in [Unit(dimension, Fraction(size))]
    for name in names.split()
}
_CURRENCIES = {"$": _UNITS["dollar"], "€": _UNITS["euro"]}
_LATEX_FRACTION = re.compile(r"\\[dt]?frac ?(?:\{(\d{1,9})\}|(\d)) ?(?:\{(\d{1,9})\}|(\d))")
_ERA_FIRST = re.compile(r"\b(AD|BC) ([0-9]{1,4})\b")
_QUANTITY = re.compile(
    r"(?<![\w.^])(?P<sign>(?<![)%-])-|minus |negative )?(?P<currency>[$€£])?"
    r"(?P<late_sign>(?<=[$€£])-)?"
    r"(?:(?:(?P<whole>[0-9]{1,9}) )?(?P<over>[0-9]{1,9})/(?P<under>[1-9][0-9]{0,8})(?![0-9/])"
    rf"|(?P<digits>{DIGITS}|\.[0-9]{{1,40}})"
    r"(?:(?:e| ?(?:x|×|\*|\\times) ?10\^\{?)(?P<power>[-+]?[0-9]{1,2})\}?)?)(?![0-9])"
    rf"(?:st|nd|rd|th)?(?: (?P<scale>{'|'.join(SCALES)}))?"
    r"(?:[ -]?(?:degrees )?(?P<unit>per cent|km/h|°[cf]|%|[ap]\.m\.|[a-z]+))?"
)


class Quantity(NamedTuple):
    value: Fraction
    unit: Unit | None
    step: Fraction  # the worth of its last digit, to tell a rounding from another number
    written: str
    noun: str  # a following word that is not a unit
    scale: int  # 1000 in `6 thousand`


def quantities(text: str) -> list[Quantity]:
    return [_quantity(match) for match in _QUANTITY.finditer(_prepared(text))]


def without_quantities(text: str) -> str:
    return _QUANTITY.sub(lambda match: f" {match['unit'] or ''}", _prepared(text))


def as_quantity(text: str) -> Quantity | None:
    """The quantity, if the text is one number with at most a word after it."""
    first = text.lower().replace("-", " ").partition(" ")[0]
    if first.isalpha() and first not in ("minus", "negative") and with_digits(first) == first:
        return None  # the quick way out, for the many aliases that are names
    match = _QUANTITY.fullmatch(_prepared(text).strip().rstrip(".$") or "?")
    return _quantity(match) if match else None


def are_equal(first: Quantity, second: Quantity) -> bool:
    """In a common unit. A number with no unit takes the other's."""
    if first.unit and second.unit:
        same_kind = first.unit.dimension == second.unit.dimension
        return same_kind and first.value * first.unit.size == second.value * second.unit.size
    return first.value == second.value


def are_close(first: Quantity, second: Quantity) -> bool:
    """One is the other rounded, converted, or written as a percentage."""
    if first.scale != second.scale and first.value / first.scale == second.value / second.scale:
        return 1 in (first.scale, second.scale)  # the question may have asked for millions
    is_share = first.unit is _UNITS["%"] or second.unit is _UNITS["%"]
    same_size = first.unit is second.unit or not ((first.unit and second.unit) or is_share)
    if same_size and not math.isclose(first.value, second.value, rel_tol=0.03):
        return False  # the usual case, settled without fractions, which are slow
    sizes = [(Fraction(1), Fraction(1))]
    if first.unit and second.unit:
        if first.unit.dimension != second.unit.dimension:
            return False
        sizes = [(first.unit.size, second.unit.size)]
    elif is_share:
        sizes.append((_size(first), _size(second)))
    for first_size, second_size in sizes:
        gap = abs(first.value * first_size - second.value * second_size)
        rounding = max(first.step * first_size, second.step * second_size) / 2
        if first_size != second_size:  # conversions are rounded by habit
            rounding = max(rounding, abs(first.value * first_size) / 200)
        if gap <= min(rounding, abs(first.value * first_size) / 50):
            return True
    return False


def _size(quantity: Quantity) -> Fraction:
    return quantity.unit.size if quantity.unit else Fraction(1)


def _prepared(text: str) -> str:
    if "frac" in text:
        text = _LATEX_FRACTION.sub(lambda m: f" {m[1] or m[2]}/{m[3] or m[4]}", text)
        text = text.replace("- ", "-").replace("  ", " ")
    if "AD " in text or "BC " in text:
        text = _ERA_FIRST.sub(r"\2 \1", text)
    return with_digits(text.lower())


def _quantity(match: re.Match[str]) -> Quantity:
    if match["over"]:
        value = int(match["whole"] or 0) + Fraction(int(match["over"]), int(match["under"]))
        step = Fraction(0)
    else:
        whole, _, decimals = match["digits"].replace(",", "").partition(".")
        step = Fraction(1, 10 ** len(decimals))
        value = Fraction(int(whole + decimals), step.denominator)
    scale = SCALES.get(match["scale"], 1)
    if match["scale"] or match["power"]:
        factor = scale * Fraction(10) ** int(match["power"] or 0)
        value, step = value * factor, step * factor
    name = (match["unit"] or "").replace(".", "").replace(" ", "")
    unit = _UNITS.get(name) or _UNITS.get(name[:-1] if name.endswith("s") and name != "ms" else "")
    signed = -value if match["sign"] or match["late_sign"] else value
    noun = "" if unit or name.startswith("degree") else name
    return Quantity(signed, unit or _CURRENCIES.get(match["currency"]), step, match[0], noun, scale)
