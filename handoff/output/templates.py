"""Templates are indented for reading. In a table of thousands of cells that is most of the page."""

import re

from django.template import Origin
from django.template.loaders import filesystem

_LINE_BREAK = re.compile(r"(<(pre|textarea)\b.*?</\2>)|\s*\n\s*", re.DOTALL)


class Loader(filesystem.Loader):
    def get_contents(self, origin: Origin) -> str:
        return _LINE_BREAK.sub(lambda found: found[1] or " ", super().get_contents(origin))
