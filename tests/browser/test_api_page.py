from playwright.sync_api import expect

from tests.chains import as_lines, chain


def test_the_first_upload_from_the_api_page_needs_only_its_file(page, server):
    page.goto("/api/")
    route = page.locator(".opblock-post", has=page.locator('[data-path="/api/v1/uploads/"]'))
    route.locator(".opblock-summary-control").click()
    route.get_by_role("button", name="Try it out").click()
    file = {"name": "tried-out.jsonl", "mimeType": "text/plain", "buffer": as_lines([chain()])}
    route.locator("input[type=file]").set_input_files(file)
    with page.expect_response("**/api/v1/uploads/") as sent:
        route.get_by_role("button", name="Execute").click()
    assert sent.value.status == 202, sent.value.text()
    expect(route.locator(".live-responses-table")).to_contain_text("202")
    report = server.finished(f"/api/v1/uploads/{sent.value.json()['id']}/")
    assert (report["added"], report["experiments"]) == (1, ["tried-out"])
