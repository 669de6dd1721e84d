"""A review belongs to its author and to its chain's identity."""

import json

import pytest

from handoff.jobs import uploads
from handoff.models import Chain, Review
from handoff.store import anchors
from tests.chains import as_lines, chain, store, upload_files
from tests.team.people import account, script

pytestmark = pytest.mark.django_db
API = "/api/v1/experiments/relay"
LIKE_A_KEY = "sk-learn-baseline-comparison-v2"


def numbers(client):
    return sorted(each["number"] for each in client.get(f"{API}/chains/").json()["results"])


def review(client, position=0, **parts):
    number = numbers(client)[position]
    return client.post(f"{API}/chains/{number}/reviews/", parts, "application/json")


def listed(client, *names):
    return [tuple(map(each.get, names)) for each in client.get(f"{API}/reviews/").json()["reviews"]]


def noted(client):
    """Each note, with the answer of the chain that shows it."""
    found = listed(client, "note", "number")
    return {note: Chain.objects.get(pk=number).answer for note, number in found}


def export(client):
    return client.get(f"{API}/export/").getvalue()


@pytest.fixture
def pair():
    store([chain()])
    ada, ben = (script(account(name, "editor")) for name in ("ada", "ben"))
    review(ada, verdict="pass", note="Right.", tags="clear")
    review(ben, verdict="fail", note="Wrong.", tags="vague, clear")
    return ada, ben


def test_two_reviewers_each_keep_their_own_verdict(pair):
    ada, ben = pair
    assert listed(ada, "author", "verdict") == [("ada", "pass"), ("ben", "fail")]
    review(ben)
    assert listed(ada, "author", "verdict") == [("ada", "pass")]


def test_nobody_saves_under_anothers_name(pair):
    assert review(pair[0], author="ben", note="Mine now.").status_code == 400


def test_an_export_carries_the_authors(pair):
    ada, _ = pair
    exported = export(ada)
    ada.delete(f"{API}/?confirm=relay")
    upload_files({"relay.json": exported})
    assert listed(ada, "author", "note") == [("ada", "Right."), ("ben", "Wrong.")]
    assert export(ada) == exported


def test_a_save_that_names_an_old_version_overwrites_nothing(client):
    store([chain()])
    (first,) = review(client, note="First.", version="").json()["reviews"]
    assert first["author"] is None
    assert review(client, note="Second.", version=first["version"]).status_code == 200
    for stale in ({"note": "Third."}, {}):
        for version in ("", first["version"]):
            assert review(client, version=version, **stale).status_code == 409
    assert review(client, note="Second.", version=first["version"]).status_code == 200
    assert listed(client, "note") == [("Second.",)]


def test_masking_rewrites_no_note_when_it_is_saved_or_imported(client):
    store([chain()])
    review(client, note=f"See {LIKE_A_KEY}", tags=[LIKE_A_KEY])
    exported = export(client)
    client.delete(f"{API}/?confirm=relay")
    upload_files({"relay.json": exported})
    assert listed(client, "note", "tags") == [(f"See {LIKE_A_KEY}", [LIKE_A_KEY])]


def test_a_field_that_only_has_the_name_of_the_notes_is_still_masked(client):
    store([chain(reviewer_notes={"via": LIKE_A_KEY})])
    assert b'"reviewer_notes":{"via":"[masked]"}' in export(client)


def test_notes_follow_equal_chains_by_their_count_through_a_replacement(client):
    store([chain(answer="first"), chain(answer="second")])
    review(client, 0, note="one")
    review(client, 1, note="two")
    fixed = as_lines([chain("other"), chain(answer="first, fixed"), chain(answer="second, fixed")])
    upload_files({"fixed.jsonl": fixed}, replace=True)
    assert noted(client) == {"one": "first, fixed", "two": "second, fixed"}


def test_a_note_comes_back_with_its_chain(client):
    store([chain("other")])
    upload = store([chain(answer="mine")])
    review(client, 1, note="one")
    uploads.remove(upload)
    assert (noted(client), Review.objects.count()) == ({}, 1)
    store([chain(answer="mine")])
    assert noted(client) == {"one": "mine"}


def test_a_note_stays_on_its_own_chain_among_repeats_in_other_files(client):
    def files(folder, ending):
        return {f"{folder}/{n}.jsonl": as_lines([chain(answer=n + ending)]) for n in "ab"}

    upload_files(files("old", ""))
    review(client, 1, note="one")
    assert noted(client) == {"one": "b"}
    upload_files(files("new", ", fixed"), replace=True)
    assert noted(client) == {"one": "b, fixed"}


def test_a_note_does_not_pass_between_chains_that_have_no_id_or_task(client):
    first = store([chain(None, answer="mine")])
    review(client, note="one")
    upload_files({"other.jsonl": as_lines([chain(None, answer="another")])})
    uploads.remove(first)
    assert noted(client) == {}


def test_the_notes_on_some_chains_are_counted(client):
    first, second = store([chain(answer="a")]), store([chain(answer="b"), chain("other")])
    review(client, 0, note="one")
    review(client, 0, note="two", check="day")
    review(client, 2, note="three")
    assert [anchors.count_on(upload.chains.all()) for upload in (first, second)] == [2, 1]


def test_a_transcript_offers_forms_only_for_ones_own_reviews(pair):
    page = pair[1].get(f"/experiments/relay/chains/{numbers(pair[1])[0]}/").text
    assert ("ada: pass" in page, "ben: fail" in page) == (True, True)
    assert ("Right.</textarea>" in page, "Wrong.</textarea>" in page) == (False, True)


def test_a_tidy_row_holds_everyones_review(pair):
    query = {"rows": "chains", "format": "json"}
    (row,) = json.loads(pair[0].get(f"{API}/export/", query).getvalue())["rows"]
    cells = [row[f"review_{part}"] for part in ("verdict", "tags", "note")]
    assert cells == ["disputed", "clear, vague", "ada: Right.\nben: Wrong."]


def test_a_note_on_a_corrected_chain_says_so_until_it_is_saved_again(client):
    store([chain(answer="first")])
    review(client, verdict="pass")
    store([chain(answer="fixed")], replace=True)
    assert "since it was labelled: 1." in client.get("/experiments/relay/notes/").text
    review(client, verdict="pass")
    assert (listed(client, "inherited"), Review.objects.count()) == ([(False,)], 1)


def test_a_note_without_its_chain_can_still_be_read(client):
    store([chain("other")])
    upload = store([chain()])
    review(client, 1, note="Keep me.")
    uploads.remove(upload)
    (row,) = client.get("/experiments/relay/notes/").context["set_aside"].rows
    assert (row[0].text, row[-1].text) == ("venue · small · summary", "Keep me.")


def test_a_form_that_is_refused_for_another_cause_has_still_not_seen_the_newer_note(client):
    store([chain()])
    review(client, note="Unseen.")
    address = f"/experiments/relay/chains/{numbers(client)[0]}/review/"
    refused = client.post(address, {"version": "", "tags": "x" * 61, "note": "Mine."})
    assert (refused.status_code, 'name="version" value=""' in refused.text) == (400, True)
