"""Graded scores that were given at each hop, and their means from stage to stage."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Count, QuerySet

from handoff.errors import BadQuery
from handoff.models import Call, ScoringRun
from handoff.queries.results import Objects, Results
from handoff.queries.trails import in_running_order, kept_with_results
from handoff.store import sql
from scoring.statistics.intervals import Bounds, Estimate, estimate_mean, range_of
from scoring.statistics.units import Codes


@dataclass
class Point:
    """One score at one stage. `hops` has each chain's `row`, `value` and call `position`."""

    results: Results
    score: str
    stage: str
    hops: pd.DataFrame
    within: Bounds

    @cached_property
    def estimate(self) -> Estimate:
        tasks = self.results.tasks[self.hops["row"].to_numpy()]
        return estimate_mean(self.hops["value"].to_numpy(), tasks, self.within)

    def as_json(self) -> dict[str, Any]:
        e = self.estimate
        figures = {"n": e.n, "mean": e.mean, "low": e.low, "high": e.high}
        return {"score": self.score, "stage": self.stage, **figures}


def has_any(results: Results) -> bool:
    # A hop's scores are among its chain's, so most experiments need no query.
    if not results.scores.names:
        return False
    scored = _calls(results).filter(scores__isnull=False).values("chain_id")
    return scored.annotate(hops=Count("pk")).filter(hops__gt=1).exists() and bool(_load(results))


def score_names(results: Results, rows: Codes) -> list[str]:
    return [name for name, hops in _load(results).items() if hops["row"].isin(rows).any()]


def points(results: Results, rows: Codes, score: str) -> list[Point]:
    """In the order that the stages ran."""
    at_stages = _hops(results, rows, score).groupby("stage", observed=True)
    within = range_of(_load(results)[score]["value"].to_numpy())
    return [Point(results, score, str(stage), hops, within) for stage, hops in at_stages]


def lowest_first(results: Results, rows: Codes, score: str, stage: str) -> pd.DataFrame:
    hops = _hops(results, rows, score)
    return hops[hops["stage"] == stage].sort_values("value", kind="stable")


def rows_with(results: Results, rows: Codes, score: str) -> Codes:
    return np.unique(_hops(results, rows, score)["row"].to_numpy())


def _hops(results: Results, rows: Codes, score: str) -> pd.DataFrame:
    scores = _load(results)
    if score not in scores:
        known = ", ".join(list(scores)[:20]) or "none"
        raise BadQuery(f"No score “{score}” is given at each hop. Those that are: {known}.")
    return scores[score][scores[score]["row"].isin(rows)]


def _calls(results: Results) -> QuerySet[Call]:
    runs = ScoringRun.objects.filter(pk__in=results.run_ids)
    return Call.objects.filter(chain__experiment__in=runs.values("experiment_id"))


@kept_with_results
def _load(results: Results) -> dict[str, pd.DataFrame]:
    """The hops of each score that some chain has at two stages or more."""
    if not results.scores.names:
        return {}
    columns = ["chain_id", "position", "stage", "scores"]
    fetched = sql.fetch(_calls(results).order_by("chain_id", "position"), *columns)
    calls = pd.DataFrame(fetched, columns=columns)
    calls = calls[calls["chain_id"].isin(results.pks[~results.has("outcome", "error")])]
    if not calls["scores"].notna().any():
        return {}
    calls = calls.assign(row=np.searchsorted(results.pks, calls["chain_id"]), stage=_labels(calls))
    calls = calls[calls["scores"].notna()]
    scores = Objects(calls["scores"])
    hops = calls[["row", "position"]].assign(stage=_ordered(calls))
    found = {}
    for name in scores.names:
        values = scores.floats(lambda item, name=name: item.get(name))  # type: ignore[misc]
        # The last call that has the score stands for its stage.
        own = hops.assign(value=values).dropna().drop_duplicates(["row", "stage"], keep="last")
        if own["row"].duplicated().any():
            found[name] = own
    return found


def _labels(calls: pd.DataFrame) -> "pd.Series[str]":
    """As `Chain.stages` labels them: a name that comes back is "A (2)"."""
    chain, stage = calls["chain_id"], calls["stage"]
    starts = (chain != chain.shift()) | (stage != stage.shift())
    visit = starts.groupby([chain, stage]).cumsum()
    again = visit > 1
    return stage.mask(again, stage[again] + " (" + visit[again].astype(str) + ")")


def _ordered(calls: pd.DataFrame) -> pd.Categorical:
    routes: dict[int, dict[str, None]] = {}
    for row, stage in zip(calls["row"].tolist(), calls["stage"].tolist(), strict=True):
        routes.setdefault(row, {})[stage] = None
    order = in_running_order(dict.fromkeys(map(tuple, routes.values())))
    return pd.Categorical(calls["stage"], order)
