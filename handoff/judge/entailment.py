"""The local entailment model. Its libraries are the `[models]` extra, imported on first use."""

import hashlib
import os
from collections.abc import Collection, Iterator
from functools import cache
from importlib.util import find_spec
from typing import Any

from handoff.judge.client import Report
from handoff.judge.ledger import Ledger
from scoring.rules.asking import NO_ENTAILMENT, NoModel, Pair
from scoring.values import excerpt, storable, to_json

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-base"
BATCH_PAIRS = 16
MAX_TOKENS = 512


class Entailment:
    def __init__(self, ledger: Ledger) -> None:
        self.model = storable(os.environ.get("HANDOFF_FACT_MODEL", "").strip()) or DEFAULT_MODEL
        self._ledger = ledger
        self._fault: str | None = None

    def recall(self, pair: Pair) -> str | None:
        """Raises NoModel rather than give None, where asking would be no use."""
        reply = self._ledger.recall(self._hash_of(pair))
        if reply is None and (self._fault or not is_installed()):
            raise NoModel(self._fault or NO_ENTAILMENT)
        return reply

    def ask(self, pairs: Collection[Pair], report: Report) -> None:
        report(f"loading {self.model}, which is downloaded on first use")
        try:
            loaded = _load(self.model)
        except Exception as error:  # The libraries have no common one.
            said = excerpt(str(error).partition("\n")[0] or type(error).__name__, 160)
            self._fault = f"the local model {self.model} cannot be loaded ({storable(said)})"
            return
        for done, batch in _batches(pairs):
            report(f"the local model has read {done:,} of the next {len(pairs):,} statements")
            odds = zip(batch, _log_odds(*loaded, batch), strict=True)
            self._ledger.remember({self._hash_of(pair): f"{value:.3f}" for pair, value in odds})

    def _hash_of(self, pair: Pair) -> str:
        return hashlib.sha256(storable(to_json([self.model, *pair])).encode()).hexdigest()


@cache
def is_installed() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def _batches(pairs: Collection[Pair]) -> Iterator[tuple[int, list[Pair]]]:
    """Of like length, as each is padded to its longest."""
    in_order = sorted(pairs, key=lambda pair: len(pair.premise) + len(pair.statement))
    return ((at, in_order[at : at + BATCH_PAIRS]) for at in range(0, len(pairs), BATCH_PAIRS))


@cache
def _load(name: str) -> tuple[Any, Any, int]:
    """The tokenizer, the model, and which of its outputs is entailment."""
    # Several batches may share the cores, and a thread that spins would hold up the others.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    model = AutoModelForSequenceClassification.from_pretrained(name, trust_remote_code=False)
    outputs = {label.lower(): int(index) for index, label in model.config.id2label.items()}
    if "entailment" not in outputs or len(outputs) < 2:
        raise ValueError("it has no output named entailment")
    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    return tokenizer, model.float().eval(), outputs["entailment"]


def _log_odds(tokenizer: Any, model: Any, entailed: int, batch: list[Pair]) -> list[float]:
    import torch

    premises, statements = map(list, zip(*batch, strict=True))
    tokens = tokenizer(
        premises,
        statements,
        padding=True,
        truncation=True,
        max_length=MAX_TOKENS,
        return_tensors="pt",
    )
    with torch.inference_mode():
        logits = model(**tokens).logits
    others = [index for index in range(logits.shape[1]) if index != entailed]
    return list((logits[:, entailed] - logits[:, others].logsumexp(dim=1)).tolist())
