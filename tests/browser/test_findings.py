from playwright.sync_api import expect

from tests.chains import as_lines
from tests.findings.support import design


def test_findings_are_pinned_moved_reworded_and_unpinned(page, server):
    server.upload(as_lines(design()), experiment="pinned")
    for address, sentence in (("", "x wins."), ("compare/", "It is no accident.")):
        page.goto(f"/experiments/pinned/{address}")
        page.get_by_role("link", name="Pin", exact=True).click()
        page.get_by_label("What does this show?").fill(sentence)
        page.get_by_role("button", name="Pin").click()
        expect(page.locator(".said").last).to_contain_text(sentence)
    page.get_by_role("button", name="Move up").click()
    expect(page.locator(".said")).to_have_text(["1. It is no accident.", "2. x wins."])
    last = page.locator(".finding").last
    last.get_by_text("Edit").click()
    last.get_by_label("Sentence").fill("x leads.")
    last.get_by_role("button", name="Save").click()
    expect(last.locator(".said")).to_have_text("2. x leads.")
    last.get_by_role("button", name="Unpin").click()
    expect(page.locator(".said")).to_have_count(1)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".said")).to_have_text(["1. It is no accident.", "2. x leads."])
