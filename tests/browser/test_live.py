from playwright.sync_api import expect

from tests.chains import as_lines, chain


def runs(tasks, condition="summary"):
    return as_lines(chain(f"t{n}", condition, passes=n % 3 > 0) for n in tasks)


def test_a_list_follows_new_chains_and_keeps_scroll_selection_and_typing(page, server):
    server.upload(runs(range(40)), experiment="live-list")
    page.goto("/experiments/live-list/chains/")
    expect(page.get_by_text("still arriving")).to_be_hidden()
    page.get_by_label("Search the transcripts").fill("half typed")
    page.get_by_role("link", name="t30", exact=True).select_text()
    page.evaluate("scrollTo(0, 400)")
    row = page.get_by_role("link", name="t20", exact=True)
    top = row.bounding_box()["y"]
    server.upload(runs(range(40, 45)), experiment="live-list")
    expect(page.locator("#count")).to_have_text("45 chains")
    expect(page.get_by_text("still arriving")).to_be_visible()
    expect(page.get_by_label("Search the transcripts")).to_have_value("half typed")
    assert page.evaluate("getSelection().toString()").strip() == "t30"
    assert abs(row.bounding_box()["y"] - top) < 2


def test_an_idle_list_of_jobs_gains_a_job_and_keeps_the_focus(page, server):
    server.upload(as_lines([chain()]), "earlier.jsonl", experiment="live-jobs")
    page.goto("/jobs/")
    page.get_by_role("link", name="Import earlier").focus()
    server.upload(runs(range(2)), "later.jsonl", experiment="live-jobs")
    expect(page.get_by_role("row", name="Import later")).to_contain_text("2/2")
    expect(page.get_by_role("link", name="Import earlier")).to_be_focused()


def test_a_chart_appears_and_is_drawn_again_as_conditions_arrive(page, server):
    server.upload(runs(range(9)), experiment="live-chart")
    page.goto("/experiments/live-chart/")
    for condition in ("second", "third"):
        server.upload(runs(range(9), condition), experiment="live-chart")
        expect(page.locator(".plot").first).to_contain_text(condition)
    row, held = page.get_by_role("row", name="second"), page.get_by_text("out of date")
    row.select_text()
    expect(held).to_be_hidden()
    server.upload(runs(range(9, 12), "second"), experiment="live-chart")
    expect(held).to_be_visible()
    expect(row).to_contain_text("6/9")
    page.evaluate("getSelection().empty()")
    expect(row).to_contain_text("8/12")
    expect(held).to_be_hidden()
