"""Small invented chains, and a way to store them as an upload would."""

import json
from itertools import count

from handoff.jobs import rescoring, runner, uploads
from handoff.jobs.importing import start_import
from handoff.models import Job
from handoff.queries import experiments
from handoff.queries.results import load
from handoff.queries.selection import Selection
from handoff.queries.subset import Subset
from handoff.queries.tables import Grouped
from handoff.readers.sources import from_bytes
from handoff.store.checks import Revision, read_checks

DAY = {"name": "day", "rule": {"type": "contains", "value": "Friday"}, "carried": True}


def chain(task="venue", condition="summary", passes=True, **fields):
    """A relay of three stages. Where it fails, B drops the day."""
    later = "Meet on Friday." if passes else "Meet soon."
    calls = [
        {"stage": "A", "input": "Plan it for Friday.", "output": "It is on Friday."},
        {"stage": "B", "input": "It is on Friday.", "output": later},
        {"stage": "C", "input": later, "output": later},
    ]
    defaults = {"task": task, "model": "small", "condition": condition}
    return defaults | {"calls": calls, "checks": [DAY]} | fields


def as_lines(chains):
    return "".join(json.dumps(each) + "\n" for each in chains).encode()


def upload_files(files, experiment="relay", **options):
    """Imports {path: bytes} through the real job, and returns the upload."""
    sources = [from_bytes(path, content) for path, content in files.items()]
    upload = start_import(sources, experiment, **options)
    runner.run_to_end(upload.job)
    return upload


def store(chains, experiment="relay", **options):
    return upload_files({"chains.jsonl": as_lines(chains)}, experiment, **options)


def finish_jobs():
    for job in Job.objects.filter(parent=None, state__in=Job.OPEN).order_by("pk"):
        runner.run_to_end(job)


def map_again(upload, mapping, experiment="relay", **constants):
    uploads.map_again(upload, mapping, experiment, constants)
    finish_jobs()


def interrupt(job, writes, how):
    """Works on the job, and calls `how` once it has committed that many times."""
    done = count(1)
    runner.run(job.pk, lambda: next(done) == writes and how())


def rescore(checks=(), slug="relay", **options):
    job = rescoring.start(experiments.find(slug), Revision(read_checks(list(checks)), **options))
    runner.run_to_end(job)
    return job


def subset(slug="relay", where=()):
    results = load(experiment := experiments.find(slug))
    return Subset(experiment, results, Selection.parse(results, where))


def table_rows(slug="relay", by="condition"):
    return Grouped(subset(slug), by).as_json()["rows"]
