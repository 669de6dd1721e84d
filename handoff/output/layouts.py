"""The commands' and routes' JSON laid out as sheets. Columns that would be empty are left out."""

from collections.abc import Callable
from typing import Any

from handoff.output import display
from handoff.output.sheets import Sheet
from scoring.values import as_name

Row = dict[str, Any]
Column = tuple[str, Callable[[Row], str]]


def experiment_sheet(listed: dict[str, Any]) -> Sheet:
    counts = ("chains", "scored", "passed", "errors", "unscored", "on_claims", "disagreements")
    return lay_out(listed["experiments"], [_text("slug"), *map(_count, counts)], 1, [])


def table_sheet(table: dict[str, Any]) -> Sheet:
    rows = table["rows"]
    columns = [_level(name) for name in table["by"]] + [_count("chains")]
    is_bounded = _any(rows, "scored") and _any(rows, "unscored")
    if _any(rows, "scored"):
        columns += [
            ("passed", lambda row: display.share(row["passed"], row["scored"], row["rate"])),
            ("rate", lambda row: display.bounds(row["least"], row["most"])),
            (
                f"95% interval{' of the scored' * is_bounded}",
                lambda row: display.percent_range(row["low"], row["high"]),
            ),
        ]
    if (k := min((len(row["pass_hat_k"]) for row in rows), default=0)) > 1:
        columns.append((f"pass^{k}", lambda row: display.percent(row["pass_hat_k"][str(k)])))
    columns += [_count(name) for name in ("errors", "unscored") if _any(rows, name)]
    if _any(rows, "claims"):
        columns += [
            ("claimed", lambda row: _share(row["claimed_passed"], row["claims"])),
            _count("disagreements"),
        ]
    if _any(rows, "tokens_n"):
        columns.append(("tokens", lambda row: _total(row, display.count, "tokens", "tokens_n")))
    if _any(rows, "latency_n"):
        columns.append(
            ("mean latency", lambda row: _total(row, display.duration, "latency_ms", "latency_n"))
        )
    if _any(rows, "cost_n"):
        columns.append(("cost", lambda row: _total(row, display.number, "cost", "cost_n")))
    columns += [_score(name) for name in dict.fromkeys(n for row in rows for n in row["scores"])]
    notes = table["warnings"] + [display.BOUNDED] * is_bounded
    if on_claims := sum(row["on_claims"] for row in rows):
        notes.append(f"Verdicts taken from the file's claims, not recomputed: {on_claims:,}.")
    if labelled := sum(row["model_labelled"] for row in rows):
        notes.append(f"Verdicts that are model-labelled: {labelled:,}.")
    records = [{name: value for name, value in row.items() if name != "levels"} for row in rows]
    return lay_out(records, columns, len(table["by"]), notes, rows)


def comparison_sheet(table: dict[str, Any]) -> Sheet:
    rows = table["comparisons"]
    gap = display.number if table["score"] else display.points
    columns: list[Column] = [
        *(_text(name) for name in ("a", "b", "test")),
        *(_count(name) for name in ("pairs", "a_only", "b_only")),
        (f"b − a ({table['score'] or 'points'})", lambda row: gap(row["difference"])),
        ("95% interval", lambda row: f"{gap(row['low'])} to {gap(row['high'])}"),
        ("p", lambda row: display.p_value(row["p"])),
        ("Holm p", lambda row: display.p_value(row["p_holm"])),
    ]
    notes = [" ".join([row["sentence"], *row["caveats"]]) for row in rows]
    notes = notes or [f"There are not two levels of {table['by']}."]
    return lay_out(rows, columns, 3, notes + table["warnings"])


def score_sheet(scored: dict[str, Any]) -> Sheet:
    rows = scored["chains"]
    labels = [n for n in ("id", "task", "model", "condition") if _any(rows, n)]
    columns: list[Column] = [
        *(_text(name) for name in (*labels, "outcome", "basis")),
        ("claimed", lambda row: {True: "pass", False: "fail", None: display.DASH}[row["claimed"]]),
        ("not passed", _not_passed),
        ("score", lambda row: display.number(row["score"])),
    ]
    records = [
        row | {"checks": {check["name"]: check["outcome"] for check in row["checks"]}}
        for row in rows
    ]
    return lay_out(records, columns, len(columns) - 1, [], rows)


def lay_out(
    records: list[Row],
    columns: list[Column],
    labels: int,
    notes: list[str],
    rows: list[Row] | None = None,
) -> Sheet:
    cells = [[cell(row) for _, cell in columns] for row in rows or records]
    if any(text.endswith(" weighted") for row in cells for text in row[labels:]):
        notes = [*notes, display.WEIGHTED]
    return Sheet(records, [heading for heading, _ in columns], cells, labels, notes)


def _any(rows: list[Row], name: str) -> bool:
    return any(row[name] for row in rows)


def _text(name: str) -> Column:
    return name, lambda row: row[name] or display.DASH


def _level(name: str) -> Column:
    return name, lambda row: as_name(row["levels"][name]) or display.DASH


def _count(name: str) -> Column:
    return name.replace("_", " "), lambda row: display.count(row[name])


def _share(part: int | None, whole: int) -> str:
    return display.DASH if part is None else f"{part:,}/{whole:,}"


def _total(row: Row, show: Callable[[float | None], str], name: str, recorded: str) -> str:
    partial = 0 < row[recorded] < row["chains"]
    return show(row[name]) + (f" (n={row[recorded]:,})" if partial else "")


def _score(name: str) -> Column:
    def cell(row: Row) -> str:
        if not (score := row["scores"].get(name)):
            return display.DASH
        interval = display.number_range(score["low"], score["high"])
        return f"{display.number(score['mean'])} ({interval}, n={score['n']:,})"

    return name, cell


def _not_passed(row: Row) -> str:
    names = [check["name"] for check in row["checks"] if check["outcome"] != "pass"]
    return ", ".join([*row["hard_fails"], *names])
