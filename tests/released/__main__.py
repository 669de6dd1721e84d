"""Records this version as a release: `python -m tests.released`. All its data is invented."""

import json
import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import django
import zstandard

from handoff import __version__

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.judge.endpoint import stand_in  # noqa: E402
from tests.processes import installed  # noqa: E402
from tests.released.filling import fill  # noqa: E402
from tests.released.interface import offered  # noqa: E402


def record(product, folder):
    with stand_in() as judge:
        server = product.connect(product.start("serve", "--port", "0", **judge.variables))
        routes, pages = fill(server)
    replies = {route: server.http.get(route).raise_for_status().json() for route in routes}
    product.stop()
    product.run("user", "add", "reader", "--no-password", "--role", "editor")
    token = product.run("token", "create", "reader").stdout.strip()
    product.run("backup", folder / "store.backup")
    with closing(sqlite3.connect(product.folder / "home/handoff.sqlite3")) as database:
        database.execute("VACUUM INTO ?", [str(copy := product.folder / "copy")])
    (folder / "handoff.sqlite3.zst").write_bytes(zstandard.compress(copy.read_bytes(), 19))
    (folder / "export.json").write_text(product.run("export", "relay").stdout)
    (folder / "export-study.json").write_text(product.run("export", "study").stdout)
    recorded = {"token": token, "replies": replies, "pages": pages}
    (folder / "replies.json").write_text(json.dumps(recorded))
    (folder / "interface.txt").write_text("".join(f"{line}\n" for line in sorted(offered())))


(release := Path(__file__).parent / __version__).mkdir()
with tempfile.TemporaryDirectory() as scratch, installed(Path(scratch)) as installation:
    record(installation, release)
