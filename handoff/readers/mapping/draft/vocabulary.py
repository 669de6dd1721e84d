"""The words that researchers use in names, by what they mean. A name is only ever a prior."""

import re
from collections.abc import Callable, Collection, Iterable

from handoff.readers.mapping.columns import Column, words_of
from handoff.readers.mapping.expressions import literal


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


ID = words("id key uuid uid idx index")
NUMBER = (*ID, "no", "number", "num")
CHAIN = words(
    "chain run session trace conversation episode trajectory thread dialogue relay game debate"
)
TASK = words(
    "task problem item question qid pid case example sample instance scenario doc document story "
    "brief article topic query prompt passage ticket record sentence claim puzzle word"
)
MODEL = words("model llm engine backbone checkpoint")
CONDITION = words(
    "condition cond arm treatment variant strategy protocol method setting mode policy scheme "
    "intervention ablation setup approach architecture pipeline system technique regime style "
    "format config configuration experiment framework topology"
)
FACTOR = (
    *CONDITION,
    *words("temperature temp depth severity level language lang limit budget noise pivot k"),
    *words("persona effort algorithm compressor ratio size agents rounds hops direction type"),
    *words("dataset benchmark provider"),
)
# What a task may be sorted by, though nobody set it.
TASK_KIND = words("dataset benchmark domain category difficulty subject split task topic genre")
REPEAT = words("repeat rep repetition replicate trial epoch seed run")
BASELINE = words("baseline base control vanilla direct")
# What levels of a condition are often called.
LEVEL = (
    *BASELINE,
    *words("single naive plain standard with without no off on zero ours oracle cot rag multi"),
    *words("treatment ablation full none solo random"),
)
STEP = words("stage step hop round turn")
SPEAKER = words("agent role speaker author sender")
# Either a step of one run or one more run: only the data can tell.
STEP_OR_REPEAT = words("iteration iter attempt pass position")
TURN = (*STEP, "generation", "gen", "phase", "cycle", *STEP_OR_REPEAT)
STAGE = (*STEP, "generation", "gen", "phase", *SPEAKER, "node", "cycle", *STEP_OR_REPEAT)
STAGE_LIST = words(
    "stages hops steps calls turns agents rounds generations chain messages transcript trace "
    "trajectory history log conversation relay handoffs iterations events dialogue spans "
    "observations attempts revisions cycles debate phases"
)
RECORD_LIST = words(
    "results runs records chains trials samples examples rows data items episodes experiments "
    "tasks cases predictions games conditions models variants methods arms problems details "
    "instances entries sessions conversations repeats seeds strategies configs"
)
CHECKS = words("checks assertions tests criteria constraints rubric verdicts facts")
DETAIL_LIST = (
    *CHECKS,
    *words("documents docs contexts passages options choices tool tools claims evidence sources"),
    *words("entities references chunks retrieved keywords errors logprobs tokens meta votes"),
    *("templates", "usage"),
)
FIRST = words("initial original first")
FINAL = words("final last terminal")
LAST = (*FINAL, "after", "post")
# Who acts and what they write, in the order in which they usually do.
ROLES = (
    *words("first draft plan planner outline before pre forward decomposer researcher sender"),
    *words("teacher writer drafter generator proposer compressor summarizer summary translator"),
    *words("hinter hint hints clue clues solver executor worker coder analyst intermediate pro"),
    *words("affirmative con negative critic critique feedback reflection reviewer review checker"),
    *words("verifier verification back backward receiver reader student guesser guess refiner"),
    *words("refined revised revision corrected improved editor mediator moderator aggregator"),
    *("manager", "second", *LAST),
)
FEEDBACK = words("feedback critique critic reflection review hint")
REPLY = words(
    "output outputs response responses resp resps completion completions reply replies generation "
    "generated"
)
OUTPUT = (
    *REPLY,
    *words("prediction predictions predicted pred translation translations hypothesis"),
)
BODY = words("text content message msg")
WORK = words(
    "answer answers result summary solution reasoning explanation out code utterance rationale"
)
TEXT = (*BODY, *WORK)
RECEIVED = words("input inputs incoming received")
INPUT = (*RECEIVED, *words("prompt prompts in instruction request"))
GIVEN = words(
    "question input original source src problem query brief prompt passage document article "
    "instruction task context contexts"
)
START = (*GIVEN, *words("initial seed topic claim scenario"))
PLANTED = words("injected injection")
HANDOFF = (*words("handoff handed forwarded outgoing corrupted truncated perturbed"), *PLANTED)
ANSWER = words("answer prediction predicted pred guess")
GOLD = words("gold golden expected target reference references ref truth gt")
KEY = (*GOLD, "label", "true", "canonical")
FACTS = words("facts keywords entities required")
JUDGE = words("judge grader grading evaluator evaluation eval judgment judgement")
PASSED = words("correct correctness passed pass solved resolved em")
VERDICT = (*PASSED, "match", "right", "won")
LESSER_VERDICT = words("success succeeded successful verdict outcome accuracy acc accurate win")
RESULT = words("result score reward grade approved")
GRADE = (
    *RESULT,
    *words("judgment judgement status bucket category ok preserved survived retained kept held"),
    *words("present found met accepted valid"),
)
PASS_WORDS = words("correct pass passed success successful exact solved right full preserved win")
FAIL_WORDS = words("incorrect wrong fail failed failure lost partial unsolved loss")
ERROR = words("error exception err traceback errors")
BROKEN = words("error errored timeout crashed exception aborted")
SCORE = words(
    "score scores metric metrics accuracy acc bleu rouge meteor chrf chr bert bertscore comet "
    "similarity sim cosine recall precision f em reward fidelity rating retention coverage overlap "
    "faithfulness quality drift rate eval distance"
)
COUNT = words("tokens token count num n total length len chars words bytes calls")
DURATION = words("latency duration elapsed runtime time times seconds ms")
AVERAGE = words("mean avg average std stdev median accuracy ci stderr")
TOTALS = (*AVERAGE, "rate", "n", "total", "count", "p", "pct")
ASIDE = words(
    "system error exception traceback description meta metadata config template title name id "
    "url path file filename hash sha ref timestamp date caption schema version"
)
SUMMARY = words(
    "summary stats statistics analysis aggregate aggregated report overview totals metrics"
)
COPY = words("checkpoint ckpt partial latest backup copy tmp temp progress intermediate interim")

NAMING = (*NUMBER, "name", "label", "slug", "title")
OUTCOMES = (
    *(*VERDICT, *LESSER_VERDICT, *SCORE, *OUTPUT, *ANSWER, *DURATION, "tokens"),
    *("final", "detected", "failure", "finish", "stop", "status", "cost", "usage", "gold"),
)
MEASURES = (*SCORE, *VERDICT, *LESSER_VERDICT, *OUTPUT, *TEXT, *COUNT, *DURATION)
# Words for a kind of field, which is never the name of a condition.
NO_LEVEL = (*MEASURES, *INPUT, *KEY, *ID, *TOTALS, *ASIDE, *words("cost min max is word char"))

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
    is_letter = re.fullmatch("[A-Da-d]", name) is not None
    parts = words_of(name)
    return is_letter or has(name, FIRST, ROLES) or (len(parts) > 1 and parts[0] in STAGE)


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
