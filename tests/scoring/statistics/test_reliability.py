import json
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.statistics.reliability import Reliability, reliability


def of_tasks(*runs):
    tasks = np.repeat(range(len(runs)), [len(each) for each in runs])
    return reliability(np.concatenate(runs).astype(float), tasks)


def test_more_tries_make_all_rarer_and_any_likelier():
    assert of_tasks([1, 0], [1, 1]) == [Reliability(1, 2, 0.75, 0.75), Reliability(2, 2, 0.5, 1.0)]


@given(st.lists(st.lists(st.integers(0, 1), min_size=1, max_size=8), min_size=1, max_size=8))
def test_the_figures_follow_the_binomial_formulas(runs):
    for row in of_tasks(*runs):
        counts = [(sum(each), len(each)) for each in runs if len(each) >= row.k]
        every = np.mean([comb(c, row.k) / comb(n, row.k) for c, n in counts])
        none = np.mean([comb(n - c, row.k) / comb(n, row.k) for c, n in counts])
        assert (row.tasks, row.pass_all, row.pass_any) == pytest.approx(
            (len(counts), every, 1 - none)
        )


def test_an_error_drops_its_task_from_the_last_k_only():
    rows = of_tasks([1, 1, np.nan], [1, 1, 1], [0, 1, 1])
    assert [(row.k, row.tasks) for row in rows] == [(1, 3), (2, 3), (3, 2)]


def test_one_much_repeated_task_does_not_extend_the_curve():
    assert [row.k for row in of_tasks([1] * 50, [0, 1], [0, 0])] == [1, 2]


def test_chains_without_a_task_are_not_repeats():
    assert reliability(np.array([1.0, 0.0]), np.array([-1, -1])) == [Reliability(1, 2, 0.5, 0.5)]


def test_nothing_scored_gives_nothing():
    assert of_tasks([np.nan]) == []


def test_tau_benchs_published_figures_are_reproduced(shared):
    runs = json.loads((shared / "corpus/formats/tau_bench/gpt-4o-airline.json").read_bytes())
    rows = reliability(*(np.array([run[key] for run in runs]) for key in ("reward", "task_id")))
    assert [round(row.pass_all, 3) for row in rows] == [0.42, 0.273, 0.22, 0.2]
