"""Pages that outlive a login."""

from urllib.parse import urlencode

import pytest

from handoff.models import Experiment
from tests.chains import chain, store
from tests.team.people import PASSWORD, account, browser

pytestmark = pytest.mark.django_db
SETTINGS = "/experiments/relay/settings/"


def send(client, address, fields):
    return client.post(address, urlencode(fields), "application/x-www-form-urlencoded")


@pytest.fixture
def stale():
    """Its token is from before the last login, and no script renews it."""
    store([chain()])
    client = browser(account("ada", "editor"))
    client.cookies["csrftoken"] = "y" * 32
    return client


@pytest.mark.parametrize(
    "address",
    ["/", "/experiments/relay/", "/experiments/relay/chains/", "/api/v1/experiments/relay/table/"],
)
def test_results_are_never_cached_even_without_logins(client, address):
    store([chain()])
    assert client.get(address)["Cache-Control"] == "no-store"


def test_a_stale_form_comes_back_with_what_was_typed_and_can_be_sent_again(stale):
    refused = send(stale, SETTINGS, {"name": "Relay <two>"})
    assert (refused.status_code, "Relay &lt;two&gt;</textarea>" in refused.text) == (403, True)
    again = dict(refused.context["typed"], csrfmiddlewaretoken=str(refused.context["csrf_token"]))
    assert send(stale, SETTINGS, again).status_code == 302
    assert stale.get("/experiments/relay-two/").status_code == 200


def test_a_password_or_a_form_of_unknown_origin_is_not_offered_again(stale):
    assert PASSWORD not in send(stale, "/login/", {"username": "ada", "password": PASSWORD}).text
    del stale.defaults["HTTP_ORIGIN"]
    refused = send(stale, SETTINGS, {"name": "Planted"})
    assert (refused.status_code, "Planted" in refused.text) == (403, False)


def test_a_form_sent_after_the_login_ended_changes_nothing_and_comes_back(stale):
    stale.logout()
    refused = send(stale, SETTINGS, {"name": "Relay two"})
    assert (refused.status_code, refused.context["typed"]) == (403, [("name", "Relay two")])
    assert "Your login has ended" in refused.text
    assert Experiment.objects.get().slug == "relay"
    assert send(stale, "/logout/", {}).status_code == 302
