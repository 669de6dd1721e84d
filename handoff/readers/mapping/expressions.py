"""JMESPath expressions, checked when they are compiled and bounded while they run."""

import inspect
import json
import operator
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError, JMESPathTypeError
from jmespath.functions import Functions
from jmespath.visitor import TreeInterpreter

from handoff.readers.mapping.functions import FUNCTIONS, compile_pattern
from handoff.readers.mapping.scope import CHARACTERS_A_STEP, Scope, TooCostly
from scoring.values import InvalidValue, as_number, as_verdict, excerpt, storable

MAX_LENGTH = 2_000

# A node of jmespath's syntax tree: a dict of type, children and value.
Node = Any

_BUILT_IN: dict[str, Any] = Functions.FUNCTION_TABLE
_SHALLOW = {"length", "not_null", "type"}
_COMPARATORS = {"lt": operator.lt, "lte": operator.le, "gt": operator.gt, "gte": operator.ge}
_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_QUOTING = (
    "; fixed text goes in 'single quotes', a field name with spaces or signs in \"double quotes\""
    ", a number in `backticks`"
)


def quote(name: str) -> str:
    """A field's name as an expression."""
    return name if _PLAIN_NAME.fullmatch(name) else json.dumps(name, ensure_ascii=False)


def literal(text: str) -> str:
    """Fixed text as an expression."""
    if "\\" not in text and "'" not in text:
        return f"'{text}'"
    return "`" + json.dumps(text, ensure_ascii=False).replace("`", "\\`") + "`"


def did_you_mean(name: str, known: Iterable[str]) -> str:
    names = sorted(known)
    close = get_close_matches(name[:100].lower(), names, n=1)
    return f"did you mean {close[0]}?" if close else f"expected one of {', '.join(names)}"


class Expression:
    """`key` is its place in the mapping. A number or true stands for itself."""

    def __init__(self, key: str, source: str | float) -> None:
        self.key = key
        self.text = source if isinstance(source, str) else f"`{json.dumps(source)}`"
        if len(self.text) > MAX_LENGTH:
            raise InvalidValue(f"{key}: longer than the limit of {MAX_LENGTH:,} characters")
        try:
            self._tree: Node = jmespath.compile(self.text).parsed
            nodes = list(_walk(self._tree))
            for node in nodes:
                if node["type"] == "function_expression":
                    _check_call(node)
        except JMESPathError as error:
            at = getattr(error, "lex_position", None) or getattr(error, "lexer_position", 0)
            cause = f"cannot be read at character {min(at + 1, len(self.text))}{_QUOTING}"
            raise self._invalid(cause if self.text else "is empty") from None
        except RecursionError:
            raise self._invalid("is nested too deeply") from None
        except ValueError as error:
            raise self._invalid(str(error)) from None
        self.field_names = {node["value"] for node in nodes if node["type"] == "field"}
        self.joins = {
            str(node["children"][0]["value"])
            for node in nodes
            if node["type"] == "function_expression" and node["value"] == "joined"
            if node["children"][0]["type"] == "literal"
        }
        steps = self._tree["children"] if self._tree["type"] == "subexpression" else [self._tree]
        self.ends_in_field = steps[-1]["type"] == "field"
        plain = all(step["type"] == "field" for step in steps)
        self._plain_path = [step["value"] for step in steps] if plain else None

    def evaluate(self, value: Any, scope: Scope) -> Any:
        scope.reads = []
        scope.spend(1)
        if self._plain_path:
            for name in self._plain_path:
                scope.reads.clear()
                value = scope.read(value, name)
            return value
        try:
            return _Interpreter(scope).visit(self._tree, value)
        except TooCostly as error:
            raise TooCostly(f"{self.key} {error}") from None
        except JMESPathTypeError as error:
            wanted = " or ".join(error.expected_types)
            cause = f"{error.function_name}() takes {wanted}, not {error.actual_type}"
        except RecursionError:
            cause = "meets a value that is nested too deeply"
        except (ValueError, TypeError, ArithmeticError, AttributeError) as error:
            cause = excerpt(str(error), 200)
        raise self._invalid(cause)

    def _invalid(self, cause: str) -> InvalidValue:
        return InvalidValue(storable(f"{self.key}: {excerpt(self.text) or 'it'}: {cause}"))


def _walk(node: Node) -> Iterator[Node]:
    yield node
    for child in node["children"]:
        if isinstance(child, dict):
            yield from _walk(child)


def _check_call(node: Node) -> None:
    name, arguments = node["value"], node["children"]
    if name in FUNCTIONS:
        parameters = list(inspect.signature(FUNCTIONS[name]).parameters.values())[1:]
        takes_more = any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters)
        references = []
        count = len(parameters)
    elif name in _BUILT_IN:
        signature = _BUILT_IN[name]["signature"]
        takes_more = signature[-1].get("variadic", False)
        references = [i for i, kind in enumerate(signature) if "expref" in kind["types"]]
        count = len(signature)
    else:
        raise ValueError(f"no function {name}; {did_you_mean(name, [*FUNCTIONS, *_BUILT_IN])}")
    if len(arguments) < count or (len(arguments) > count and not takes_more):
        raise ValueError(f"{name}() takes {count} argument(s), not {len(arguments)}")
    for position in references:
        if arguments[position]["type"] == "expref":
            arguments[position]["allowed"] = True
    if name == "extract" and arguments[1]["type"] == "literal":
        compile_pattern(str(arguments[1]["value"]))


class _Interpreter(TreeInterpreter):
    """Counts work, notes the fields that are read, and lets a missing value stay missing."""

    def __init__(self, scope: Scope) -> None:
        super().__init__()
        self._scope = scope

    def visit(self, node: Node, value: Any) -> Any:
        self._scope.spend(1)
        return getattr(self, "visit_" + node["type"])(node, value)

    def visit_field(self, node: Node, value: Any) -> Any:
        return self._scope.read(value, node["value"])

    def visit_expref(self, node: Node, value: Any) -> Any:
        if "allowed" not in node:
            raise ValueError("& belongs in sort_by, max_by, min_by or map")
        return super().visit_expref(node, value)

    def visit_flatten(self, node: Node, value: Any) -> Any:
        items = self.visit(node["children"][0], value)
        if not isinstance(items, list):
            return None
        lists = [item if isinstance(item, list) else [item] for item in items]
        self._scope.spend(len(lists) + sum(map(len, lists)))
        return [item for inner in lists for item in inner]

    def visit_comparator(self, node: Node, value: Any) -> Any:
        left, right = (self.visit(child, value) for child in node["children"])
        if left is not None and right is not None:
            self._scope.spend_on([left, right])
        left, right = _read_like(left, right), _read_like(right, left)
        if node["value"] in ("eq", "ne"):
            equal = left == right and isinstance(left, bool) == isinstance(right, bool)
            return equal == (node["value"] == "eq")
        comparable = {type(left), type(right)} <= {int, float} or type(left) is type(right) is str
        return _COMPARATORS[node["value"]](left, right) if comparable else None

    def visit_function_expression(self, node: Node, value: Any) -> Any:
        name = node["value"]
        arguments = [self.visit(child, value) for child in node["children"]]
        if name in FUNCTIONS:
            return FUNCTIONS[name](self._scope, *arguments)
        if name not in _SHALLOW:
            self._scope.spend_on(arguments)
        if name == "join" and isinstance(arguments[0], str) and isinstance(arguments[1], list):
            self._scope.spend(len(arguments[0]) * len(arguments[1]) // CHARACTERS_A_STEP)
        try:
            return Functions().call_function(name, arguments)
        except JMESPathTypeError:
            if any(a is None or (isinstance(a, list) and None in a) for a in arguments):
                return None
            raise


def _read_like(value: Any, other: Any) -> Any:
    """A table's cells are text: against a number or true, they are read as one."""
    if not isinstance(value, str) or not isinstance(other, int | float):
        return value
    try:
        return as_verdict(value, "") if isinstance(other, bool) else as_number(value, "")
    except InvalidValue:
        return value
