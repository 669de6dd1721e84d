"""Which job a worker starts next."""

import pytest

from handoff.jobs.turns import Line, Turn

LONG, SLOW = Turn(11, 1), Turn(12, 1, seconds=60)
SMALL = Turn(20, 20)


def test_a_new_upload_waits_for_one_batch_of_a_long_job_and_then_they_alternate():
    line = Line(cores=1, most=1)
    assert line.next([LONG], []) == LONG
    assert [line.next([LONG, SMALL], []) for _ in range(4)] == [LONG, SMALL, LONG, SMALL]


@pytest.mark.parametrize(
    ("cores", "running", "waiting", "expected"),
    [
        pytest.param(1, [LONG], [SMALL], None, id="a quick turn is waited for"),
        pytest.param(1, [SLOW], [LONG, SMALL], SMALL, id="a slow one is not"),
        pytest.param(1, [SLOW], [LONG], None, id="a slow job gets no more processes"),
        pytest.param(2, [SLOW], [LONG], LONG, id="except on a spare core"),
        pytest.param(2, [SMALL], [Turn(21, 21)], None, id="small uploads keep their order"),
        pytest.param(1, [SLOW] * 3, [SMALL], None, id="there is a limit"),
    ],
)
def test_what_starts_beside_running_jobs(cores, running, waiting, expected):
    assert Line(cores, most=3).next(waiting, running) == expected
