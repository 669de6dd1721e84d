import subprocess

from playwright.sync_api import expect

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
