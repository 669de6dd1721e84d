"""What each release stored and offered. A later version may add to it, and may take nothing."""

import json
from pathlib import Path

import pytest
import zstandard

from tests.released.interface import offered

FOLDERS = sorted(Path(__file__).parent.glob("*.*.*/"))
pytestmark = pytest.mark.parametrize("release", FOLDERS, ids=lambda folder: folder.name)


def cut_to(then, now):
    """`now` without the fields that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: cut_to(then[name], now[name]) for name in then if name in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(cut_to, then, now))
    return pytest.approx(now) if isinstance(now, float) else now


def assert_whole(product, release):
    recorded = json.loads((release / "replies.json").read_text())
    http = product.serve().http
    http.headers["Authorization"] = f"Bearer {recorded['token']}"
    for route, then in recorded["replies"].items():
        assert cut_to(then, http.get(route).json()) == then, route
    for route, texts in recorded.get("pages", {}).items():
        page = http.get(route).text
        assert [text for text in texts if text not in page] == [], route
        assert "What this showed is gone" not in page
    assert http.get("/api/v1/uploads/2/original/").content == b"q,reply\n1,yes\n"
    for experiment in http.get("/api/v1/experiments/").json()["experiments"]:
        for chain in http.get(f"/api/v1{experiment['page']}chains/").json()["results"]:
            assert http.get(chain["page"]).status_code == 200


def test_its_store_opens(new_product, release):
    new_product.env["DATABASE_URL"] = ""
    (home := new_product.folder / "home").mkdir()
    store = zstandard.decompress((release / "handoff.sqlite3.zst").read_bytes())
    (home / "handoff.sqlite3").write_bytes(store)
    assert_whole(new_product, release)


def test_its_backup_is_restored(new_product, release):
    new_product.run("restore", release / "store.backup")
    assert_whole(new_product, release)


def test_its_export_is_imported_whole(product, release):
    exports = sorted(release.glob("export*.json"))
    product.run("import", *exports)
    for then in (json.loads(export.read_text()) for export in exports):
        assert cut_to(then, json.loads(product.run("export", then["experiment"]).stdout)) == then


def test_its_routes_flags_and_arguments_are_still_there(release):
    assert set((release / "interface.txt").read_text().splitlines()) - offered() == set()
