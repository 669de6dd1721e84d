from playwright.sync_api import expect

from tests.chains import as_lines, chain


def leaving_asks(page):
    page.get_by_role("heading", name="Change day").click()
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("link", name="Overview").click(no_wait_after=True)
    assert asked.value.type == "beforeunload"


def test_rescore_applies_what_the_form_now_shows_within_the_filter(page, server):
    server.upload(as_lines([chain(), chain(condition="template")]), experiment="form-shown")
    page.goto("/experiments/form-shown/checks/edit/?edit=day&where=condition=template")
    value = page.get_by_role("textbox", name="Value")
    value.fill("Meet")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#preview")).to_contain_text("0 of 1 chain would have another outcome")
    assert "csrf" not in page.url
    leaving_asks(page)
    value.fill("Monday")
    expect(page.get_by_text("The form has changed since this preview.")).to_be_visible()
    leaving_asks(page)
    page.get_by_role("button", name="Rescore 1 chain").click()
    expect(page.get_by_role("rowheader", name="Run 2")).to_be_visible()
    rows = server.http.get("/api/v1/experiments/form-shown/table/?by=condition").json()["rows"]
    assert [row["passed"] for row in rows] == [1, 0]

    page.get_by_role("link", name="Drop run 1").click()
    page.get_by_role("button", name="Drop the run").click()
    expect(page.get_by_role("group", name="Scoring runs").get_by_role("rowheader")).to_have_text(
        "Run 2"
    )
