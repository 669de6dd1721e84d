"""Verdicts as people keep them, and uploads of files of several shapes."""

import html
import json
import re

import pytest

from handoff.models import Upload
from scoring.values import as_verdict
from tests.chains import as_lines, finish_jobs, map_again, upload_files
from tests.editor.support import address
from tests.editor.test_page import previewed, redrawn

pytestmark = pytest.mark.django_db
GROUPED = {"group": ["run"], "task": "run", "claimed": {"passed": "ok"}}


@pytest.mark.parametrize(("tick", "cross"), [("✓", "✗"), ("✅", "❌"), ("✔\ufe0f", "✖\ufe0f ")])
def test_ticks_and_crosses_are_verdicts(tick, cross):
    assert (as_verdict(tick, ""), as_verdict(cross, "")) == (True, False)


@pytest.mark.parametrize("name", ["grades.csv", "grades.jsonl"])
def test_a_grade_is_offered_with_pass_marks_and_a_missing_one_does_not_fail(client, name):
    grades = dict(zip("abcdef", [1, 3, 4, 5, 5, None], strict=True))
    text = as_lines({"task": task, "grade": grade} for task, grade in grades.items())
    if name.endswith("csv"):
        text = "task,grade\n" + "".join(f"{task},{n or ''}\n" for task, n in grades.items())
        text = text.encode()
    upload = upload_files({name: text}, None)
    page = client.get(address(upload), {"start": "blank"}).text
    offered = dict(re.findall(r'value="([^"]*)">grade is at least (\d)<', page))
    assert list(offered.values()) == ["3", "4", "5"]

    mapping = {"task": "task", "claimed": {"passed": html.unescape(list(offered)[1])}}
    assert "All 6 3/5" in redrawn(client, upload, mapping)["preview"]
    assert previewed(client, upload, mapping=mapping)["problems"] == []


def two_shapes():
    hops = as_lines({"run": run, "ok": True} for run in "aabb")
    others = {f"{name}.csv": b"item,right\n" + b"q,yes\n" * 6 for name in ("first", "second")}
    return upload_files({"hops.jsonl": hops, **others}, "mixed")


def test_files_that_a_mapping_refuses_whole_can_be_mapped_apart(client):
    upload = two_shapes()
    map_again(upload, GROUPED)
    assert "reads nothing from 2 files" in client.get(upload.get_absolute_url()).text

    client.post(f"/uploads/{upload.pk}/unknown/")
    finish_jobs()
    apart = Upload.objects.latest("pk")
    assert sorted(apart.files.values_list("path", flat=True)) == ["first.csv", "second.csv"]
    assert upload.added == 2


def test_a_message_that_holds_for_many_rows_is_given_once_with_every_place(client):
    upload, message = two_shapes(), "the row has no value to be grouped by"
    preview = redrawn(client, upload, GROUPED)["preview"]
    assert preview.count(message) == 1
    assert "and 11 more like it" in preview

    map_again(upload, GROUPED)
    page = client.get(upload.get_absolute_url()).text
    assert page.count(message) == 1
    assert "second.csv, line 2, line 3, line 4, line 5, line 6, line 7" in page


def test_a_page_does_not_send_people_to_the_command_line_for_a_mapping(client):
    known = json.dumps([{"task": "a", "calls": [{"stage": "A", "output": "Noon."}]}])
    upload = upload_files({"known.json": known.encode(), "other.csv": b"item,right\nq,yes\n"}, None)
    page = client.get(upload.get_absolute_url()).text
    assert "Map those files" in page
    assert "handoff mapping" not in page


def test_a_page_keeps_the_rest_of_what_is_said_about_a_file_without_its_logs(client):
    known = as_lines([{"task": "a", "calls": [{"stage": "A", "output": "Noon."}]}])
    files = {"known.jsonl": known, "agent-1.meta.json": b'{"agentType": "scout"}'}
    page = client.get(upload_files(files, None).get_absolute_url()).text
    assert "add the logs, or map it" in page
