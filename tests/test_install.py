"""The package, installed into a clean environment and run from another folder."""

import re
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.crawl import crawl

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    venv.create(folder, with_pip=True)
    return folder / "bin/python"


def built_wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_address(_folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git clone")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_address])
def test_the_installed_command_serves_the_demo_with_every_file_it_needs(
    python, source, new_product, tmp_path, monkeypatch
):
    run(python, "-m", "pip", "uninstall", "--yes", "handoff-dashboard")
    run(python, "-m", "pip", "install", "--no-compile", source(tmp_path))
    monkeypatch.chdir(tmp_path)
    new_product.command = [python.with_name("handoff")]
    assert re.fullmatch(r"handoff \d+\.\d+\.\d+\n", new_product.run("--version").stdout)
    server = new_product.serve("--demo")
    assets = set()
    for address, page in crawl(server.http.get, "/experiments/demo-relay/", most=40):
        assert "<h1" in page.text or address == "/api/"
        assets.update(re.findall(r'(?:<link [^>]*href|src|data-plotly)="([^"]+)"', page.text))
    assert len(assets) > 12
    assert all(asset.startswith("/") for asset in assets)
    assert {server.http.get(asset).status_code for asset in assets} == {200}
    new_product.run("report", "demo-relay", "--output", "report.html")
