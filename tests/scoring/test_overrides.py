import pytest

from scoring.format import parse_chain
from scoring.overrides import dump_overrides, parse_overrides
from scoring.score import score_chain


def looking_for(value):
    return {"name": "day", "rule": {"type": "contains", "value": value}}


@pytest.mark.parametrize(
    ("added", "details"),
    [
        (looking_for("new") | {"where": {"condition": ["a", "b"], "size": 2}}, ["“new”"]),
        (looking_for("new") | {"where": {"condition": "a", "size": 3}}, ["“own”"]),
        (looking_for("new") | {"where": {"task": [""]}}, ["“new”"]),
        (looking_for("new") | {"where": {"size": 3}, "otherwise": [looking_for("old")]}, ["“old”"]),
        ({"name": "day", "where": {"size": 2}, "otherwise": [looking_for("old")]}, ["“own”"]),
        ({"name": "day", "off": True}, []),
        ({"name": "day", "off": True, "where": {"condition": "b"}}, ["“own”"]),
        (looking_for("new") | {"where": "condition=a"}, ["`where`"]),
    ],
)
def test_an_experiments_check_holds_for_the_chains_that_it_names(added, details):
    fields = {"condition": "a", "factors": {"size": 2}, "checks": [looking_for("own")]}
    verdict = score_chain(
        parse_chain({"calls": [{"output": ""}], **fields}), parse_overrides([added])
    )
    assert [check.detail.split()[0] for check in verdict.checks] == details


@pytest.mark.parametrize(
    "stored",
    [
        looking_for("new") | {"stage": "B", "carried": True, "remark": "kept as written"},
        looking_for("new") | {"amend": True, "of_type": "contains", "where": {"task": [""]}},
        {"name": "day", "where": {"size": ["2"]}, "otherwise": [{"name": "day", "off": True}]},
        looking_for("new") | {"where": "condition=a", "otherwise": [looking_for("old")]},
        looking_for("new") | {"where": {"size": ["2"]}, "otherwise": [{"rule": "friday"}]},
        looking_for("new") | {"off": "perhaps"},
    ],
)
def test_what_a_release_stored_is_written_back_as_it_was(stored):
    assert dump_overrides(parse_overrides([stored])) == [stored]
