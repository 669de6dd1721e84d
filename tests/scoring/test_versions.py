import pytest

from scoring.format import parse_chain, parse_checks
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
    verdict = score_chain(parse_chain({"calls": [{"output": ""}], **fields}), parse_checks([added]))
    assert [check.detail.split()[0] for check in verdict.checks] == details
