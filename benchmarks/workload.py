"""Invented chains: 3 models x 4 conditions, 3 stages and 8 checks each, about 8 kB a chain."""

import json
import random
from itertools import accumulate, pairwise, product
from pathlib import Path
from typing import Any

SEED = 7
MODELS = {"model-s": 0.93, "model-m": 0.96, "model-l": 0.985}
CONDITIONS = {"summary": 0.97, "template": 0.99, "word-limit": 0.95, "attached": 1.0}
CHECKS, CARRIED = 8, 4
WORDS_A_TEXT = 165

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
_words = random.Random(SEED)
VOCABULARY = ["".join(_words.choices(_SYLLABLES, k=_words.randint(2, 3))) for _ in range(6000)]
# Word frequencies fall off as in prose, so that the text compresses about as prose does.
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))
ABSENT_WORD = "zyzzyva"
# What `as_models_write` does to single words, in every output.
_FLOURISHES = (
    *("## {}", "{}\n\n", "\n- **{}:**", "\n- **{}:**", "\n- **{}:**", "**{}**", "*{}*", "`{}`"),
    *("“{}”", "“{}”", "it’s {}", "it’s {}", "{} —", "{} –", "{}…", "{} ✅", "🎉 {}", "⚠️ {}"),
)


def write(path: Path, count: int, words: int = WORDS_A_TEXT, styled: bool = False) -> None:
    """A shorter workload is the start of a longer one. `styled` changes no word and no verdict."""
    chance, style = random.Random(SEED), random.Random(SEED)
    cells = list(product(MODELS, CONDITIONS))
    with path.open("w") as file:
        for number in range(count):
            task, cell = divmod(number, len(cells))
            chain = _chain(chance, words, number, task, *cells[cell])
            for call, following in pairwise([*chain["calls"], {}]) if styled else ():
                call["output"] = following["input"] = as_models_write(style, call["output"])
            file.write(json.dumps(chain) + "\n")


def as_models_write(chance: random.Random, text: str) -> str:
    """With a heading, a list, emphasis, code, curly quotes, dashes, an ellipsis and emoji."""
    words = text.split(" ")
    places = [0, 3, *chance.sample(range(4, len(words)), len(_FLOURISHES) - 2)]
    for place, flourish in zip(places, _FLOURISHES, strict=True):
        words[place] = flourish.format(words[place])
    return " ".join(words)


def _chain(
    chance: random.Random, words: int, number: int, task: int, model: str, condition: str
) -> dict[str, Any]:
    facts = [f"ref{index}x{task}z" for index in range(CHECKS)]
    kept, received, calls = facts, _text(chance, words, facts), []
    for stage in "ABC":
        kept = [fact for fact in kept if chance.random() < MODELS[model] * CONDITIONS[condition]]
        output = _text(chance, words, kept)
        usage = {"tokens_in": len(received) // 4, "tokens_out": len(output) // 4}
        latency = chance.randint(300, 3000)
        calls.append(
            {"stage": stage, "input": received, "output": output, **usage, "latency_ms": latency}
        )
        received = output
    return {
        "id": str(number),
        "task": f"task-{task}",
        "model": model,
        "condition": condition,
        "calls": calls,
        "checks": [
            {
                "name": f"fact-{i}",
                "rule": {"type": "contains", "value": fact},
                "carried": i < CARRIED,
            }
            for i, fact in enumerate(facts)
        ],
        "claimed": {"passed": len(kept) == CHECKS or chance.random() < 0.02},
    }


def _text(chance: random.Random, length: int, facts: list[str]) -> str:
    words = chance.choices(VOCABULARY, cum_weights=_WEIGHTS, k=length)
    for fact in facts:
        words.insert(chance.randrange(len(words)), fact)
    return " ".join(words).capitalize() + "."
