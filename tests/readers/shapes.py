"""One invented experiment, written down as different people would: 2 conditions on 12 tasks."""

import random
from itertools import product

TASKS = [f"t{number:02}" for number in range(12)]
CONDITIONS = ("baseline", "notes")
PASSES = {"baseline": 5, "notes": 9}
RUNS = list(product(CONDITIONS, TASKS))
WORDS = ("amber", "brook", "cedar", "dune", "ember", "fjord", "grove", "heath", "inlet", "knoll")


def text(*seed):
    words = random.Random(repr(seed)).choices(WORDS, k=14)
    return f"Here is a note on {' '.join(words)}."


def question(task):
    return f"What does the notice on door {task} say about opening?"


def said(condition, task):
    """The texts of a run, in their order."""
    return [text(condition, task, stage) for stage in range(2)]


def passed(condition, task):
    return TASKS.index(task) < PASSES[condition]


def flat(c, t, first="summary", second="response"):
    return dict(zip((first, second), said(c, t), strict=True))


def record(c, t):
    return {"id": t, "question": question(t), **flat(c, t), "correct": passed(c, t)}


def records(c, make=record):
    return [make(c, t) for t in TASKS]


def rate(c):
    return round(PASSES[c] / len(TASKS), 4)


def labelled(make=record, name="method"):
    return [{name: c, **make(c, t)} for c, t in RUNS]


def without(row, *names):
    return {name: value for name, value in row.items() if name not in names}


def chat(c, t):
    first, second = said(c, t)
    turns = [
        ("user", question(t)),
        ("assistant", first),
        ("user", "Check it."),
        ("assistant", second),
    ]
    return [{"role": role, "content": content} for role, content in turns]


def hop_rows(c, t):
    given = [question(t), said(c, t)[0]]
    return [
        {"sample_id": t, "hop": hop, "input_text": given[hop], "output_text": output}
        | {"is_correct": passed(c, t) if hop else False}
        for hop, output in enumerate(said(c, t))
    ]


SHAPES = {
    "a checkpoint and a table beside each file": {
        name: rows
        for c in CONDITIONS
        for name, rows in (
            (f"{c}.json", records(c)),
            (f"{c}.csv", records(c)),
            (f"{c}_checkpoint_6.json", records(c)[:6]),
        )
    },
    "a combined file beside its parts": {f"{c}.csv": records(c) for c in CONDITIONS}
    | {"all_results.csv": labelled()},
    "dated names": {
        f"results_{c}_2031010{n}_12000{n}.json": {"accuracy": rate(c), "results": records(c)}
        for n, c in enumerate(CONDITIONS, 1)
    },
    "dated folders with their settings": {
        name: content
        for n, c in enumerate(CONDITIONS, 1)
        for name, content in (
            (f"runs/2031-01-0{n}_10-00-00/results.jsonl", records(c)),
            (f"runs/2031-01-0{n}_10-00-00/config.json", {"strategy": c, "max_tokens": 99}),
            (f"runs/2031-01-0{n}_10-00-00/metrics.json", {"accuracy": rate(c)}),
        )
    },
    "a list for each condition, beside totals": {
        "r.json": {f"{c}_results": records(c) for c in CONDITIONS}
        | {f"{c}_accuracy": rate(c) for c in CONDITIONS}
    },
    "each condition's totals and details": {
        "r.json": {"config": {"seed": 1}}
        | {c: {"accuracy": rate(c), "total": 12, "details": records(c)} for c in CONDITIONS}
    },
    "conditions as objects in a task": {
        "r.json": [
            {"id": t, "question": question(t)}
            | {c: without(record(c, t), "id", "question") for c in CONDITIONS}
            for t in TASKS
        ]
    },
    "conditions as a list in a task": {
        "r.jsonl": [
            {"question": question(t)}
            | {
                "outputs": [
                    {"strategy": c, **without(record(c, t), "id", "question")} for c in CONDITIONS
                ]
            }
            for t in TASKS
        ]
    },
    "conditions as prefixes": {
        "r.csv": [
            {"id": t}
            | {
                f"{c}_{k}": x
                for c in CONDITIONS
                for k, x in without(record(c, t), "id", "question").items()
            }
            for t in TASKS
        ]
    },
    "conditions as the keys of each field": {
        "r.json": [
            {"id": t}
            | {
                k: {c: record(c, t)[k] for c in CONDITIONS}
                for k in ("summary", "response", "correct")
            }
            for t in TASKS
        ]
    },
    "keyed by task": {
        f"{c}.json": {t: without(record(c, t), "id") for t in TASKS} for c in CONDITIONS
    },
    "keyed by the question": {
        f"{c}.json": {question(t): without(record(c, t), "id", "question") for t in TASKS}
        for c in CONDITIONS
    },
    "a list for each field": {
        f"{c}.json": {name: [row[name] for row in records(c)] for name in record(c, "t00")}
        for c in CONDITIONS
    },
    "a file a run": {f"out/{t}_{c}.json": without(record(c, t), "id") for c, t in RUNS},
    "a folder a run": {f"out/{c}/{t}/result.json": record(c, t) for c, t in RUNS},
    "shards": {f"{c}/shard_{n}.jsonl": records(c)[n::2] for c in CONDITIONS for n in range(2)},
    "messages": {
        f"{c}.jsonl": records(
            c, lambda c, t: {"id": t, "messages": chat(c, t), "score": int(passed(c, t))}
        )
        for c in CONDITIONS
    },
    "a row a hop, each with a verdict": {
        "r.csv": [{"condition": c, **row} for c, t in RUNS for row in hop_rows(c, t)]
    },
    "usage that is named like a text": {
        "r.jsonl": labelled(
            lambda c, t: record(c, t) | {"usage": {"input": 9, "output": len(t + c)}}
        )
    },
    "a stray space in one row's label": {
        "r.csv": [
            {"condition": c + " " * (t == "t01" and row["hop"]), **row}
            for c, t in RUNS
            for row in hop_rows(c, t)
        ]
    },
    "rows that nothing numbers": {
        "r.jsonl": [{"arm": c, **without(row, "hop")} for c, t in RUNS for row in hop_rows(c, t)]
    },
    "a file a step": {
        f"{c}/step{hop + 1}.jsonl": [without(hop_rows(c, t)[hop], "hop") for t in TASKS]
        for c in CONDITIONS
        for hop in range(2)
    },
    "a file a step, each of its own shape": {
        name: rows
        for c in CONDITIONS
        for name, rows in (
            (f"{c}/summaries.jsonl", [{"id": t, "summary": said(c, t)[0]} for t in TASKS]),
            (f"{c}/answers.jsonl", [without(row, "summary") for row in records(c)]),
        )
    },
    "grades beside each file": {
        name: rows
        for c in CONDITIONS
        for name, rows in (
            (f"{c}_outputs.jsonl", [without(row, "correct") for row in records(c)]),
            (f"{c}_grades.jsonl", [{"id": t, "correct": passed(c, t)} for t in TASKS]),
        )
    },
    "a graded copy of each file": {
        name: rows
        for c in CONDITIONS
        for name, rows in (
            (f"raw/{c}.jsonl", [without(row, "correct") for row in records(c)]),
            (f"graded/{c}.jsonl", records(c)),
        )
    },
    "grades in another list of the file": {
        "r.json": {
            "generations": [without(row, "correct") for row in labelled()],
            "evaluations": [{"id": t, "method": c, "correct": passed(c, t)} for c, t in RUNS],
        }
    },
    "the data set beside the results": {f"{c}.jsonl": records(c) for c in CONDITIONS}
    | {"dataset.jsonl": [{"id": t, "question": question(t), "answer": text(t)} for t in TASKS]},
    "a verdict for each round": {
        f"{c}.json": records(
            c,
            lambda c, t: {
                "id": t,
                "rounds": [
                    {"round": n, "response": output, "correct": bool(n) and passed(c, t)}
                    for n, output in enumerate(said(c, t))
                ],
            },
        )
        for c in CONDITIONS
    },
    "a verdict before and after": {
        "r.csv": labelled(
            lambda c, t: (
                {"id": t, **flat(c, t, "initial_answer", "revised_answer")}
                | {"initial_correct": t == "t03", "revised_correct": passed(c, t)}
            )
        )
    },
    "fields in alphabetical order": {
        "r.jsonl": [
            dict(sorted(row.items()))
            for row in labelled(
                lambda c, t: {
                    "id": t,
                    **flat(c, t, "solver_output", "critic_output"),
                    "passed": passed(c, t),
                }
            )
        ]
    },
    "a status beside the verdict": {
        "r.jsonl": labelled(
            lambda c, t: record(c, t) | {"success": True, "status": "ok", "finish_reason": "stop"}
        )
    },
    "a flag as the condition": {
        "r.jsonl": [{"use_notes": c == "notes", **record(c, t)} for c, t in RUNS]
    },
    "a number as the condition": {
        "r.csv": [{"max_words": 50 + 50 * (c == "notes"), **record(c, t)} for c, t in RUNS]
    },
    "ticks and crosses": {
        "r.csv": labelled(lambda c, t: {"id": t, **flat(c, t), "Pass?": "✗✓"[passed(c, t)]})
    },
    "names in another language": {
        "r.json": [
            {"aufgabe": t, "bedingung": c, **flat(c, t, "zusammenfassung", "antwort")}
            | {"ergebnis": "correct" if passed(c, t) else "wrong"}
            for c, t in RUNS
        ]
    },
}
