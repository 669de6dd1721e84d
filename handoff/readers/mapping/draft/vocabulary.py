"""The words that researchers use in field names, by what they mean. Best first."""

import re
from collections.abc import Callable, Collection, Iterable

from handoff.readers.mapping.columns import Column


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


ID = _words("id key uuid uid idx index")
CHAIN = _words("chain run session trace conversation episode trajectory thread dialogue relay")
TASK = _words(
    "task problem item question qid case example sample instance scenario doc document story "
    "brief article topic query prompt passage ticket"
)
MODEL = _words("model llm engine backbone checkpoint")
CONDITION = _words(
    "condition cond arm treatment variant strategy protocol method setting mode policy scheme "
    "intervention ablation setup style format config"
)
REPEAT = _words("repeat rep repetition replicate trial epoch attempt seed iteration run")
FACTOR = (
    *CONDITION,
    *_words("type temperature temp depth severity level language lang limit budget noise"),
    *_words("difficulty topology persona effort"),
)
STAGE = _words("stage step hop agent role speaker node phase turn round generation position")
STAGE_LIST = _words(
    "stages hops steps calls turns agents rounds generations chain messages transcript trace "
    "trajectory history pipeline log outputs responses conversation relay handoffs"
)
RECORD_LIST = _words(
    "results runs records chains trials samples examples rows data items episodes experiments "
    "conditions models tasks cases evaluations"
)
ROLES = _words(
    "planner executor solver verifier reviewer writer critic worker sender receiver researcher "
    "summarizer coder editor manager analyst drafter checker"
)
OUTPUT = _words(
    "output response completion reply out generation generated text content message msg answer "
    "summary result"
)
INPUT = _words("input incoming received prompt in instruction request")
HANDOFF = _words(
    "handoff handed forwarded sent outgoing after injected corrupted truncated perturbed"
)
START = _words(
    "question input original initial source problem query brief prompt passage document "
    "instruction task"
)
ANSWER = _words("answer prediction predicted pred")
EXPECTED = _words("gold expected target reference truth label solution")
FACTS = _words("facts keywords entities required")
VERDICT = _words("passed pass correct success succeeded solved resolved verdict outcome result")
CHECK_VERDICT = (*VERDICT, *_words("ok held kept preserved retained survived present found met"))
CHECKS = _words("checks assertions tests criteria constraints rubric verdicts facts")
ERROR = _words("error exception err traceback")
BROKEN = _words("error errored timeout crashed exception aborted")
SCORE = _words(
    "score scores metrics accuracy acc bleu rouge meteor chr bert similarity recall precision f "
    "reward fidelity rating retention coverage overlap faithfulness quality drift"
)
COUNT = _words("tokens token count num n total length len time ms bytes")
DURATION = _words("latency duration elapsed runtime time")
ASIDE = _words(
    "system error exception reason rationale explanation note notes comment description "
    "judge grader meta metadata config template evidence title name id url path"
)

MODEL_NAME = re.compile(
    r"gpt|claude|llama|mistral|mixtral|gemini|gemma|qwen|deepseek|sonnet|haiku|opus|grok|olmo"
    r"|smollm|flan|\bphi-?\d|\bo[134]\b|\d+b\b",
    re.IGNORECASE,
)
REPEAT_NAME = re.compile(rf"({'|'.join(REPEAT)})[-_ ]?\d+", re.IGNORECASE)


def best(
    columns: Iterable[Column],
    names: tuple[str, ...],
    fits: Callable[[Column], bool],
    beside: Collection[str] | None = None,
) -> Column | None:
    """The fitting column whose own name has the best of `names`, and least else.

    With `beside`, its name may have no further words than those.
    """
    ranked = []
    for column in columns:
        hits = column.name_words.intersection(names)
        others = column.name_words - hits
        if hits and (beside is None or others.issubset(beside)) and fits(column):
            spare = len(others.difference(beside or ()))
            ranked.append(((spare, min(map(names.index, hits)), len(column.path)), column))
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None


def says(column: Column, names: Iterable[str]) -> bool:
    return not column.words.isdisjoint(names)


def is_label(column: Column) -> bool:
    return column.is_label and column.kind != "boolean"


def is_number(column: Column) -> bool:
    return column.kind == "number"


def is_text(column: Column) -> bool:
    return column.kind == "text"


def expressions(**columns: Column | None) -> dict[str, str]:
    return {key: column.expression for key, column in columns.items() if column}
