"""The researcher's questions, answered by clicking."""

import re

from playwright.sync_api import expect

from handoff.cli.serve import DEMO
from tests.chains import as_lines, chain


def test_on_the_demo_three_clicks_lead_from_the_answer_to_a_lost_fact(page, server):
    server.upload((DEMO / "relay.jsonl").read_bytes(), experiment="clicks")
    page.goto("/experiments/clicks/")
    expect(page.get_by_label("The answer")).to_contain_text("original-attached is the best")
    expect(page.get_by_label("The answer")).to_contain_text("is real")
    page.get_by_role("link", name="See what each hop lost").click()
    expect(page.locator("#facts-answer")).to_contain_text("loses the most", timeout=90_000)
    expect(page.locator("#following")).to_be_hidden(timeout=90_000)
    page.locator("#facts-answer a[href*='dropped']").first.click()
    page.locator("main a[href*='follow=']").first.click()
    expect(page.locator(".turn").first).to_contain_text(re.compile("dropped it|cut on the way"))
    expect(page.locator(".turn").first).to_be_in_viewport()


def test_a_check_is_added_previewed_run_and_taken_back(page, server):
    server.upload(as_lines([chain("a"), chain("b")]), experiment="edited")
    page.goto("/experiments/edited/checks/")
    page.get_by_role("link", name="Add a check").click()
    page.get_by_label("Name").fill("brief")
    page.get_by_label("Rule").select_option("length")
    page.get_by_label("Max").fill("2")
    page.keyboard.press("Enter")
    expect(page.locator("#preview")).to_contain_text("2 of 2 chains would have another outcome")
    page.get_by_role("button", name="Rescore 2 chains").click()
    expect(page.get_by_role("row", name="brief").first).to_contain_text("0/2")
    page.get_by_role("button", name="Go back to run 1").click()
    expect(page.get_by_role("row", name="Run 1")).to_contain_text("on view")
    expect(page.get_by_role("group", name="Checks in force")).not_to_contain_text("brief")


def test_the_report_works_offline_with_its_charts_and_failing_transcripts(page, product, tmp_path):
    (tmp_path / "relay.jsonl").write_bytes(as_lines([chain("a", "x"), chain("a", "y", False)]))
    product.run("import", tmp_path / "relay.jsonl")
    product.run("report", "relay", "--output", tmp_path / "report.html")
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".plot").first.locator(".scatterlayer .point")).to_have_count(2)
    expect(page.get_by_role("heading", name="Methods")).to_be_visible()
    page.locator(".failing > summary").click()
    expect(page.get_by_text("The model dropped it: B received it")).to_be_visible()
    assert (len(requested), page.locator("a[href]").count()) == (1, 0)
