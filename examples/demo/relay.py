"""Relay briefs through three language models and save the transcripts as handoff/1 JSON Lines."""

import argparse
import json
import re
import sys
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

Record = dict[str, Any]

EXPERIMENT = "demo-relay"
MAX_NEW_TOKENS = 70
BATCH_SIZE = 24

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MEDIUM = "HuggingFaceTB/SmolLM2-360M-Instruct"
FLAN = "google/flan-t5-base"

ROLES = {"A": "requester", "B": "coordinator", "C": "buyer"}
ROUTES = [
    (SMALL, SMALL, SMALL),
    (MEDIUM, MEDIUM, MEDIUM),
    (FLAN, FLAN, FLAN),
    (MEDIUM, SMALL, SMALL),
    (SMALL, MEDIUM, MEDIUM),
    (MEDIUM, FLAN, MEDIUM),
]

SUMMARY = "Shorten this text without losing the budget, quantity, day, place or order code."
TEMPLATE = (
    "Extract the quantity, budget, day, place and order code from this text as a list, "
    'in the form "Quantity: ..., Budget: ..., Day: ..., Place: ..., Order code: ...".'
)


@dataclass(frozen=True)
class Condition:
    name: str
    instruction: str
    word_limit: int | None = None
    attach_original: bool = False


CONDITIONS = [
    Condition("free-summary", SUMMARY),
    Condition("fixed-template", TEMPLATE),
    Condition("word-limit", SUMMARY, word_limit=35),
    Condition("original-attached", SUMMARY, attach_original=True),
]


class Model:
    """A local model that decodes greedily, and so needs to answer each prompt only once."""

    def __init__(self, name: str) -> None:
        self.name = name.rpartition("/")[2]
        self.is_chat = not AutoConfig.from_pretrained(name).is_encoder_decoder
        loader = AutoModelForCausalLM if self.is_chat else AutoModelForSeq2SeqLM
        self.network = loader.from_pretrained(name, dtype=torch.bfloat16)
        self.tokenizer = AutoTokenizer.from_pretrained(
            name, padding_side="left" if self.is_chat else "right"
        )
        self.replies: dict[str, Record] = {}

    def answer(self, prompts: list[str]) -> list[Record]:
        """Give each prompt's `output`, `tokens_in` and `tokens_out`."""
        # Prompts of like length share a batch, which saves padding.
        new = sorted(set(prompts) - set(self.replies), key=lambda prompt: (len(prompt), prompt))
        for start in range(0, len(new), BATCH_SIZE):
            batch = new[start : start + BATCH_SIZE]
            self.replies.update(zip(batch, self.generate(batch), strict=True))
            print(f"{self.name}: {start + len(batch)}/{len(new)}", file=sys.stderr)
        return [self.replies[prompt] for prompt in prompts]

    def generate(self, prompts: list[str]) -> list[Record]:
        if self.is_chat:
            chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
            inputs = self.tokenizer.apply_chat_template(
                chats, add_generation_prompt=True, padding=True, return_tensors="pt"
            )
        else:
            inputs = self.tokenizer(prompts, padding=True, return_tensors="pt")
        rows = self.network.generate(**inputs, do_sample=False, max_new_tokens=MAX_NEW_TOKENS)
        # A chat model's rows begin with the prompt, an encoder-decoder's with one start token.
        skip = inputs["input_ids"].shape[1] if self.is_chat else 1
        end = self.tokenizer.eos_token_id
        return [
            {
                "output": self.tokenizer.decode(tokens, skip_special_tokens=True),
                "tokens_in": int(mask.sum()),
                "tokens_out": tokens.index(end) + 1 if end in tokens else len(tokens),
            }
            for tokens, mask in zip(rows[:, skip:].tolist(), inputs["attention_mask"], strict=True)
        ]


@cache
def load_model(name: str) -> Model:
    return Model(name)


def next_input(brief: Record, calls: list[Record], condition: Condition) -> str:
    if not calls:
        return brief["text"]
    handoff = calls[-1].get("handoff", calls[-1]["output"])
    if condition.attach_original:
        return f"{handoff}\n\nOriginal request: {brief['text']}"
    return handoff


def cut_to_limit(call: Record, word_limit: int) -> None:
    """Record a `handoff` where the output is too long to be passed on whole."""
    words = list(re.finditer(r"\S+", call["output"]))
    if len(words) > word_limit:
        call["handoff"] = call["output"][: words[word_limit - 1].end()]


def fact_check(name: str, value: str | float, final_output: str) -> Record:
    return {
        "name": name,
        "rule": {"type": "contains" if isinstance(value, str) else "number", "value": value},
        "carried": True,
        # Naive on purpose: the dashboard applies the rule and shows where this verdict is wrong.
        "claimed": str(value) in final_output,
    }


def chain_record(brief: Record, condition: Condition, calls: list[Record]) -> Record:
    models = {call["model"] for call in calls}
    return {
        "experiment": EXPERIMENT,
        "task": brief["task"],
        # A mixed route names no model, so the dashboard labels it by its stages' models.
        **({"model": models.pop()} if len(models) == 1 else {}),
        "condition": condition.name,
        "calls": calls,
        "checks": [
            fact_check(name, value, calls[-1]["output"]) for name, value in brief["facts"].items()
        ],
    }


def relay(briefs: list[Record], route: tuple[str, ...], condition: Condition) -> list[Record]:
    """Take all briefs down one route, a stage at a time so that they can be batched."""
    transcripts: list[list[Record]] = [[] for _ in briefs]
    for (stage, role), name in zip(ROLES.items(), route, strict=True):
        model = load_model(name)
        inputs = [
            next_input(brief, calls, condition)
            for brief, calls in zip(briefs, transcripts, strict=True)
        ]
        replies = model.answer([f"{condition.instruction}\n\n{text}" for text in inputs])
        for calls, text, reply in zip(transcripts, inputs, replies, strict=True):
            call = {
                "stage": stage,
                "role": role,
                "model": model.name,
                "instruction": condition.instruction,
                "input": text,
                **reply,
            }
            calls.append(call)
            hands_on = len(calls) < len(route)
            if hands_on and condition.word_limit:
                cut_to_limit(call, condition.word_limit)
    return [
        chain_record(brief, condition, calls)
        for brief, calls in zip(briefs, transcripts, strict=True)
    ]


def is_brief(value: object) -> bool:
    match value:
        case {"task": str(), "text": str(), "facts": dict()}:
            return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the JSON Lines file to write")
    parser.add_argument(
        "--briefs",
        type=Path,
        default=Path(__file__).with_name("briefs.json"),
        help="a JSON array of briefs (default: briefs.json beside this script)",
    )
    args = parser.parse_args()
    try:
        briefs = json.loads(args.briefs.read_bytes())
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {args.briefs}: {error}")
    if not isinstance(briefs, list) or not briefs or not all(map(is_brief, briefs)):
        parser.error(f"{args.briefs} must be an array of objects with task, text and facts")
    try:
        # A run takes long, so an earlier result is never overwritten.
        output = args.output.open("x", encoding="utf-8")
    except OSError as error:
        parser.error(f"cannot create {args.output}: {error.strerror}")
    with output:
        for route, condition in product(ROUTES, CONDITIONS):
            for chain in relay(briefs, route, condition):
                print(json.dumps(chain, separators=(",", ":")), file=output, flush=True)


if __name__ == "__main__":
    main()
