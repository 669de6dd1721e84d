"""Records this version as a release: `python -m tests.released`. All its data is invented."""

import json
import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import django
import zstandard

from examples.agents import scripted
from handoff import __version__

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.chains import as_lines, chain  # noqa: E402
from tests.processes import installed  # noqa: E402
from tests.released.interface import offered  # noqa: E402

API = "/api/v1"
RELAY = f"{API}/experiments/relay"
MAPPING = {"task": "q", "stages": [{"name": "A", "output": "reply"}]}
TOOL = {
    "stage": "A",
    "output": "Friday, 会議 🙂",
    "activity": [{"kind": "tool_call", "text": "{}"}],
}
CHAINS = [
    chain("a", claimed={"passed": False}, factors={"temperature": 0.7}, scores={"style": 0.5}),
    chain("a", "template", passes=False, total_usage={"tokens": 90, "cost": 0.01}),
    chain("b", calls=[TOOL], own_field={"kept": [1, None]}),
    chain("b", "template", error="timed out"),
]


def fill(server):
    """Returns the routes that show what it stored."""

    def post(route, **body):
        return server.http.post(route, json=body).raise_for_status().json()

    server.upload(as_lines(CHAINS), experiment="relay")
    server.upload(b"q,reply\n1,yes\n", "a.csv", experiment="mapped", mapping=json.dumps(MAPPING))
    post(f"{API}/mappings/", name="replies", mapping=MAPPING, upload=2)
    post(f"{RELAY}/chains/2/reviews/", verdict="pass", tags=["vague"], note="Soon may do.")
    job = post(
        f"{RELAY}/rescore/", checks=[{"name": "brief", "rule": {"type": "length", "max": 3}}]
    )
    server.finished(f"{API}/jobs/{job['id']}/")
    scripted.main(["orchestration", "careful", "--level", "B", "--url", server.url])
    scripted.main(["audit", "careless", "--seed", "1", "--url", server.url])
    listed = server.http.get(f"{API}/experiments/").json()["experiments"]
    return [
        *(f"{API}/experiments/{e['slug']}/{part}/" for e in listed for part in ("table", "export")),
        *(f"{RELAY}/{part}/" for part in ("survival", "runs", "reviews")),
        *(f"{API}/{part}/" for part in ("experiments", "uploads/1", "uploads/2", "mappings")),
    ]


def record(product, folder):
    server = product.serve()
    replies = {route: server.http.get(route).raise_for_status().json() for route in fill(server)}
    product.stop()
    product.run("user", "add", "reader", "--no-password", "--role", "editor")
    token = product.run("token", "create", "reader").stdout.strip()
    product.run("backup", folder / "store.backup")
    with closing(sqlite3.connect(product.folder / "home/handoff.sqlite3")) as database:
        database.execute("VACUUM INTO ?", [str(copy := product.folder / "copy")])
    (folder / "handoff.sqlite3.zst").write_bytes(zstandard.compress(copy.read_bytes(), 19))
    (folder / "export.json").write_text(product.run("export", "relay").stdout)
    (folder / "replies.json").write_text(json.dumps({"token": token, "replies": replies}))
    (folder / "interface.txt").write_text("".join(f"{line}\n" for line in sorted(offered())))


(release := Path(__file__).parent / __version__).mkdir()
with tempfile.TemporaryDirectory() as scratch, installed(Path(scratch)) as installation:
    record(installation, release)
