import subprocess

from playwright.sync_api import expect

from tests.chains import as_lines, chain
from tests.team.people import PASSWORD


def read(page):
    page.wait_for_function("() => performance.now() > DOUBLE_PRESS_MS")


def press(page, key, then):
    read(page)
    with page.expect_navigation():
        page.keyboard.press(key)
    expect(page.get_by_role("main")).to_contain_text(then)


def test_two_reviewers_label_at_once_in_two_browsers(browser, product):
    server = product.serve()
    server.upload(as_lines([chain("a", "terse")]), experiment="relay")
    with browser.new_context() as one, browser.new_context() as other:
        ada, bo = one.new_page(), other.new_page()
        for name, page in (("ada", ada), ("bo", bo)):
            add = [*product.command, "user", "add", name, "--role", "editor"]
            subprocess.run(add, input=PASSWORD, text=True, env=product.env, check=True)
            page.goto(f"{server.url}/experiments/relay/checks/")
            page.get_by_label("Name").fill(name)
            page.get_by_label("Password").fill(PASSWORD)
            page.keyboard.press("Enter")
            page.get_by_role("link", name="Label a sample").click()
            expect(page.get_by_role("heading", name="Did this chain succeed?")).to_be_visible()
            page.wait_for_load_state()
            assert "terse" not in page.content() + page.url

        press(ada, "s", "Saved: skip.")
        press(ada, "u", "Undone")
        read(ada)
        with ada.expect_navigation():
            ada.evaluate(
                "for (const key of 'pf') document.querySelector(`[data-key=${key}]`).click()"
            )
        expect(ada.get_by_role("main")).to_contain_text("Saved: pass.")
        # The second of two presses may also reach the next page, a moment after the first.
        bo.evaluate("performance.now = () => 150")
        bo.keyboard.press("p")
        bo.evaluate("delete performance.now")
        press(bo, "f", "Saved: fail.")
        bo.get_by_role("link", name="Stop").click()
        people = bo.get_by_role("group", name="Agreement between people")
        expect(people.get_by_role("row").last).to_contain_text("0/1")
        expect(bo.get_by_text("people are evenly split: 1.")).to_be_visible()
