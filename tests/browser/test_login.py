import re
import subprocess

from playwright.sync_api import expect

from tests.browser.test_notes import expect_refused, expect_saved, write
from tests.chains import as_lines, chain
from tests.team.people import PASSWORD


def test_a_viewer_logs_in_on_a_phone_and_an_editor_uploads(page, product):
    server = product.serve()
    add = [*product.command, "user", "add", "ada"]
    subprocess.run(add, input=PASSWORD, text=True, env=product.env, check=True)
    page.set_viewport_size({"width": 400, "height": 800})
    page.goto(server.url)
    page.get_by_label("Name").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("banner")).to_contain_text("adaviewer")
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    expect(page.get_by_text("Choose files")).to_be_hidden()

    product.run("user", "role", "ada", "editor")
    page.reload()
    expect(page.get_by_text("Choose files")).to_be_visible()
    file = {"name": "relay.jsonl", "mimeType": "text/plain", "buffer": as_lines([chain()])}
    page.locator("input[type=file]").first.set_input_files(file)
    page.get_by_role("button", name="Upload and score").click()
    page.get_by_role("link", name="Open relay").click()
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()


def log_in(page, server):
    page.goto(f"{server.url}/login/")
    page.get_by_label("Name").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("banner")).to_contain_text("adaeditor")


def log_out(page):
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()


def test_a_logout_closes_old_pages_and_loses_nothing_typed_in_them(page, product):
    server = product.serve()
    server.upload(as_lines([chain()]), experiment="relay")
    add = [*product.command, "user", "add", "ada", "--role", "editor"]
    subprocess.run(add, input=PASSWORD, text=True, env=product.env, check=True)
    log_in(page, server)
    notes, settings = page.context.new_page(), page.context.new_page()
    notes.goto(f"{server.url}/experiments/relay/chains/1/")
    settings.goto(f"{server.url}/experiments/relay/settings/")
    settings.locator("input[name=name]").fill("Relay two")
    late = page.context.new_page()
    late.goto(settings.url)
    late.locator("input[name=name]").fill("Relay")

    page.goto(f"{server.url}/experiments/relay/")
    log_out(page)
    page.go_back()
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()

    write(notes, "Mine.")
    expect_refused(notes, "your login has ended", "Mine.")
    late.get_by_role("button", name="Rename").click()
    expect(late.get_by_text("Your login has ended")).to_be_visible()
    log_in(page, server)
    product.run("user", "role", "ada", "viewer")
    notes.get_by_role("button", name="Save").click()
    expect_refused(notes, "Only editors can make changes", "Mine.")
    product.run("user", "role", "ada", "editor")
    notes.get_by_role("button", name="Save").click()
    expect_saved(notes, "Mine.")
    expect(notes.locator("#review li").first).to_contain_text("ada")

    late.get_by_role("button", name="Send it again").click()
    expect(late.get_by_role("heading", name="Relay", exact=True)).to_be_visible()
    settings.get_by_role("button", name="Rename").click()
    expect(settings).to_have_url(re.compile("/experiments/relay-two/"))
