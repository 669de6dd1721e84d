"""An upload's files to stored chains. Each attempt reads them all, and stores what is missing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any

from django.db import transaction

from handoff.errors import BadQuery
from handoff.jobs import queue, scoring
from handoff.jobs.queue import Lease
from handoff.models import Experiment, Holding, Job, Upload, UploadedFile, slug_of
from handoff.readers import reading
from handoff.readers.results import Header, Problem, Reading
from handoff.readers.sources import Source, check_upload
from handoff.store import (
    blobs,
    chains,
    experiments,
    following,
    history,
    pins,
    reviews,
    sql,
    verdicts,
)
from handoff.store.chains import ChainRows
from handoff.store.reports import Report
from scoring.overrides import parse_overrides

BATCH_BYTES = 8 * 2**20
_NO_DATA = (".md", ".txt", ".log", ".py", ".ipynb", ".yaml", ".png", ".pdf")


@transaction.atomic
def start_import(
    sources: Sequence[Source],
    experiment: str | None = None,
    mapping: dict[str, Any] | None = None,
    constants: Mapping[str, str] | None = None,
    replace: bool = False,
    ask: bool = False,
) -> Upload:
    """Keeps the bytes and queues their job in one transaction, so neither exists alone.

    With `ask`, an upload that would replace any chain waits for `uploads.decide`. Scripts do not
    ask, and theirs goes by its first file's name, which they can foresee.
    """
    if not sources:
        raise BadQuery("There are no files to import.")
    check_upload(sources)
    upload = Upload.objects.create(
        name=(ask and _shared_name(sources)) or name_from(sources[0].path),
        experiment_name=experiment or None,
        mapping=mapping,
        constants=dict(constants or {}),
        replace=replace,
        waits=replace,
        asks=replace and ask,
    )
    kept = zip(sources, blobs.keep(sources), strict=True)
    files = ((upload.pk, source.path, blob.sha256) for source, blob in kept)
    sql.insert(UploadedFile, ("upload_id", "path", "blob_id"), files)
    queue.enqueue(Job.Kind.IMPORT, upload=upload)
    return upload


def store_chains(lease: Lease) -> None:
    assert lease.job.upload is not None
    Import(lease, lease.job.upload).run()


def withdraw(upload: Upload) -> None:
    """Takes what it has read out of view, before it is read again. Needs a transaction."""
    touched = experiments.lock_all(upload)
    following.pin(upload)
    holdings = upload.holdings.exclude(state=Holding.State.FORMER)
    held = history.held_by(holdings)
    holdings.update(state=Holding.State.FORMER)
    upload.file_reports.all().delete()
    upload.waits, upload.unlisted, upload.problems = upload.replace, 0, []
    upload.save(update_fields=["waits", "unlisted", "problems"])
    for experiment in touched:
        settle(experiment, held)


def settle(experiment: Experiment, chain_ids: Collection[int]) -> history.Change:
    """As `history.settle`. Chains that have missed a rescore, or lose their job, get a new one."""
    change = history.settle(experiment, chain_ids)
    touched = {*change.coming, *chain_ids}
    if touched and touched.intersection(verdicts.missing(experiment.current_run)):
        queue.enqueue(Job.Kind.CATCH_UP, run=experiment.current_run)
    return change


def name_from(path: str) -> str:
    first, in_folder, _ = path.partition("/")
    return first if in_folder else PurePosixPath(first.removesuffix(".gz")).stem


def _shared_name(sources: Sequence[Source]) -> str:
    """For several loose files: the words that their names start with, or else the names."""
    data = [source.path for source in sources if source.suffix not in _NO_DATA]
    names = sorted({name_from(path) for path in data})
    if len(names) < 2:
        return ""
    words = zip(*(re.split("([-_. ])", name) for name in names), strict=False)
    shared = takewhile(lambda alike: len(set(alike)) == 1, words)
    if len(start := "".join(alike[0] for alike in shared).strip("-_. ")) > 2:
        return start
    return " and ".join(names) if len(names) == 2 else f"{names[0]} and {len(names) - 1} more"


class Import:
    def __init__(self, lease: Lease, upload: Upload) -> None:
        self.lease = lease
        self.upload = upload
        self.report = Report()
        # By the experiment that they name, if any.
        self.headers: dict[str | None, Header] = {}
        self.fed: dict[str, int] = {}
        self.notes: dict[int, list[tuple[str, Any]]] = defaultdict(list)
        self.pending: dict[str, list[ChainRows]] = {}
        self.pending_bytes = 0
        self.read = 0
        self.unnamed = 0
        self.numbering = chains.Numbering()

    def run(self) -> None:
        upload = self.upload
        with self.lease.writing():
            withdraw(upload)
        self._take_items(reading.read(blobs.sources_of(upload), upload.mapping, upload.constants))
        self._flush()
        with self.lease.writing():
            self._finish()

    def _take_items(self, items: Iterable[Reading | Header | Problem]) -> None:
        for item in items:
            if isinstance(item, Reading):
                self._add(item)
            elif isinstance(item, Header):
                self.headers.setdefault(self.upload.experiment_name or item.experiment, item)
            else:
                self.report.add_problem(item)

    def _rows_of(self, item: Reading, slug: str) -> ChainRows:
        return self.numbering.rows_of(item, slug)

    def _is_held(self, rows: ChainRows) -> bool:
        return False

    def _add(self, item: Reading) -> None:
        if not self.read:
            self._take_name(item.file)
        name = self.upload.destination(item.experiment)
        rows = self._rows_of(item, slug_of(name))
        self.report.files[item.file][item.format, name] += 1
        batch = self.pending.setdefault(name, [])
        if not self._is_held(rows):
            batch.append(rows)
            self.pending_bytes += rows.size
            self.unnamed += item.chain.id is None and item.chain.task is None
        self.read += 1
        if self.read % scoring.BATCH_CHAINS == 0 or self.pending_bytes > BATCH_BYTES:
            self._flush()

    def _take_name(self, file: str) -> None:
        """From the first file that gives a chain, if the one that named it has not been read."""
        upload = self.upload
        refused = {name_from(path) for path in self.report.refusals}
        skipped = {name_from(path) for path in self.report.files if upload.mapping is None}
        if upload.name in refused | skipped and not upload.experiments.exists():
            upload.name = name_from(file)
            with self.lease.writing():
                upload.save(update_fields=["name"])

    def _header(self, name: str) -> Header:
        default = self.headers.get(None) if name == self.upload.name else None
        return self.headers.get(name) or default or Header(name, [], {})

    def _flush(self) -> None:
        with self.lease.writing():
            for name in sorted(self.pending, key=slug_of):
                self._store(name, self.pending[name])
        self.pending, self.pending_bytes = {}, 0

    def _store(self, name: str, batch: list[ChainRows]) -> None:
        header = self._header(name)
        experiment = experiments.get_or_create(name, header.checks, pins.split(header.extra)[0])
        experiment = experiments.lock(experiment.pk)
        self.upload.experiments.add(experiment)
        self.fed[name] = experiment.pk
        self.notes[experiment.pk] += [(r.fingerprint, r.reviews) for r in batch if r.reviews]
        added = history.hold(experiment, self.upload, batch)
        scoring.queue_batches(self.lease.job, experiment.current_run, added)

    def _finish(self) -> None:
        """The reading is whole, so it takes the place of the former one, and may replace."""
        upload, touched = self.upload, experiments.lock_all(self.upload)
        following.follow(upload)
        former = upload.holdings.filter(state=Holding.State.FORMER)
        held = history.held_by(upload.holdings.all() if upload.waits else former)
        former.delete()
        changes = (history.foresee(experiment, upload, in_effect=True) for experiment in touched)
        # Files that need a mapping keep the question until they have one.
        upload.asks = upload.asks and (not self.read or any(each.leaving for each in changes))
        upload.waits = upload.asks
        upload.save(update_fields=["waits", "asks"])
        for experiment in touched:
            history.settle(experiment, held)
            for part in sql.in_parts([] if upload.waits else self.notes[experiment.pk]):
                reviews.adopt(experiment, dict(part))
            for name in [name for name, pk in self.fed.items() if pk == experiment.pk]:
                pins.adopt(
                    experiment, [] if upload.waits else pins.split(self._header(name).extra)[1]
                )
            if experiment.pk not in self.fed.values():
                upload.experiments.remove(experiment)
                experiments.drop_if_bare(experiment)
        self.report.save(upload, self.fed, self._remarks())

    def _remarks(self) -> Iterator[Problem]:
        if not self.read and not self.report.refusals:
            yield Problem(self.upload.name, "", "holds no chains")
        if self.upload.replace and self.unnamed:
            message = f"Chains with neither id nor task, which replace nothing: {self.unnamed:,}."
            yield Problem("", "", message, "note")
        if earlier := self._read_otherwise_by():
            message = (
                f"Upload {earlier.pk} has the same file under another mapping or other constants, "
                "so its runs may count twice. Remove one of the two if they do."
            )
            yield Problem("", "", message, "note")
        for name, pk in self.fed.items():
            if checks := self._header(name).checks:
                experiment = Experiment.objects.get(pk=pk)
                if experiment.current_run.overrides != parse_overrides(checks):
                    said = f"{experiment.slug} keeps its own checks; the file's were not applied."
                    yield Problem("", "", said, "note")

    def _read_otherwise_by(self) -> Upload | None:
        upload = self.upload
        if upload.waits or not upload.added:
            return None
        same_bytes = Upload.objects.filter(files__blob__in=upload.files.values("blob"))
        others = same_bytes.filter(experiments__in=self.fed.values()).exclude(pk=upload.pk)
        for other in Upload.objects.filter(pk__in=others.values("pk")).order_by("pk"):
            if not other.is_read_like(upload) and other.chains.exists():
                return other
        return None
