"""Django's templates, without their indentation, and letting go of their values at once."""

import re
from typing import Any

from django.http import HttpRequest
from django.template import Origin
from django.template.backends import django
from django.template.context import make_context
from django.template.loaders import filesystem
from django.utils.safestring import SafeString

# In a table of thousands of cells, indentation is most of the page.
_LINE_BREAK = re.compile(
    r"""(?P<kept><(?P<tag>pre|textarea)\b.*?</(?P=tag)>)
    # These would show: as an underlined space at a link's ends, or as one before punctuation.
    | (?P<opening><a\b(?:\{%.*?%\}|[^>])*+>)\s*\n\s*
    | (?P<closing>\s*\n\s*(?=</a>|[.,;:)]\s))
    | \s*\n\s*""",
    re.DOTALL | re.VERBOSE,
)


def _joined(found: re.Match[str]) -> str:
    if found["opening"]:
        return " ".join(found["opening"].split())
    return found["kept"] or ("" if found["closing"] else " ")


class Loader(filesystem.Loader):
    def get_contents(self, origin: Origin) -> str:
        source = super().get_contents(origin)
        return _LINE_BREAK.sub(_joined, source) if origin.name.endswith(".html") else source


class _Template(django.Template):
    def render(self, context: Any = None, request: HttpRequest | None = None) -> SafeString:
        """Django leaves the values in a cycle, where large arrays and texts await a collection."""
        outer = make_context(None, request)
        with outer.push(context or {}):
            return self.template.render(outer)


class Templates(django.DjangoTemplates):
    def get_template(self, template_name: str) -> django.Template:
        return _Template(self.engine.get_template(template_name), self)
