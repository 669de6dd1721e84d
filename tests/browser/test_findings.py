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
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    first, last = page.locator(".finding").first, page.locator(".finding").last
    first.get_by_text("Edit").click()
    first.get_by_label("Sentence").fill("x leads.")
    page.get_by_role("button", name="Move up").click()
    expect(page.locator(".said")).to_have_text(["1. It is no accident.", "2. x wins."])
    expect(last.get_by_label("Sentence")).to_have_value("x leads.")
    last.get_by_label("Sentence").click()
    page.get_by_role("link", name="Overview").click(no_wait_after=True)
    last.get_by_role("button", name="Save").click()
    expect(last.locator(".said")).to_have_text("2. x leads.")
    last.get_by_role("button", name="Unpin").click()
    expect(page.locator(".said")).to_have_count(1)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".said")).to_have_text(["1. It is no accident.", "2. x leads."])
    assert asked == ["beforeunload"]


def test_on_a_phone_a_half_covered_figure_ends_in_an_ellipsis(page, server):
    server.upload(as_lines(design()), experiment="covered")
    page.set_viewport_size({"width": 400, "height": 800})
    page.goto("/experiments/covered/compare/")
    main = page.locator("td.main").last
    ellipsis = "cell => getComputedStyle(cell, '::before').content"
    assert main.evaluate(ellipsis) == '"…"'
    main.evaluate("cell => { cell.closest('.scroll').scrollLeft = 9999 }")
    expect(main).to_have_css("position", "static")
    assert main.evaluate(ellipsis) == "none"
