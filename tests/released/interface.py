"""What a program can be written against, a line for each thing."""

import inspect
from argparse import _SubParsersAction

from django.urls import get_resolver
from drf_spectacular.generators import SchemaGenerator

import handoff
from handoff.cli.parser import build_parser
from tests.team.test_every_route import routes


def offered():
    pages = (f"route /{regex}" for regex, _ in routes(get_resolver().url_patterns))
    return {*pages, *_commands(build_parser()), *_operations(), *_python()}


def _commands(parser):
    for action in parser._actions:
        if isinstance(action, _SubParsersAction):
            for command in action.choices.values():
                yield from _commands(command)
        elif action.help != "==SUPPRESS==" and action.dest != "help":
            yield from (f"{parser.prog} {name}" for name in action.option_strings or [action.dest])
    yield parser.prog


def _operations():
    for path, methods in SchemaGenerator().get_schema(public=True)["paths"].items():
        for method, operation in methods.items():
            yield (start := f"{method.upper()} {path}")
            asked = (each for each in operation.get("parameters", []) if each["in"] == "query")
            yield from (f"{start} {each['name']}" for each in asked)


def _python():
    found = {name: getattr(handoff, name) for name in handoff.__all__}
    for name, kind in list(found.items()):
        methods = inspect.getmembers(kind, inspect.isfunction)
        found |= {f"{name}.{key}": value for key, value in methods if not key.startswith("_")}
    for name, value in found.items():
        yield f"handoff.{name}"
        if value is not handoff.HandoffError:
            yield from (f"handoff.{name} {each}" for each in inspect.signature(value).parameters)
