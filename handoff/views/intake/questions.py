"""A mapping's review laid out for the editor: its doubts, its three answers and the totals."""

from collections.abc import Collection
from hashlib import sha256
from pathlib import PurePosixPath
from typing import Any

from handoff.readers.mapping.draft import QUESTIONS, Answer, Doubt, Question, Review

_TOTALS = 100


def laid_out(review: Review, settled: Collection[str]) -> dict[str, Any]:
    still_open = unsettled(review, settled)

    totals = sorted(review.totals, key=lambda total: total.matches)[:_TOTALS]
    is_one_file = len({total.file for total in totals}) == 1

    def shown(doubt: Doubt) -> dict[str, Any]:
        return {"text": doubt.text, "question": doubt.question, "key": _doubt_key(doubt, review)}

    return {
        "doubts": list(map(shown, still_open)),
        "settled_doubts": [shown(doubt) for doubt in review.doubts if doubt not in still_open],
        "questions": [
            {
                "name": name,
                "title": title,
                "answer": review.answers[name],
                "doubts": [_doubt_key(d, review) for d in still_open if d.question == name],
            }
            for name, title in QUESTIONS.items()
        ],
        "totals": [
            (total, PurePosixPath(total.file).name if is_one_file else total.file)
            for total in totals
        ],
        "total_count": len(review.totals),
        "differing": sum(not total.matches for total in review.totals),
    }


def unsettled(review: Review, settled: Collection[str]) -> list[Doubt]:
    return [doubt for doubt in review.doubts if _doubt_key(doubt, review) not in settled]


def key_of(question: Question, answer: Answer) -> str:
    """Choosing an answer also settles the doubt that would ask whether another is better."""
    return _digest(f"{question} {answer.says}")


def _doubt_key(doubt: Doubt, review: Review) -> str:
    """A doubt that an edit brings up, or rewords, is a new one."""
    if doubt.is_a_choice:
        return key_of(doubt.question, review.answers[doubt.question])
    return _digest(doubt.text)


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:12]
