"""Whatever a watched file goes through, the store is as if its whole part had been imported."""

import gzip
import json
import random
import re
import signal

import pytest

from handoff.jobs import queue, uploads, watching
from handoff.jobs.queue import LeaseLost
from handoff.jobs.watching import BegunAfresh, Way
from handoff.models import Blob, Chain, Experiment, Upload
from handoff.readers import reading
from handoff.readers.watched import Watched
from handoff.store import blobs, chains
from tests.chains import as_lines, chain, store, table_rows, upload_files
from tests.processes import wait_for

ROWS = {"task": "task", "stages": [{"output": "text"}]}
GROUPED = {"group": "task", "task": "task", "stages": [{"each": "rows()", "output": "text"}]}


class Watcher:
    """The command's loop, a look at a time."""

    def __init__(self, path, mapping=None, replace=False):
        self.files = Watched([path])
        self.way = Way(str(path), "relay", mapping, {}, replace)
        upload = self.way.earlier_upload()
        for source in blobs.sources_of(upload) if upload else []:
            self.files.know(source)
        self.watch = watching.begin(self.way, path.name, upload)

    def look(self):
        for _ in range(2):
            if news := self.files.news():
                self.watch.take(news)
        return sum(row["chains"] for row in table_rows()) if Experiment.objects.exists() else 0


def append(path, content):
    with path.open("ab") as file:
        file.write(content)


def stored(slug):
    found = Chain.objects.filter(experiment__slug=slug)
    return sorted(found.values_list("origin", "fingerprint", "nth"))


def table_of(count):
    rows = (f't{n % 150},"He said ""{n % 7}"",\nand left",5" disk\r\n' for n in range(count))
    return ("task,text,note\r\n" + "".join(rows)).encode()


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("name", "content", "mapping"),
    [
        ("runs.jsonl", as_lines(chain(f"t{n % 25}") for n in range(60)) + b"{damaged\n", None),
        ("runs.csv", table_of(300), ROWS),
        ("runs.csv", table_of(300), GROUPED),
    ],
    ids=["lines", "rows", "groups"],
)
def test_a_file_that_grows_in_any_pieces_gives_what_it_does_whole(tmp_path, name, content, mapping):
    watcher = Watcher(tmp_path / name, mapping)
    cuts = sorted(random.Random(1).sample(range(len(content)), 9))
    for start, end in zip([0, *cuts], [*cuts, len(content)], strict=True):
        append(tmp_path / name, content[start:end])
        watcher.look()
    watcher.watch.end()
    whole = upload_files({name: content}, "whole", mapping=mapping)
    whole.refresh_from_db()
    upload = watcher.watch.upload
    assert len(stored("relay")) >= 60
    assert stored("relay") == stored("whole")
    assert upload.problems == whole.problems
    assert blobs.sources_of(upload)[0].open().read() == content
    assert [each.chains for each in upload.file_reports.all()] == [len(stored("whole"))]


@pytest.mark.django_db
def test_lines_that_were_read_are_not_read_again(tmp_path, monkeypatch):
    file = tmp_path / "runs.jsonl"
    file.write_bytes(as_lines(chain(f"t{n}") for n in range(200)))
    watcher, parsed, parse = Watcher(file), [], reading.parse_chain
    watcher.look()
    monkeypatch.setattr(reading, "parse_chain", lambda data: parsed.append(data) or parse(data))
    append(file, as_lines([chain("last")]))
    assert watcher.look() == 201
    assert len(parsed) == 21


@pytest.mark.django_db
def test_a_half_written_line_or_document_waits_and_is_no_problem(tmp_path):
    line, document = as_lines([chain("b")]), json.dumps([chain("c")], indent=2).encode()
    (tmp_path / "a.jsonl").write_bytes(as_lines([chain("a")]) + line[:40])
    (tmp_path / "c.json").write_bytes(document[:-9])
    (tmp_path / "train.log").write_text("[INFO] begun\n")
    watcher = Watcher(tmp_path)
    assert watcher.look() == 1
    assert watcher.watch.report.problems == []
    assert len(watcher.files.half_written) == 2
    append(tmp_path / "a.jsonl", line[40:-1])
    append(tmp_path / "c.json", document[-9:])
    (tmp_path / "d.json.gz").write_bytes(gzip.compress(json.dumps(chain("d")).encode()))
    assert watcher.look() == 4
    assert watcher.files.half_written == set()


@pytest.mark.django_db
def test_a_header_far_down_a_file_speaks_for_the_lines_that_come_later(tmp_path):
    file = tmp_path / "runs.jsonl"
    file.write_bytes(as_lines(chain(f"t{n}") for n in range(30)))
    watcher = Watcher(file)
    watcher.watch.upload.experiment_name = None
    for lines in [], [{"format": "handoff/1", "experiment": "other"}], [chain()]:
        append(file, as_lines(lines))
        if news := watcher.files.news():
            watcher.watch.take(news)
    assert (len(stored("runs")), len(stored("other"))) == (30, 1)


@pytest.mark.django_db
def test_a_file_that_is_saved_again_replaces_what_it_held(tmp_path):
    file = tmp_path / "runs.json"
    file.write_text(json.dumps([chain("a", passes=False), chain("b")]))
    watcher = Watcher(file)
    watcher.look()
    file.write_text(json.dumps([chain("a"), chain("b"), chain("c")]))
    assert watcher.look() == 3
    assert table_rows()[0]["passed"] == 3
    assert Blob.objects.count() == 1


@pytest.mark.django_db
def test_runs_that_are_written_over_or_deleted_stay(tmp_path):
    file = tmp_path / "runs.jsonl"
    file.write_bytes(as_lines(chain(f"t{n}") for n in range(5)))
    watcher = Watcher(tmp_path)
    watcher.look()
    file.unlink()
    assert watcher.look() == 5
    file.write_bytes(as_lines(chain(f"t{n}", "other") for n in range(9)))
    with pytest.raises(BegunAfresh):
        watcher.look()
    assert len(stored("relay")) == 5


@pytest.mark.django_db
def test_a_second_watch_goes_on_with_the_first_ones_upload_and_ends_it(tmp_path):
    file = tmp_path / "runs.csv"
    file.write_text("task,text\na,one\nb,one\n")
    first = Watcher(file, GROUPED)
    first.look()
    append(file, b"b,two\n")
    assert Watcher(file, GROUPED).look() == 2
    assert Upload.objects.count() == 1
    loaded = chains.load(Chain.objects.all()).values()
    assert [len(each.calls) for each in loaded] == [1, 2]
    with pytest.raises(LeaseLost):
        first.look()


@pytest.mark.django_db
def test_with_replace_each_run_replaces_as_it_arrives_and_removal_undoes_it(tmp_path):
    store([chain("a", passes=False), chain("b", passes=False)])
    file = tmp_path / "again.jsonl"
    file.write_bytes(as_lines([chain("a")]))
    watcher = Watcher(file, replace=True)
    assert (watcher.look(), table_rows()[0]["passed"]) == (2, 1)
    uploads.remove(watcher.watch.upload)
    assert (table_rows()[0]["chains"], table_rows()[0]["passed"]) == (2, 0)


@pytest.mark.django_db
def test_every_page_says_that_results_are_arriving_until_the_watch_ends(tmp_path, client):
    file = tmp_path / "runs.jsonl"
    file.write_bytes(as_lines([chain("a"), chain("a", "other")]))
    watcher = Watcher(file)
    watcher.look()
    pages = [f"/experiments/relay/{tab}" for tab in ("", "compare/", "chains/")]
    stamp = client.get("/experiments/relay/stamp/").text
    assert all("still arriving" in client.get(page).text for page in pages)
    file = f"{pages[1]}?table=Pass rate: b against a&download="
    assert "These results are partial" in client.get(f"{file}latex").text
    assert client.get(f"{file}csv").text.splitlines()[0].endswith(",partial")
    assert "Open relay" in client.get(watcher.watch.upload.get_absolute_url()).text
    watcher.watch.end()
    assert "partial" not in client.get(f"{file}latex").text + client.get(f"{file}csv").text
    assert not any("still arriving" in client.get(page).text for page in pages)
    assert client.get("/experiments/relay/stamp/").text != stamp
    assert not queue.claimable().exists()


def test_the_command_follows_a_file_that_is_not_there_yet_until_it_is_stopped(product, tmp_path):
    file = tmp_path / "runs.jsonl"
    watcher = product.start("import", file, "--watch")
    wait_for(lambda: "Watching" in watcher.log.read_text())
    file.write_bytes(as_lines(map(chain, "abcz")))
    wait_for(lambda: "4 read so far" in watcher.log.read_text())
    file.write_bytes(as_lines(map(chain, "abc")))
    wait_for(lambda: "3 read so far" in watcher.log.read_text())
    assert "lacks 1 earlier run," in watcher.log.read_text()
    assert "still arriving" in product.run("table", "runs").stderr
    file.write_bytes(as_lines([chain("d")]) + b'{"calls": [')
    wait_for(lambda: "1 read so far" in watcher.log.read_text())
    watcher.send_signal(signal.SIGINT)
    assert watcher.wait(60) == 0
    assert "now holds other runs" in watcher.log.read_text()
    assert "half-written" in watcher.log.read_text()
    assert re.findall(r"(\d+) added", watcher.log.read_text()) == ["3", "1"]
    assert product.json("table", "runs")["rows"][0]["chains"] == 4
