"""The home page leads a newcomer through the demo."""

import html
import re

import pytest

from handoff.cli.serve import _load_demo
from handoff.models import Upload
from tests.chains import chain, finish_jobs, store

pytestmark = pytest.mark.django_db(transaction=True)


def test_the_demo_to_start_with_is_first_and_its_tour_ends_with_ones_own_results(client):
    _load_demo()
    finish_jobs()
    tour, _, listed = client.get("/").text.partition("<table")
    assert re.findall(r">(demo-\w+)<", listed)[0] == "demo-relay"
    links = re.findall(r'href="(/experiments/.*?)"', tour)
    shown = ["is the best condition", "reach the end", "matters most", "for each first model"]
    for link, words in zip(links, shown, strict=True):
        assert words in client.get(html.unescape(link)).text
    report = client.get(Upload.objects.get().get_absolute_url()).text
    assert re.findall(r"/([\w-]+)/chains/\?upload=\d+&amp;disagrees", report) == ["demo-relay"]
    store([chain()], "own")
    assert "Start with" not in client.get("/").text
