"""Each quick way of reading a text gives what the general way does."""

import random

from scoring.memo import Memo
from scoring.rules import markup
from scoring.rules.edits import Edited
from scoring.rules.matching import Search
from scoring.rules.text import Text
from scoring.values import key_of

PIECES = [
    "*",
    "*",
    "**",
    "**",
    " ",
    " ",
    "\n",
    "\n\n",
    "a",
    "b",
    "2",
    ".",
    ")",
    "\\",
    "é",
    "…",
    "-",
]


def texts():
    chance = random.Random(3)
    return ("".join(chance.choices(PIECES, k=chance.randint(1, 12))) for _ in range(5_000))


def test_simple_stars_are_rendered_as_any_emphasis_is():
    for text in texts():
        quick, general = markup._stars(text), markup._emphasis("*")(text)
        assert Edited(text, quick).text == Edited(text, general).text, text


def test_a_fact_is_held_exactly_where_its_check_would_pass():
    searches = [Search(value, value) for value in ("a", "2", "a b", "é")]
    for text in map(Text, texts()):
        assert [s.passes(text) for s in searches] == [s(text).passed for s in searches], text.raw


def test_values_that_python_calls_equal_are_remembered_apart():
    assert len({key_of({"value": value}) for value in (1, 1.0, True, "1")}) == 4


def test_a_memo_forgets_once_its_keys_fill_it():
    memo = Memo()
    for letter in "abc":
        assert memo.get(letter * 500_000, letter.upper) == letter.upper()
    assert list(memo.known.values()) == ["C"]
