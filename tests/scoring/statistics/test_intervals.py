import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from scoring.statistics.intervals import Estimate, estimate_mean, estimate_rate
from tests.scoring.statistics.designs import verdicts


def rate(values, tasks=None, estimate=estimate_rate):
    tasks = range(len(values)) if tasks is None else tasks
    return estimate(np.array(values, float), np.array(tasks, int))


def graded(values, tasks=None):
    return rate(values, tasks, estimate_mean)


def figures(estimate):
    return estimate.mean, estimate.low, estimate.high


@pytest.mark.parametrize(
    ("passed", "total", "expected"), [(0, 10, (0, 0, 0.278)), (131, 200, (0.655, 0.587, 0.717))]
)
def test_tasks_run_once_get_wilsons_interval(passed, total, expected):
    found = rate(verdicts(passed, total))
    assert figures(found) == pytest.approx(expected, abs=5e-4)
    assert (found.n, found.tasks, found.method) == (total, total, "Wilson")


@given(st.lists(st.integers(0, 1), min_size=1, max_size=300))
def test_wilson_agrees_with_statsmodels(values):
    expected = proportion_confint(sum(values), len(values), method="wilson")
    assert figures(rate(values))[1:] == pytest.approx(expected, abs=1e-12)


def test_each_task_weighs_the_same_however_often_it_ran():
    found = rate([1, 1, 1, 0], [7, 7, 7, 9])
    assert (found.n, found.tasks, found.mean) == (4, 2, 0.5)
    assert found.method == "Wilson, clustered by task"


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 12)), max_size=60))
def test_copying_every_chain_five_times_changes_nothing(chains):
    values, tasks = zip(*chains, (1, 0), (0, 1), strict=True)
    assert figures(rate(values * 5, tasks * 5)) == pytest.approx(figures(rate(values, tasks)))
    assert figures(graded(values * 5, tasks * 5)) == pytest.approx(figures(graded(values, tasks)))


@pytest.mark.parametrize(
    ("runs", "expected"), [([1, 1], (1, 0.722, 1)), ([1, 0], (0.5, 0.299, 0.701))]
)
def test_tasks_that_all_agree_still_leave_an_interval(runs, expected):
    found = rate(runs * 10, np.repeat(range(10), 2))
    assert figures(found) == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize(("task", "count"), [(4, 1), (-1, 0)])
def test_with_one_task_or_none_the_chain_is_the_unit(task, count):
    found = rate(verdicts(0, 10), [task] * 10)
    assert (found.tasks, round(found.high, 3), found.method) == (count, 0.278, "Wilson")


def test_a_chain_without_a_task_is_a_unit_beside_the_tasks():
    assert rate([1, 1, 1, 1, 0, 0], [0, 0, 1, 1, -1, -1]).mean == 0.5


@pytest.mark.parametrize("estimate", [rate, graded])
def test_unscored_chains_stay_out(estimate):
    assert estimate([1, np.nan, 0]) == estimate([1, 0])
    assert estimate([np.nan]) == estimate([]) == Estimate(0, 0, None, None, None, "nothing scored")


def test_graded_scores_get_a_t_interval_on_the_tasks_means():
    values = np.random.default_rng(0).normal(size=(12, 3))
    found = graded(values.ravel(), np.repeat(range(12), 3))
    expected = stats.ttest_1samp(values.mean(axis=1), 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))
    assert found.method == "t, clustered by task"


@pytest.mark.parametrize("values", [[0.3], [0.3] * 7, [0.3, 0.1 + 0.2]])
def test_scores_without_spread_get_no_interval(values):
    assert figures(graded(values)) == (pytest.approx(0.3), None, None)


def test_huge_scores_do_not_overflow():
    assert graded([1e200, 2e200, 3e200]).high == pytest.approx(4.484e200, rel=1e-3)
