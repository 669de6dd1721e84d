import os
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.anova import AnovaRM, anova_lm

from scoring.statistics.effects import effects
from scoring.statistics.terms import Factor

RUNS = int(os.environ.get("SIMULATION_RUNS", 200))


def grid(tasks, seed=0, kept=1.0, repeats=1, **levels):
    """Tasks differ in ease, and each level of `a` suits some tasks. No factor has an effect."""
    rng = np.random.default_rng(seed)
    cells = np.array(list(product(range(tasks), *map(range, levels.values()))))
    cells = cells[rng.random(len(cells)) < kept ** cells[:, 1]]
    cells = np.repeat(cells, rng.integers(1, repeats + 1, len(cells)), axis=0)
    task, a = cells[:, 0], cells[:, 1]
    y = rng.normal(size=tasks)[task] + rng.normal(size=(tasks, levels["a"]))[task, a]
    frame = dict(zip(["task", *levels], cells.T, strict=True))
    return pd.DataFrame(frame | {"y": y + rng.normal(size=len(cells))})


def analysed(frame, names="ab", numeric=""):
    factors = {
        name: Factor(frame[name].to_numpy(), np.arange(1e4) if name in numeric else None)
        for name in names
    }
    return effects(frame["y"].to_numpy(float), frame["task"].to_numpy(), factors)


def by_term(found):
    return {":".join(effect.factors): effect for effect in found.effects}


def test_shares_are_type_two_sums_of_squares_of_the_tasks_means():
    frame = grid(15, kept=0.7, repeats=3, a=3, b=2, c=2)
    frame["y"] += frame["a"] * frame["b"]
    means = frame.groupby(["task", "a", "b", "c"], as_index=False)["y"].mean()
    table = anova_lm(smf.ols("y ~ (C(a) + C(b) + C(c)) ** 2", means).fit(), typ=2)
    total = means["y"].var(ddof=0) * len(means)
    expected = {
        term.replace("C(", "").replace(")", ""): squares / total
        for term, squares in table["sum_sq"].drop("Residual").items()
    }
    found = by_term(analysed(frame, "abc"))
    assert {term: effect.share for term, effect in found.items()} == pytest.approx(expected)


def test_two_level_factors_get_the_p_of_a_repeated_measures_analysis():
    frame = grid(12, a=2, b=2)
    table = AnovaRM(frame, "y", "task", within=["a", "b"]).fit().anova_table
    found = {term: effect.p for term, effect in by_term(analysed(frame)).items()}
    assert found == pytest.approx(table["Pr > F"].to_dict())


def test_with_one_task_the_chain_is_the_unit():
    frame = grid(30, a=2, b=2).assign(task=0)
    table = anova_lm(smf.ols("y ~ C(a) * C(b)", frame).fit(), typ=2)
    assert by_term(analysed(frame))["a"].p == pytest.approx(table["PR(>F)"]["C(a)"])


def test_copying_every_chain_changes_nothing():
    frame = grid(12, a=3, b=2)
    once, copied = (by_term(analysed(each)) for each in (frame, pd.concat([frame] * 5)))
    assert [(e.share, e.p) for e in copied.values()] == [
        pytest.approx((e.share, e.p)) for e in once.values()
    ]


def test_a_slope_and_its_interval_are_clustered_by_task():
    frame = grid(40, a=4, b=2)
    frame["y"] += 0.5 * frame["a"]
    clustered = {"groups": frame["task"]}
    fit = smf.ols("y ~ a + C(b)", frame).fit(cov_type="cluster", cov_kwds=clustered, use_t=True)
    found = by_term(analysed(frame, numeric="a"))
    assert found["a"].slope.slope == pytest.approx(fit.params["a"])
    bounds = [found["a"].slope.low, found["a"].slope.high]
    assert bounds == pytest.approx(list(fit.conf_int().loc["a"]), abs=0.002)
    assert found["b"].slope is found["a:b"].slope is None


def test_a_factor_that_combines_or_repeats_others_is_left_out():
    frame = grid(10, a=3, b=2)
    found = analysed(frame.assign(c=frame["a"] * 2 + frame["b"], d=1 - frame["b"]), "cabd")
    assert set(by_term(found)) == {"a", "b", "a:b"}
    assert found.plan.restated == {"c": ["a", "b"], "d": ["b"]}


def test_a_pair_that_was_never_crossed_is_named():
    frame = grid(10, a=2, b=2).query("a + b < 2")
    found = analysed(frame)
    assert (set(by_term(found)), found.aliased) == ({"a", "b"}, [("a", "b")])


def test_factors_that_share_a_level_are_named():
    frame = grid(10, a=3, b=3).query("(a == 2) == (b == 2)")
    assert analysed(frame).overlapping == [("a",), ("b",)]
    assert analysed(grid(10, a=3, b=3).query("a != b")).overlapping == []


def test_a_factor_that_groups_the_levels_of_another_keeps_its_share():
    frame = grid(20, a=4)
    frame = frame.assign(b=frame["a"] // 2, y=frame["y"] + 5 * (frame["a"] // 2))
    found = analysed(frame)
    assert [(e.factors, e.is_clear) for e in found.effects] == [(("b",), True), (("a",), False)]
    assert found.nested == {"b": ["a"]}


def test_chains_without_a_level_are_not_compared_with_those_that_have_one():
    frame = grid(20, a=3)
    frame = frame.assign(a=frame["a"] - 1, y=frame["y"] + 9 * (frame["a"] == 0))
    assert by_term(analysed(frame, "a"))["a"].p > 0.05


def test_four_tasks_that_all_flip_are_not_a_clear_effect():
    frame = grid(4, a=2)
    (effect,) = analysed(frame.assign(y=frame["a"]), "a").effects
    assert (effect.share, effect.p) == pytest.approx((1, 0.125))


def test_thousands_of_levels_are_left_out_or_taken_as_a_line():
    frame = grid(2, a=3000, b=2)
    assert analysed(frame).plan.too_large == [("a",)]
    found = analysed(frame.assign(y=frame["y"] + frame["a"]), numeric="a")
    assert found.plan.linear == {"a"}
    assert by_term(found)["a"].slope.slope == pytest.approx(1, abs=0.001)


def test_a_measure_that_does_not_vary_has_no_effects():
    assert analysed(grid(5, a=2, b=2).assign(y=0.1)).effects == []


DESIGNS = {
    "balanced": lambda tasks, seed: grid(tasks, seed, a=3, b=2),
    "repeats, unequal cells": lambda tasks, seed: grid(tasks, seed, 0.6, 4, a=3, b=2),
    "a level a task": lambda tasks, seed: grid(tasks, seed, a=2, b=2).eval("a = task % 5 // 3"),
    "no tasks": lambda tasks, seed: (
        grid(tasks, seed, 0.6, a=3, b=2)
        .assign(task=-1)
        .assign(y=lambda f: np.random.default_rng(seed).normal(size=len(f)))
    ),
}


@pytest.mark.parametrize("verdicts", [False, True])
@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("tasks", [10, 30] if "SIMULATION_RUNS" in os.environ else [15])
def test_false_alarms_stay_near_five_percent(tasks, design, verdicts):
    raw, after_holm = [], []
    for seed in range(RUNS):
        frame = DESIGNS[design](tasks, seed)
        found = analysed(frame.assign(y=frame["y"] > 1) if verdicts else frame).effects
        raw += [e.p < 0.05 for e in found if e.p is not None]
        after_holm.append(any(effect.is_clear for effect in found))
    print(f"{tasks} {design} {verdicts=}: {np.mean(raw):.1%}, Holm {np.mean(after_holm):.1%}")
    assert max(np.mean(raw), np.mean(after_holm)) <= 0.05 + 2.5 * (0.05 * 0.95 / RUNS) ** 0.5
