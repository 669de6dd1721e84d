"""Templates are indented for reading. In a table of thousands of cells that is most of the page."""

import re

from django.template import Origin
from django.template.loaders import filesystem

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
