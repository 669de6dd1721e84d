"""A page refuses a value that it cannot take, and says which."""

import pytest

from tests.chains import chain, store

pytestmark = pytest.mark.django_db
PAGE = "/experiments/relay/"


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("/jobs/?page=x", "`page` must be a whole number, from 1 up."),
        ("/uploads/?page=0", "`page` must be a whole number, from 1 up."),
        (f"{PAGE}chains/?page={'9' * 30}", "`page` is too large."),
        (f"{PAGE}runs/?a=one&b=2", "`a` must be a whole number"),
        (f"{PAGE}compare/flips/?a=x&b=y&side=c", "`side` must be one of a, b, not “c”."),
        (f"{PAGE}compare/task/?task=venue&left=first", "`left` must be a whole number"),
        (f"{PAGE}notes/?standing=maybe", "`standing` must be one of agrees, "),
        (f"{PAGE}checks/edit/?action=wipe&name=day", "`action` must be one of preview, "),
        (f"{PAGE}checks/edit/?action=preview&name=n&type=contanis", "not “contanis”."),
        (f"{PAGE}?table=By model&download=xls", "`download` must be one of csv, json, md, "),
    ],
)
def test_a_bad_value_is_refused_by_name(client, address, message):
    store([chain()])
    response = client.get(address, headers={"Accept": "text/html"})
    assert response.status_code == 400
    assert message in response.text
