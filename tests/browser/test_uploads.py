import json

from playwright.sync_api import expect

from tests.chains import as_lines, chain


def send(page, name, content):
    page.set_input_files("#files", {"name": name, "mimeType": "text/plain", "buffer": content})
    page.get_by_role("button", name="Upload and score").click()


def test_an_editor_that_is_slow_to_open_is_asked_for_once(page):
    held, polled = [], []

    def still_running(route):
        """However quick the worker is, the page starts by polling."""
        polled.append(route.request.url)
        if len(polled) > 1:
            return route.continue_()
        body = page.request.get("/uploads/").text()
        poll = f'hx-get="{route.request.url}" hx-trigger="every 400ms" hx-select="#report"'
        report = f'<div id="report" {poll} hx-swap="outerHTML"></div></main>'
        return route.fulfill(body=body.replace("</main>", report), content_type="text/html")

    page.route(
        "**/uploads/*/", lambda r: r.continue_() if "api" in r.request.url else still_running(r)
    )
    page.route("**/mapping/", lambda route: held.append(route))
    page.goto("/")
    with page.expect_request("**/mapping/"):
        send(page, "slow.json", json.dumps([{"k1": "a", "k2": "Go to Oslo."}]).encode())
    asked = len(polled)
    page.wait_for_timeout(1_500)
    assert (len(held), len(polled)) == (1, asked)
    held[0].continue_()
    expect(page.get_by_role("heading", name="How to read slow")).to_be_visible()


def test_replace_asks_first_and_removing_undoes_it(page, server):
    def passed():
        return server.http.get("/api/v1/experiments/undone/table/").json()["rows"][0]["passed"]

    server.upload(as_lines([chain(passes=False)]), experiment="undone")
    page.goto("/")
    page.fill("[name=experiment]", "undone")
    page.get_by_text("other options").click()
    page.check("[name=replace]")
    send(page, "fixed.jsonl", as_lines([chain()]))
    expect(page.get_by_text("Replace 1 stored chain, with 0 notes?")).to_be_visible()
    assert passed() == 0
    page.get_by_role("button", name="Replace").click()
    expect(page.get_by_text("Stored chains replaced: 1.")).to_be_visible()
    assert passed() == 1
    page.get_by_role("link", name="Remove…").click()
    page.get_by_role("button", name="Remove the upload").click()
    page.wait_for_url("**/uploads/")
    assert passed() == 0
