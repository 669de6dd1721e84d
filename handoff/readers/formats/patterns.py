"""Other tools' text assertions as `regex` rules, where those decide exactly as the tool does.

The `contains` rule would not: it also folds spacing and keeps to word boundaries.
"""

import re

from scoring.rules.base import Undecidable
from scoring.rules.matching import compile_pattern
from scoring.values import Json

# Syntax that JavaScript and RE2 do not share, or read differently.
_UNEVEN_SYNTAX = re.compile(r"\\[^dDwWsSbBnrt\W]|\(\?[^:]|\[\^?\]|\[:")
# Characters on which their `.`, `\s` and counts of characters differ.
_UNEVEN_TEXT = re.compile(r"[^\S \t\n\f]|[\ufeff\U00010000-\U0010ffff]")
_SPECIAL = re.compile(r"[\\.^$*+?()\[\]{}|]")
# Letters whose lower case, case fold and RE2's fold do not agree on an ASCII match.
_UNEVEN_CASE = re.compile("[ßŉſİǰẖ-ẚẞﬀ-ﬆ]")


def substring_rule(
    values: list[str], text: str, *, ignore_case: bool = False, form: str = "{}"
) -> Json | None:
    """Passes where any of the values is in the text. `form` anchors it, as "^{}" does."""
    if not values or not all(values):
        return None
    if ignore_case and (not all(map(str.isascii, values)) or _UNEVEN_CASE.search(text)):
        return None
    literals = "|".join(_SPECIAL.sub(r"\\\g<0>", value) for value in values)
    return _rule(("(?i)" if ignore_case else "") + form.format(literals))


def javascript_rule(pattern: str, text: str) -> Json | None:
    return None if _UNEVEN_SYNTAX.search(pattern) or _UNEVEN_TEXT.search(text) else _rule(pattern)


def _rule(pattern: str) -> Json | None:
    try:
        compile_pattern(pattern)
    except (Undecidable, UnicodeError):
        return None
    return {"type": "regex", "pattern": pattern}
