"""Pages that outlive a login."""

import pytest

from tests.chains import chain, store
from tests.team.people import PASSWORD, account, browser

pytestmark = pytest.mark.django_db
SETTINGS = "/experiments/relay/settings/"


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
    refused = stale.post(SETTINGS, {"name": "Relay <two>"})
    assert (refused.status_code, "Relay &lt;two&gt;</textarea>" in refused.text) == (403, True)
    again = dict(refused.context["typed"], csrfmiddlewaretoken=str(refused.context["csrf_token"]))
    assert stale.post(SETTINGS, again).status_code == 302
    assert stale.get("/experiments/relay-two/").status_code == 200


def test_a_password_or_a_form_of_unknown_origin_is_not_offered_again(stale):
    assert PASSWORD not in stale.post("/login/", {"username": "ada", "password": PASSWORD}).text
    del stale.defaults["HTTP_ORIGIN"]
    refused = stale.post(SETTINGS, {"name": "Planted"})
    assert (refused.status_code, "Planted" in refused.text) == (403, False)
