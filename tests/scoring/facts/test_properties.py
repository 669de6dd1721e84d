"""What must hold of any chain, tried on seeded random ones."""

import random

import pytest

from scoring.facts.follow import follow
from scoring.facts.results import State
from tests.scoring.facts.relays import fates, relay

PIECES = [
    *[
        "$",
        "£",
        "€",
        "%",
        "-",
        "−",
        "–",
        "/",
        ":",
        ".",
        ",",
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        "**",
        "`",
        "#",
        "@",
        "\\",
        "^",
        "°",
        "=",
        "_",
        "'",
        '"',
        "&",
        "½",
        "…",
        "İ",
        "ß",
        "ﬁ",
        "̈",
        "\x00",
        "🎉",
    ],
    *[
        "0",
        "1",
        "2",
        "07",
        "12",
        "31",
        "950",
        "2026",
        "1,400",
        "1.400",
        "1e9999",
        "3.5",
        "٣٥",
        "５",
        "三",
        "十",
        "万",
        "元",
        "年",
        "月",
        "日",
        "時",
        "²",
        "①",
    ],
    *[
        "one",
        "half",
        "a",
        "dozen",
        "and",
        "million",
        "point",
        "third",
        "quarter",
        "past",
        "minus",
        "hour",
        "km",
        "m",
        "k",
        "pm",
        "degrees",
    ],
    *[
        "March",
        "may",
        "Friday",
        "Dr.",
        "Maria",
        "of",
        "van",
        "US",
        "The",
        "KT",
        "v",
        "Zürich",
        "gym",
        "the",
        "pounds",
        "le",
        "la",
        "des",
        "und",
    ],
    *["\n", "\n1. ", "<think>", "</think>", "https://", "example.org", ".py", '{"a": "', "\\u00e9"],
]
SENTENCES = {
    "The deposit is {} in cash.": lambda r: f"${r.randint(100, 9999):,}",
    "Bring {} folding chairs.": lambda r: str(r.randint(13, 99)),
    "The lease ends on {}.": lambda r: f"{r.randint(1, 28)} March 2026",
    "Doors open at {}.": lambda r: f"{r.randint(1, 11)}:{r.randint(10, 59)} pm",
    "Quote the booking {}.": lambda r: f"KT-{r.randint(100, 999)}",
    "The discount is {}.": lambda r: f"{r.randint(2, 60)}%",
    "The crate weighs {}.": lambda r: f"{r.randint(100, 900)} kg",
}


def noise(chance):
    return "".join(chance.choice(PIECES) + chance.choice(("", " ", " ")) for _ in range(40))


@pytest.mark.parametrize("seed", range(4))
def test_any_texts_give_a_step_a_hop_and_places_inside_them(seed):
    chance = random.Random(seed)
    for _ in range(60):
        chain = relay(noise(chance), noise(chance), noise(chance))
        for fact in follow(chain).facts:
            assert len(fact.steps) == 2
            assert (fact.at is None) == (fact.steps[-1].state is State.KEPT)
            for call, field, start, end in filter(
                None, [fact.place, *(s.place for s in fact.steps)]
            ):
                assert 0 <= start < end <= len(getattr(chain.calls[call], field))


@pytest.mark.parametrize("seed", range(4))
def test_a_copy_keeps_everything_and_silence_loses_everything(seed):
    chance = random.Random(seed)
    for _ in range(60):
        text = noise(chance)
        assert set(fates(relay(text, text, text)).values()) <= {"kept"}
        assert set(fates(relay(text, "")).values()) <= {"lost"}


def test_planted_changes_and_losses_are_found_in_any_order():
    chance = random.Random(1)
    for _ in range(100):
        source, output, expected = [], [], {}
        for sentence, value in SENTENCES.items():
            old, new = value(chance), value(chance)
            fate = chance.choice(("kept", "lost", new if new != old else "kept"))
            source.append(sentence.format(old))
            output += [sentence.format(old if fate == "kept" else new)] * (fate != "lost")
            expected[old] = fate
        chance.shuffle(output)
        assert fates(relay(" ".join(source), " ".join(output))) == expected
