import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    names = (
        os.environ.get("HANDOFF_TEST_CHROMIUM", "chromium"),
        "chromium-browser",
        "google-chrome",
    )
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("Chromium is not on PATH, and HANDOFF_TEST_CHROMIUM does not name it")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, server):
    """A page on the shared server. A script error or a blocked resource fails the test."""
    faults = []
    with browser.new_context(base_url=server.url, viewport={"width": 1360, "height": 900}) as tabs:
        page = tabs.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        yield page
    assert faults == []
