"""Short ways to write an experiment."""

import numpy as np

from scoring.statistics.comparison import compare


def compared(a, b, tasks_a=None, tasks_b=None, *, binary=True, **others):
    """Compare two lists of values, by default on tasks 0, 1, 2... on each side."""
    tasks = [
        *(range(len(a)) if tasks_a is None else tasks_a),
        *(range(len(b)) if tasks_b is None else tasks_b),
    ]
    in_b = np.arange(len(tasks)) >= len(a)
    factors = {name: np.array(codes) for name, codes in others.items()}
    values = np.array([*a, *b], float)
    return compare(values, np.array(tasks, int), ~in_b, in_b, factors, binary=binary)


def discordant(a_only, b_only, tasks):
    rest = [1] * (tasks - a_only - b_only)
    return compared([1] * a_only + [0] * b_only + rest, [0] * a_only + [1] * b_only + rest)


def unpaired(a, b, *, binary=True):
    return compared(a, b, None, range(len(a), len(a) + len(b)), binary=binary)


def verdicts(passed, total):
    return [1] * passed + [0] * (total - passed)
