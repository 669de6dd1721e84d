from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from handoff.cli.serve import DEMO
from tests.chains import as_lines
from tests.findings.support import design

# WCAG 2.2's rule on the size of targets is off by default.
OPTIONS = {"resultTypes": ["violations"], "rules": {"target-size": {"enabled": True}}}
# The size of the window, and its colours.
LOOKS = ((1280, "light"), (400, "dark"))


def faults(page):
    found = []
    page.evaluate(Axe().axe_script)
    for width, scheme in LOOKS:
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=scheme)
        # A chart takes a moment to follow the window.
        page.locator("html").evaluate(
            "async html => { for (let n = 0; n < 60 && html.scrollWidth > innerWidth; n++)"
            " await new Promise(requestAnimationFrame) }"
        )
        if page.evaluate("document.documentElement.scrollWidth") > width:
            found.append(f"{page.url} at {width}: scrolls sideways")
        for rule in page.evaluate("async how => (await axe.run(how)).violations", OPTIONS):
            found.append(f"{page.url} at {width}: {rule['id']}: {rule['nodes'][0]['html']}")
    return found


def test_axe_finds_no_fault_wide_and_light_or_narrow_and_dark(page, server):
    relay = (DEMO / "relay.jsonl").read_bytes().splitlines(keepends=True)
    server.upload(b"".join(line for line in relay[:200] if b'"chairs"' in line), experiment="axe")
    server.http.get("/api/v1/experiments/axe/facts/")
    home, found = "/experiments/axe/", []
    for address, drawn in [
        ("/", "#upload"),
        (home, ".main-svg"),
        (f"{home}facts/", ".main-svg"),
        (f"{home}labelling/", "h1"),
        ("/api/", ".opblock"),
    ]:
        assert page.goto(address).ok
        page.locator(drawn).first.wait_for()
        found += faults(page)
    page.goto(f"{home}chains/")
    page.locator(".menu > summary").click()
    found += faults(page)
    page.keyboard.press("Escape")
    page.get_by_role("link", name="chairs", exact=True).first.click()
    expect(page.get_by_role("heading", name="Stages")).to_be_visible()
    assert found + faults(page) == []


def test_menus_close_and_an_arrow_key_applies_no_filter(page, server):
    server.upload(as_lines(design()), experiment="keys")
    page.goto("/experiments/keys/chains/")
    button, item = page.locator(".menu > summary"), page.locator(".menu li a").first
    button.press("Enter")
    item.press("Escape")
    expect(item).to_be_hidden()
    expect(button).to_be_focused()
    button.click()
    expect(item).to_be_visible()
    page.get_by_role("heading", level=1).click()
    expect(item).to_be_hidden()

    outcome = page.get_by_label("Outcome", exact=True)
    outcome.press("ArrowDown")
    assert outcome.input_value() == ""
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url("**/chains/?*outcome=*")
    assert outcome.evaluate("select => select.selectedIndex") == 2
