import pytest

from scoring.facts.selection import one_fact

NOTE = "Dr Ines Roca has **£1.4m** for half a dozen pumps, due on 9 March 2026 in Zürich."
RETOLD = "Zurich gets 6 pumps by 2026-03-09. Ms. Roca has 1,400,000 pounds."


@pytest.mark.parametrize(
    ("phrase", "found"),
    [
        ("£1.4m", "1,400,000 pounds"),
        ("half a dozen pumps", "6"),
        ("on 9 March 2026", "2026-03-09"),
        ("Zürich.", "Zurich"),
        ("Dr Ines Roca", "Roca"),
    ],
)
def test_a_selected_fact_is_found_by_its_value(phrase, found):
    selected = one_fact(phrase, NOTE)
    assert RETOLD[slice(*selected.place_in(RETOLD))] == found
    assert selected.place_in("Ana Gil has £14m for 7 pumps, due on 9 May in Bern.") is None


@pytest.mark.parametrize("phrase", ["", "pumps", "Roca has", "9 March 2026 in Zürich", "March"])
def test_a_phrase_that_is_more_or_less_than_one_fact_is_none(phrase):
    assert one_fact(phrase, NOTE) is None
