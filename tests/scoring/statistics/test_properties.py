"""What must hold for any experiment, however ragged."""

from dataclasses import asdict

import numpy as np
import pytest

from scoring.statistics.comparison import compare
from scoring.statistics.intervals import estimate_mean, estimate_rate
from scoring.statistics.reliability import reliability
from scoring.statistics.wording import caveats, describe

pytestmark = [
    pytest.mark.filterwarnings("error"),
    pytest.mark.parametrize("binary", [True, False]),
]


def ragged_experiments(binary):
    rng = np.random.default_rng(21)
    for _ in range(200):
        size = rng.choice([0, 1, 3, 8, 20, 60, 300])
        in_b = rng.random(size) < rng.uniform(0.2, 0.8)
        tasks = rng.integers(-1, rng.choice([0, 1, 3, 12, 80]), size).astype(np.int16)
        if rng.random() < 0.3:
            tasks[in_b & (tasks >= 0)] += 100
        levels = rng.normal(rng.normal() + rng.normal() * in_b)
        values = (levels > 0).astype(float) if binary else levels.round(rng.choice([0, 1, 9]))
        values[rng.random(size) < 0.1] = np.nan
        yield values, tasks, in_b, rng.integers(-1, rng.choice([0, 2]), size).astype(np.int8)


def comparison(values, tasks, in_b, model, binary):
    return compare(values, tasks, ~in_b, in_b, {"model": model}, binary=binary)


def test_row_order_and_the_numbering_of_codes_change_nothing(binary):
    rng = np.random.default_rng(22)
    for values, tasks, in_b, model in ragged_experiments(binary):
        order, names = rng.permutation(values.size), np.append(rng.permutation(200) * 9973, -1)
        moved = values[order], names[tasks[order]], in_b[order], names[model[order]]
        before, after = comparison(values, tasks, in_b, model, binary), comparison(*moved, binary)
        assert before == after
        assert sorted(names[before.a_better]) == after.a_better.tolist()
        for summary in (estimate_rate, reliability) if binary else (estimate_mean,):
            assert summary(values, tasks) == summary(*moved[:2])


def test_swapping_the_sides_mirrors_the_result(binary):
    for values, tasks, in_b, model in ragged_experiments(binary):
        one, other = (comparison(values, tasks, side, model, binary) for side in (in_b, ~in_b))
        assert (one.test, one.a_only, one.n_a) == (other.test, other.b_only, other.n_b)
        assert (one.p, one.detectable) == pytest.approx((other.p, other.detectable))
        if one.low is not None:
            assert (one.difference, one.low) == pytest.approx((-other.difference, -other.high))


def test_the_interval_the_detectable_gap_and_the_words_agree_with_p(binary):
    tests = set()
    for experiment in ragged_experiments(binary):
        found = comparison(*experiment, binary)
        tests.add(found.test)
        if found.test is None:
            continue
        clear = found.p < 0.05
        assert 0 < found.p <= 1
        assert describe(found, "A", "B", p_holm=None).startswith("No clear") != clear
        assert bool(caveats(found)) or found.paired
        if found.low is not None:
            assert found.low - 1e-12 <= found.difference <= found.high + 1e-12
            assert (found.low <= 0 <= found.high) != clear
        assert (abs(found.difference) >= (found.detectable or np.inf) - 1e-12) == clear
    assert tests >= {None, "sign-flip", "permutation"}


def test_figures_are_plain_python_values(binary):
    for values, tasks, in_b, model in ragged_experiments(binary):
        estimate = (estimate_rate if binary else estimate_mean)(values, tasks)
        fields = asdict(comparison(values, tasks, in_b, model, binary)) | asdict(estimate)
        del fields["a_better"], fields["b_better"]
        assert set(map(type, fields.values())) <= {int, float, bool, str, tuple, type(None)}
