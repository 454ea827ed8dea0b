"""Works out the value of plain arithmetic, in LaTeX or as typed, with no computer algebra."""

import ast
import math
import operator
import random
import re
from collections.abc import Callable

_LONGEST = 200  # characters
_BRACED = r"(\{[^{}]*\}|\d)"
_FRACTION = re.compile(rf"\\[dt]?frac ?{_BRACED} ?{_BRACED}")
_ROOT = re.compile(r"(?:\\sqrt|√) ?(\{[^{}]*\}|\([^()]*\)|\d+)|sqrt(\([^()]*\))")
_POWER = re.compile(r"\^\{([^{}]*)\}")
_MIXED_NUMBER = re.compile(r"\d ?\\[dt]?frac")
_SYMBOLS = {"\\cdot": "*", "\\times": "*", "×": "*", "\\div": "/", "÷": "/", "^": "**"}
_PI = re.compile(r"\\pi\b|π|(?<![a-z])pi\b")
_IMPLIED_PRODUCT = re.compile(r"(?<=[\d)]) ?(?=\()|(?<=\)) ?(?=\d)")
_VARIABLE = re.compile("[a-z]")
# Words and functions, the constants e and i, subscripts, and a/bc, which can be read in two ways.
_NOT_PLAIN_ALGEBRA = re.compile(r"[a-z]{3}|ln|[efghi]|[a-z]\d|/ ?[\w.]+ ?[a-z(]")
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,  # on floats, 9^9^9^9 overflows at once
}


def evaluate(expression: str, point: int | None = None) -> float | None:
    """None for anything but a finite number made with + - * / ^, roots and pi.

    With a `point`, each variable stands for a number that depends on its letter and on the point.
    """
    if len(expression) > _LONGEST or _MIXED_NUMBER.search(expression):
        return None
    source = _as_python(expression, point)
    if not re.fullmatch(r"[0-9.+\-*/() ]+", source):
        return None
    try:
        value = _value(ast.parse(source.strip(), mode="eval").body)
    except (SyntaxError, ValueError, ArithmeticError):
        return None
    return value if math.isfinite(value) else None


def _as_python(expression: str, point: int | None) -> str:
    def group(text: str) -> str:
        return f"({text.strip('{}')})"

    previous = None
    while expression != previous:  # innermost first
        previous = expression
        expression = _POWER.sub(r"^(\1)", expression)
        expression = _ROOT.sub(lambda m: f"({group(m[1] or m[2])}^0.5)", expression)
        expression = _FRACTION.sub(lambda m: f"({group(m[1])}/{group(m[2])})", expression)
    for symbol, python in _SYMBOLS.items():
        expression = expression.replace(symbol, python)
    expression = _PI.sub(f"({math.pi})", expression)
    if point is not None and not _NOT_PLAIN_ALGEBRA.search(expression):
        expression = _VARIABLE.sub(lambda m: f"({_stand_in(m[0], point):.9f})", expression)
    return _IMPLIED_PRODUCT.sub("*", expression)


def _stand_in(letter: str, point: int) -> float:
    """Scattered on both sides of zero, so that different expressions do not agree by chance."""
    return random.Random(ord(letter) * 100 + point).random() * 8 - 4


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            return float(number)
        case ast.UnaryOp(op=sign, operand=operand):
            return -_value(operand) if isinstance(sign, ast.USub) else _value(operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_value(left), _value(right))
    raise ValueError("not arithmetic")
