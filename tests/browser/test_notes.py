"""Typing notes, with every way in which a save can go wrong."""

import re

import pytest
from playwright.sync_api import expect

from tests.chains import as_lines, chain


def form_on(page, subject):
    form = page.locator(f'#review form[data-on="{subject}"]')
    if not form.is_visible():
        form.locator("xpath=../summary").click()
    return form


def write(page, text, subject="new"):
    form = form_on(page, subject)
    form.get_by_label("Note").fill(text)
    form.get_by_role("button", name="Save").click()


def expect_saved(page, *notes):
    expect(page.locator("#review").get_by_role("status")).to_have_text("Saved.")
    expect(page.locator("#review .passage")).to_have_text(list(notes))


def expect_refused(page, cause, text):
    expect(page.locator("#review").get_by_role("alert")).to_contain_text(cause)
    expect(page.locator("#review")).not_to_contain_text("Saved.")
    expect(page.locator("#review textarea:visible")).to_have_value(text)


@pytest.fixture
def upload(page, server, request):
    """The page shows a chain of this upload, with one note."""
    name = re.sub(r"\W", "", request.node.name)
    report = server.upload(as_lines([chain()]), experiment=name)
    listed = server.http.get(f"/api/v1/experiments/{report['experiments'][0]}/chains/").json()
    page.goto(listed["results"][0]["page"])
    write(page, "First.")
    expect_saved(page, "First.")
    return report


def test_saving_one_form_keeps_what_is_typed_in_the_others(page, upload):
    form_on(page, "check ").get_by_label("Note").fill("Half a thought")
    form_on(page, "check ").get_by_label("Your verdict").select_option("fail")
    write(page, "On the day.")
    expect_saved(page, "First.", "On the day.")
    expect(form_on(page, "check ").get_by_label("Note")).to_have_value("Half a thought")
    form_on(page, "check ").get_by_role("button", name="Save").click()
    expect_saved(page, "Half a thought", "On the day.")
    expect(page.locator("#review")).to_contain_text("reviewer: fail")


def test_a_stale_page_shows_what_it_would_overwrite_before_it_does(page, upload):
    other = page.context.new_page()
    other.goto(page.url)
    write(other, "From the other tab.", "check ")
    expect_saved(other, "From the other tab.")
    write(page, "From this tab.", "check ")
    expect_refused(page, "one that you have not seen", "From this tab.")
    expect(page.locator("#review .passage")).to_have_text("From the other tab.")
    form_on(page, "check ").get_by_role("button", name="Save").click()
    expect_saved(page, "From this tab.")


def test_a_save_while_offline_says_so_and_can_be_made_again(page, upload):
    page.context.set_offline(True)
    write(page, "Second.", "check ")
    expect_refused(page, "could not be reached", "Second.")
    page.context.set_offline(False)
    form_on(page, "check ").get_by_role("button", name="Save").click()
    expect_saved(page, "Second.")


def test_a_save_on_a_chain_that_has_gone_keeps_the_text(page, server, upload):
    server.http.delete(f"/api/v1/uploads/{upload['id']}/")
    write(page, "Second.", "check ")
    expect_refused(page, "no longer on view", "Second.")
