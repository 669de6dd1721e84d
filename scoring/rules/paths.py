"""JMESPath in rules: into a chain's own fields, and into JSON that a model wrote."""

from functools import lru_cache
from typing import Any

import jmespath
from jmespath.parser import ParsedResult

from scoring.format import dump
from scoring.records import Chain
from scoring.rules.base import Undecidable, quote
from scoring.values import clean, excerpt

MAX_LENGTH = 500
# Rules come in files too, so a path may only select: building values could multiply them.
_FUNCTIONS = (
    *("abs", "avg", "ceil", "contains", "ends_with", "floor", "keys", "length", "max", "min"),
    *("not_null", "sort", "starts_with", "sum", "to_number", "type", "values"),
)


def filled(spec: dict[str, Any], chain: Chain) -> dict[str, Any]:
    """The rule with each option that its `from` names read from the chain."""
    data = dump(chain)
    values = {}
    for option, path in sources(spec).items():
        values[option] = search(path, data)
        if values[option] is None or values[option] == []:
            raise Undecidable(f"the chain has nothing at {quote(path.expression)} for `{option}`")
    return spec | values


def sources(spec: dict[str, Any]) -> dict[str, ParsedResult]:
    given = spec.get("from") or {}
    if not isinstance(given, dict) or not all(isinstance(path, str) for path in given.values()):
        raise Undecidable('`from` must name options and their paths, like {"value": "expected"}')
    return {option: compile_path(path) for option, path in given.items()}


@lru_cache(maxsize=256)
def compile_path(source: str) -> ParsedResult:
    if len(source) > MAX_LENGTH:
        raise Undecidable(f"the path {quote(source)} is over the limit of {MAX_LENGTH} characters")
    try:
        path = jmespath.compile(source)
        tree: Any = path.parsed
        for node in tree["children"] if tree["type"] == "multi_select_list" else [tree]:
            _require_selecting(node, source)
    except (ValueError, RecursionError):
        raise Undecidable(
            f"the path {quote(source)} is not JMESPath; a name with spaces or signs goes in "
            '"double quotes"'
        ) from None
    return path


def search(path: ParsedResult, data: Any) -> Any:
    try:
        return clean(path.search(data))
    except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
        cause = clean(excerpt(str(error), 120))
        raise Undecidable(f"the path {quote(path.expression)} fails: {cause}") from None


def _require_selecting(node: dict[str, Any], source: str) -> None:
    kind, value = node["type"], node.get("value")
    if kind == "function_expression" and value not in _FUNCTIONS:
        raise Undecidable(f"a path has no function {value}; it has {', '.join(_FUNCTIONS)}")
    if kind.startswith("multi_select") or kind == "expref" or isinstance(value, list | dict):
        raise Undecidable(f"the path {quote(source)} builds a value; it may only select")
    for child in node["children"]:
        if isinstance(child, dict):
            _require_selecting(child, source)
