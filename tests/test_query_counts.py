"""A page asks the database as often for many chains as for few."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from handoff.models import Chain
from tests.chains import chain, store

PAGES = ["", "compare/", "survival/", "claims/", "chains/", "chains/?q=meet", "chains/{last}/"]


@pytest.mark.django_db
@pytest.mark.parametrize("page", PAGES)
def test_more_chains_take_no_more_queries(client, page):
    def queries(tasks, conditions):
        slug = f"of-{tasks}"
        chains = [
            chain(f"task-{task}", f"form-{form}", (task + form) % 3 > 0, claimed=True)
            for task in range(tasks)
            for form in range(conditions)
        ]
        store(chains, slug)
        if page == "chains/":
            client.get(f"/api/v1/experiments/{slug}/facts/")
        address = f"/experiments/{slug}/{page.format(last=Chain.objects.latest('pk').pk)}"
        with CaptureQueriesContext(connection) as asked:
            assert client.get(address).status_code == 200
        return len(asked)

    few = queries(3, 2)
    assert 0 < queries(40, 4) <= few
