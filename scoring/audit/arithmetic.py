"""Exact sums for the `recompute` tool: numbers, + - * / and brackets, and nothing else."""

import re
from collections import deque
from decimal import Decimal, localcontext
from fractions import Fraction

from scoring.values import InvalidValue, excerpt

# With no powers, the length also bounds the size of every number and the depth of brackets.
MAX_LENGTH = 200
PLACES = 10
_NUMBER = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+\.[0-9]+|[0-9]+\.?[0-9]*|\.[0-9]+")
_TOKEN = re.compile(rf"{_NUMBER.pattern}|\S")
_AS_TYPED = str.maketrans("×÷−", "*/-", "$")


def calculate(expression: str) -> str:
    """The value as decimal text, rounded only at the end, to `PLACES` places."""
    if len(expression) > MAX_LENGTH:
        raise InvalidValue(f"expression: over the limit of {MAX_LENGTH} characters")
    tokens = deque(_TOKEN.findall(expression.translate(_AS_TYPED)))
    try:
        value = round(_sum(tokens), PLACES)
    except ZeroDivisionError:
        raise InvalidValue("expression: divides by zero") from None
    if tokens:
        raise _expected("+, -, * or /", tokens)
    with localcontext(prec=2 * MAX_LENGTH):
        return f"{Decimal(value.numerator) / value.denominator:f}"


def _sum(tokens: deque[str]) -> Fraction:
    value = _product(tokens)
    while tokens and tokens[0] in "+-":
        value = value + _product(tokens) if tokens.popleft() == "+" else value - _product(tokens)
    return value


def _product(tokens: deque[str]) -> Fraction:
    value = _operand(tokens)
    while tokens and tokens[0] in "*/":
        value = value * _operand(tokens) if tokens.popleft() == "*" else value / _operand(tokens)
    return value


def _operand(tokens: deque[str]) -> Fraction:
    if not tokens or not (tokens[0] in "+-(" or _NUMBER.fullmatch(tokens[0])):
        raise _expected("a number", tokens)
    token = tokens.popleft()
    if token in "+-":
        return _operand(tokens) * (-1 if token == "-" else 1)
    if token != "(":
        return Fraction(Decimal(token.replace(",", "")))
    value = _sum(tokens)
    if not tokens or tokens[0] != ")":
        raise _expected("a closing bracket", tokens)
    tokens.popleft()
    return value


def _expected(wanted: str, tokens: deque[str]) -> InvalidValue:
    found = f'"{excerpt("".join(tokens), 20)}"' if tokens else "the end"
    return InvalidValue(
        f"expression: expected {wanted}, found {found}; "
        "use only numbers such as 1234.5, + - * / and brackets"
    )
