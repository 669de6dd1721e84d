import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fuzz import targets
from tests.fuzz.seeds import SEEDS


@pytest.mark.parametrize("name", SEEDS)
@given(data=st.data())
def test_a_seed_with_a_piece_replaced_raises_nothing(name, data):
    seed = data.draw(st.sampled_from(SEEDS[name]))
    start, length = data.draw(st.integers(0, len(seed))), data.draw(st.integers(0, 8))
    getattr(targets, name)(seed[:start] + data.draw(st.binary(max_size=8)) + seed[start + length :])
