"""The team server, on PostgreSQL, behind nginx as docs/deployment.md configures it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.chains import as_lines, chain
from tests.faults.services import certify_localhost, free_port
from tests.processes import wait_for
from tests.team.conftest import team as team
from tests.team.people import PASSWORD

MANUAL = Path(__file__).parents[2] / "docs/deployment.md"
BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@pytest.fixture
def address(team):
    if not (nginx := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        pytest.skip("nginx is not on PATH")
    folder, port = team.folder, free_port()
    certify_localhost(folder)
    team.env["HANDOFF_HTTPS"] = "1"
    add = [*team.command, "user", "add", "ada", "--role", "editor"]
    subprocess.run(add, input=PASSWORD, text=True, env=team.env, check=True)
    site = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.S)[1]
    site = site.replace("443", f"127.0.0.1:{port}").replace("/etc/handoff", str(folder))
    site = site.replace("http://127.0.0.1:8000", team.serve().url)
    buffers = "".join(f"{name}_temp_path {folder};" for name in BUFFERS)
    alone = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{alone} http {{ access_log off; {buffers} {site} }}")
    proxy = subprocess.Popen([nginx, "-c", folder / "nginx.conf", "-e", os.devnull])
    team.processes.append(proxy)
    wait_for(lambda: (folder / "pid").exists() or proxy.poll())
    return f"https://localhost:{port}"


def test_an_editor_logs_in_uploads_searches_and_downloads(browser, address):
    texts = {"a": "STRASSE in Zürich, 100% sure", "b": "strasse in zurich, 100 sure", "c": "a_b"}
    chains = [chain(task, calls=[{"output": text}]) for task, text in texts.items()]
    # Over nginx's default limit on a body.
    content = as_lines(chains) + b"\n" * 2**21
    with browser.new_context(base_url=address, ignore_https_errors=True) as tabs:
        page = tabs.new_page()
        page.goto("/")
        page.get_by_label("Name").fill("ada")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        file = {"name": "relay.jsonl", "mimeType": "text/plain", "buffer": content}
        page.locator("#files").set_input_files(file)
        page.get_by_role("button", name="Upload and score").click()
        page.get_by_role("link", name="Open relay").click()
        expect(page).to_have_url(f"{address}/experiments/relay/")
        assert {cookie["secure"] for cookie in tabs.cookies()} == {True}

        for text, count in {"strasse": 2, "ZÜRICH": 1, "100%": 1, "_": 1, "%": 1, "\\": 0}.items():
            found = page.request.get("/api/v1/experiments/relay/chains/", params={"q": text})
            assert (text, found.json()["count"]) == (text, count)
        export = page.request.get("/api/v1/experiments/relay/export/")
        assert len(export.json()["chains"]) == 3
        assert "max-age=" in export.headers["strict-transport-security"]
