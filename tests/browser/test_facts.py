from playwright.sync_api import expect

from tests.chains import as_lines
from tests.facts.support import CORRUPTED, SOURCE, relay


def test_the_tab_fills_in_by_itself_and_a_change_opens_its_transcript(page, server):
    chains = [relay(SOURCE, CORRUPTED if n % 2 else SOURCE, repeat=n) for n in range(120)]
    server.upload(as_lines(chains), experiment="filling-facts")
    page.goto("/experiments/filling-facts/facts/")
    expect(page.locator("#facts-answer")).to_contain_text("reach the end (240/360)")
    expect(page.locator("#following")).to_be_hidden()
    expect(page.locator("#curves .plot")).to_contain_text("100%")
    page.get_by_role("link", name="$950 → $35").click()
    expect(page.get_by_text("60 facts in")).to_be_visible()
    page.get_by_role("link", name="saplings").first.click()
    expect(page.locator("mark", has_text="$35").first).to_be_visible()
