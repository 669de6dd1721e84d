"""Tables for a paper, compiled by pdfLaTeX."""

import shutil
import subprocess

import pytest

from handoff.output import latex
from tests.chains import chain, store

NAMES = [
    r"50% & $5 #1 a_b {x} ~^\end{document}",
    '[1ex] *<a|b> "q" `t` --x ---',
    "(l) trimmed",
    "naïve Łódź ß ệ ą þ «ç» e\u0301",
    "α≥Ω × “so” ‘so’ … — −1",
    "予算 ملخص сводка 🙂 \u200b\u2028\n\t\x7f",
]


@pytest.fixture
def compiles(tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")

    def compiles(preamble, tables):
        body = "\n\n".join(tables)
        text = f"\\documentclass{{article}}{preamble}\\begin{{document}}\n{body}\n\\end{{document}}"
        (tmp_path / "paper.tex").write_text(text, "utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
        log = (tmp_path / "paper.log").read_text("latin-1")
        assert done.returncode == 0, log[-1500:]
        assert "Missing character" not in log
        assert (tmp_path / "paper.pdf").stat().st_size > 0

    return compiles


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("form", "preamble", "rule"),
    [("latex", "", r"\hline"), ("booktabs", r"\usepackage{booktabs}", r"\toprule")],
)
def test_tables_compile_whatever_their_names(client, compiles, form, preamble, rule):
    store(
        chain(task, name, task == "a", model=model, scores={name: 0.5})
        for name in NAMES
        for model in NAMES[:2]
        for task in "ab"
    )
    addresses = [
        f"/experiments/relay/?table=Model × condition&download={form}",
        f"/experiments/relay/table/?by=condition&table=By condition&download={form}",
        *(f"/api/v1/experiments/relay/{n}/?format={form}" for n in ("table", "compare")),
        f"/api/v1/experiments/relay/export/?rows=checks&format={form}",
    ]
    tables = [client.get(address).getvalue().decode() for address in addresses]
    assert all(rule in table for table in tables)
    compiles(preamble, tables)


def test_every_character_of_the_first_scripts_compiles(compiles):
    codes = [*range(0x530), *range(0x1E00, 0x2300)]
    compiles("", [latex.text("".join(map(chr, codes[i : i + 20]))) for i in range(0, 2608, 20)])


@pytest.mark.parametrize(
    ("name", "spelt"),
    [
        ("café", r"caf\'{e}"),
        ("β≤2", r"$\beta$$\leq$2"),
        ("予", r"\ifdefined\Umathchar{}予\else[U+4E88]\fi{}"),
    ],
)
def test_a_character_is_spelt_so_that_it_can_be_told_from_others(name, spelt):
    assert latex.text(name) == spelt
