"""The docs' fenced examples, run as a reader would run them. `json NAME` blocks are their files."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from handoff.cli.parser import build_parser
from tests.processes import installed

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language} ?(\S*)\n(.*?)^```", page.read_text(), re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with installed(tmp_path_factory.mktemp("docs")) as product:
        product.url = product.serve("--demo").url
        product.env["PYTHONPATH"] = str(ROOT)
        yield product


@each_page
def test_the_examples_run(demo, page, tmp_path):
    for name, text in blocks(page, "json"):
        (tmp_path / (name or "unnamed")).write_text(json.dumps(json.loads(text)))
    program = "\n".join(text for _, text in blocks(page, "python"))
    if "handoff.views" in program:
        program = f"import handoff.wsgi\n{program}"
    lines = [line for _, text in blocks(page, "sh") for line in text.splitlines()]
    starts = {"handoff": demo.command, "python": [sys.executable]}
    commands = [starts[first] + rest for first, *rest in map(shlex.split, lines)]
    for command in [*commands, [sys.executable, "-c", program]]:
        words = [word.replace("http://127.0.0.1:8000", demo.url) for word in command]
        done = subprocess.run(words, cwd=tmp_path, env=demo.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


@each_page
def test_the_commands_that_are_only_shown_have_real_options(page, monkeypatch):
    monkeypatch.setattr(Path, "is_file", lambda _: True)
    for line in re.findall(r"^    handoff ([^>\n]*)", page.read_text(), re.M):
        assert build_parser().parse_args(shlex.split(line.replace(" ID", " 1"))).run


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
