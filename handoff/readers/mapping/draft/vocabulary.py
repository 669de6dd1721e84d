"""The words that researchers use in names, by what they mean. A name is only ever a prior."""

import re
from collections.abc import Callable, Collection, Iterable

from handoff.readers.mapping.columns import Column, words_of
from handoff.readers.mapping.expressions import literal


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


ID = _words("id key uuid uid idx index")
NUMBER = (*ID, "no", "number", "num")
CHAIN = _words(
    "chain run session trace conversation episode trajectory thread dialogue relay game debate"
)
TASK = _words(
    "task problem item question qid pid case example sample instance scenario doc document story "
    "brief article topic query prompt passage ticket record sentence claim puzzle word"
)
MODEL = _words("model llm engine backbone checkpoint")
CONDITION = _words(
    "condition cond arm treatment variant strategy protocol method setting mode policy scheme "
    "intervention ablation setup approach architecture pipeline system technique regime style "
    "format config configuration experiment framework topology"
)
FACTOR = (
    *CONDITION,
    *_words("temperature temp depth severity level language lang limit budget noise pivot k"),
    *_words("persona effort algorithm compressor ratio size agents rounds hops direction type"),
    *_words("dataset benchmark provider"),
)
# What a task may be sorted by, though nobody set it.
TASK_KIND = _words("dataset benchmark domain category difficulty subject split task topic genre")
REPEAT = _words("repeat rep repetition replicate trial epoch seed run")
BASELINE = _words("baseline base control vanilla direct")
# What levels of a condition are often called.
LEVEL = (
    *BASELINE,
    *_words("single naive plain standard with without no off on zero ours oracle cot rag multi"),
    *_words("treatment ablation full none solo random"),
)
STEP = _words("stage step hop round turn")
SPEAKER = _words("agent role speaker author sender")
# Either a step of one run or one more run: only the data can tell.
STEP_OR_REPEAT = _words("iteration iter attempt pass position")
TURN = (*STEP, "generation", "gen", "phase", "cycle", *STEP_OR_REPEAT)
STAGE = (*STEP, "generation", "gen", "phase", *SPEAKER, "node", "cycle", *STEP_OR_REPEAT)
STAGE_LIST = _words(
    "stages hops steps calls turns agents rounds generations chain messages transcript trace "
    "trajectory history log conversation relay handoffs iterations events dialogue spans "
    "observations attempts revisions cycles debate phases"
)
RECORD_LIST = _words(
    "results runs records chains trials samples examples rows data items episodes experiments "
    "tasks cases predictions games conditions models variants methods arms problems details "
    "instances entries sessions conversations repeats seeds strategies configs"
)
CHECKS = _words("checks assertions tests criteria constraints rubric verdicts facts")
DETAIL_LIST = (
    *CHECKS,
    *_words("documents docs contexts passages options choices tool tools claims evidence sources"),
    *_words("entities references chunks retrieved keywords errors logprobs tokens meta votes"),
    *("templates", "usage"),
)
FIRST = _words("initial original first")
FINAL = _words("final last terminal")
LAST = (*FINAL, "after", "post")
# Who acts and what they write, in the order in which they usually do.
ROLES = (
    *_words("first draft plan planner outline before pre forward decomposer researcher sender"),
    *_words("teacher writer drafter generator proposer compressor summarizer summary translator"),
    *_words("hinter hint hints clue clues solver executor worker coder analyst intermediate pro"),
    *_words("affirmative con negative critic critique feedback reflection reviewer review checker"),
    *_words("verifier verification back backward receiver reader student guesser guess refiner"),
    *_words("refined revised revision corrected improved editor mediator moderator aggregator"),
    *("manager", "second", *LAST),
)
FEEDBACK = _words("feedback critique critic reflection review hint")
REPLY = _words(
    "output outputs response responses resp resps completion completions reply replies generation "
    "generated"
)
OUTPUT = (
    *REPLY,
    *_words("prediction predictions predicted pred translation translations hypothesis"),
)
BODY = _words("text content message msg")
WORK = _words(
    "answer answers result summary solution reasoning explanation out code utterance rationale"
)
TEXT = (*BODY, *WORK)
RECEIVED = _words("input inputs incoming received")
INPUT = (*RECEIVED, *_words("prompt prompts in instruction request"))
GIVEN = _words(
    "question input original source src problem query brief prompt passage document article "
    "instruction task context contexts"
)
START = (*GIVEN, *_words("initial seed topic claim scenario"))
PLANTED = _words("injected injection")
HANDOFF = (*_words("handoff handed forwarded outgoing corrupted truncated perturbed"), *PLANTED)
ANSWER = _words("answer prediction predicted pred guess")
GOLD = _words("gold golden expected target reference references ref truth gt")
KEY = (*GOLD, "label", "true", "canonical")
FACTS = _words("facts keywords entities required")
JUDGE = _words("judge grader grading evaluator evaluation eval judgment judgement")
PASSED = _words("correct correctness passed pass solved resolved em")
VERDICT = (*PASSED, "match", "right", "won")
LESSER_VERDICT = _words("success succeeded successful verdict outcome accuracy acc accurate win")
RESULT = _words("result score reward grade approved")
GRADE = (
    *RESULT,
    *_words("judgment judgement status bucket category ok preserved survived retained kept held"),
    *_words("present found met accepted valid"),
)
PASS_WORDS = _words("correct pass passed success successful exact solved right full preserved win")
FAIL_WORDS = _words("incorrect wrong fail failed failure lost partial unsolved loss")
ERROR = _words("error exception err traceback errors")
BROKEN = _words("error errored timeout crashed exception aborted")
SCORE = _words(
    "score scores metric metrics accuracy acc bleu rouge meteor chrf chr bert bertscore comet "
    "similarity sim cosine recall precision f em reward fidelity rating retention coverage overlap "
    "faithfulness quality drift rate eval distance"
)
COUNT = _words("tokens token count num n total length len chars words bytes calls")
DURATION = _words("latency duration elapsed runtime time times seconds ms")
AVERAGE = _words("mean avg average std stdev median accuracy ci stderr")
TOTALS = (*AVERAGE, "rate", "n", "total", "count", "p", "pct")
ASIDE = _words(
    "system error exception traceback description meta metadata config template title name id "
    "url path file filename hash sha ref timestamp date caption schema version"
)
SUMMARY = _words(
    "summary stats statistics analysis aggregate aggregated report overview totals metrics"
)
COPY = _words("checkpoint ckpt partial latest backup copy tmp temp progress intermediate interim")

NAMING = (*NUMBER, "name", "label", "slug", "title")
OUTCOMES = (
    *(*VERDICT, *LESSER_VERDICT, *SCORE, *OUTPUT, *ANSWER, *DURATION, "tokens"),
    *("final", "detected", "failure", "finish", "stop", "status", "cost", "usage", "gold"),
)
MEASURES = (*SCORE, *VERDICT, *LESSER_VERDICT, *OUTPUT, *TEXT, *COUNT, *DURATION)
# Words for a kind of field, which is never the name of a condition.
NO_LEVEL = (*MEASURES, *INPUT, *KEY, *ID, *TOTALS, *ASIDE, *_words("cost min max is word char"))

MODEL_NAME = re.compile(
    r"gpt|claude|llama|mistral|mixtral|gemini|gemma|qwen|deepseek|sonnet|haiku|opus|grok|olmo|kimi"
    r"|smollm|flan|vicuna|davinci|glm|(?<![a-z])phi-?\d|(?<![a-z])o[134]\b|\db(?![a-z\d])",
    re.IGNORECASE,
)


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


def says(column: Column, *names: Iterable[str]) -> bool:
    """Whether its name, or that of an object around it, has one of the words."""
    return not all(map(column.words.isdisjoint, names))


def named(column: Column, *names: Iterable[str]) -> bool:
    return not all(map(column.name_words.isdisjoint, names))


def has(name: str, *names: Iterable[str]) -> bool:
    return not all(map(set(words_of(name)).isdisjoint, names))


def is_stage_name(name: str) -> bool:
    """Such as B, verifier or round_2."""
    words = words_of(name)
    return (
        re.fullmatch("[A-Da-d]", name) is not None
        or has(name, FIRST, ROLES)
        or (len(words) > 1 and words[0] in STAGE)
    )


def are_models(names: Collection[str]) -> bool:
    models = sum(len(name) < 80 and MODEL_NAME.search(name) is not None for name in names)
    return models * 2 > len(names)


def are_collections(names: Collection[str]) -> bool:
    """Such as results, or generations and evaluations."""
    known = {*RECORD_LIST, *STAGE_LIST, *OUTPUT, "evaluations", "scores", "raw", "all", "detailed"}
    return sum({*words_of(name)} <= known for name in names) * 2 > len(names)


def are_levels(names: Iterable[str]) -> bool:
    return any(has(name, LEVEL) for name in names)


def is_label(column: Column) -> bool:
    return column.is_label and column.kind != "boolean"


def is_number(column: Column) -> bool:
    return column.kind == "number"


def is_text(column: Column) -> bool:
    return column.kind == "text"


def expressions(**columns: Column | None) -> dict[str, str]:
    return {key: column.expression for key, column in columns.items() if column}


def listed(names: Iterable[str]) -> str:
    """Fixed texts as an expression for a list."""
    return f"[{', '.join(map(literal, names))}]"
