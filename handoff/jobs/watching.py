"""An import that goes on while its files grow.

It is one upload, whose kept files follow those on disk and whose job the watcher holds. So it is
cancelled or removed like any other, and a worker finishes it if the watcher dies.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Q

from handoff.jobs import importing, queue, runner, uploads
from handoff.jobs.queue import Lease
from handoff.models import Holding, Job, Upload
from handoff.readers import growing, reading
from handoff.readers.growing import Head
from handoff.readers.results import Problem, Reading, Unreadable
from handoff.readers.sources import Source, from_bytes
from handoff.readers.table import Unit
from handoff.readers.watched import News
from handoff.store import blobs, chains, experiments, following, sql
from handoff.store.chains import ChainRows


class BegunAfresh(Exception):
    """A file was written over by other runs. What it held before must not go with it."""


@dataclass(frozen=True)
class Way:
    """What is watched, as absolute paths, and how it is read."""

    watched: str
    experiment_name: str | None
    mapping: dict[str, Any] | None
    constants: Mapping[str, str]
    replace: bool

    def earlier_upload(self) -> Upload | None:
        earlier = Upload.objects.filter(watched=self.watched).order_by("-pk")
        alike = (u for u in earlier if all(getattr(u, key) == v for key, v in vars(self).items()))
        return next(alike, None)


@transaction.atomic
def begin(way: Way, first_file: str, upload: Upload | None = None) -> "Watch":
    """Whoever is at work on `upload` loses it."""
    if upload is None:
        upload = Upload.objects.create(name=importing.name_from(first_file), **vars(way))
    uploads.drop_job(upload)
    upload.job = queue.enqueue(Job.Kind.IMPORT, upload=upload)
    job = queue.claim(upload.job.pk)
    assert job is not None
    return Watch(Lease(job, lambda: None), upload)


class Watch(importing.Import):
    def __init__(self, lease: Lease, upload: Upload) -> None:
        super().__init__(lease, upload)
        self._units: dict[str, Unit] = {}
        self._heads: dict[str, Head | None] = {}
        self._numberings: dict[str, chains.Numbering] = defaultdict(chains.Numbering)
        # Holdings of the files being read again, by place and fingerprint, until they are met.
        self._unmet: dict[tuple[str, str], int] = {}
        self._has_read_all = False

    def take(self, news: list[News]) -> int:
        """Brings the kept files and the chains into line with the news; gives the runs gone."""
        gone = self._guard_against_loss(news)
        with self.lease.writing():
            for each in news:
                blobs.write_from(self.upload, each.path, each.start, each.content)
        kept = {source.path: source for source in blobs.sources_of(self.upload)}
        for path in [each.path for each in news] if self._has_read_all else kept:
            self._units[path] = growing.unit_of(kept[path], self.upload.mapping)
        if not self._has_read_all or "upload" in self._units.values():
            self._read_again(list(kept.values()), is_all=True)
        else:
            heads = [(n, self._heads.get(n.path) if n.start else None) for n in news]
            self._read_again([kept[each.path] for each, head in heads if head is None])
            for each, head in heads:
                if head is not None:
                    self._read_on(head, each.content)
        self._has_read_all = True
        self._store_changes()
        for batch in list(queue.claimable().filter(parent=self.lease.job).order_by("pk")):
            runner.run(batch.pk)
        return gone

    def end(self) -> None:
        self.lease.row.update(state=Job.State.WAITING)
        runner.run_to_end(self.upload.job)

    def _read_on(self, head: Head, lines: bytes) -> None:
        self._take_items(head.read(lines, self.upload.mapping, self.upload.constants))
        self._heads[head.path] = head.past(lines, self.upload.mapping)

    def _read_again(self, sources: list[Source], is_all: bool = False) -> None:
        files = [*self.report.files] if is_all else [source.path for source in sources]
        known = None if is_all else [file for file in files if file in self.report.files]
        self._unmet = {(origin, mark): pk for pk, origin, mark, _ in self._held(known)}
        self.report.forget([*files, ""] if is_all else files)
        for file in files:
            self._numberings.pop(file, None)
        items = reading.read(sources, self.upload.mapping, self.upload.constants) if sources else ()
        # What is said of the upload as a whole does not follow from some of its files.
        self._take_items(i for i in items if is_all or not isinstance(i, Problem) or i.file)
        for source in sources:
            self._heads[source.path] = None
            if self._units[source.path] == "line":
                with suppress(Unreadable), source.open() as stream:
                    self._heads[source.path] = Head.of(source, stream.read(), self.upload.mapping)

    def _rows_of(self, item: Reading, slug: str) -> ChainRows:
        return self._numberings[item.file].rows_of(item, slug)

    def _is_held(self, rows: ChainRows) -> bool:
        return self._unmet.pop((rows.origin, rows.fingerprint), None) is not None

    def _store_changes(self) -> None:
        self._flush()
        with self.lease.writing():
            experiments.lock_all(self.upload)
            if self._unmet:
                following.pin(self.upload)
            for part in sql.in_parts(list(self._unmet.values())):
                Holding.objects.filter(pk__in=part).update(state=Holding.State.FORMER)
            self.upload.file_reports.all().delete()
            self._finish()
        self._unmet, self.notes = {}, defaultdict(list)

    def _held(self, files: Collection[str] | None) -> Iterable[tuple[Any, ...]]:
        """The holdings of these files, or of all."""
        holdings = self.upload.holdings.exclude(state=Holding.State.FORMER)
        columns = ("pk", "origin", "chain__fingerprint", "chain__identity")
        if files is None:
            return sql.fetch(holdings, *columns)
        places = (Q(origin=file) | Q(origin__startswith=f"{file}, ") for file in files)
        return [row for place in places for row in sql.fetch(holdings.filter(place), *columns)]

    def _guard_against_loss(self, news: list[News]) -> int:
        """A rewritten file takes the place of the kept one only if it has most of the same runs."""
        rewritten = {each.path: each.content for each in news if not each.start}
        kept = blobs.sources_of(self.upload) if rewritten else []
        if not (files := rewritten.keys() & {source.path for source in kept}):
            return 0
        sources = [from_bytes(path, content) for path, content in rewritten.items()]
        if whole := not self._has_read_all or "upload" in self._units.values():
            sources += [source for source in kept if source.path not in rewritten]
        items = reading.read(sources, self.upload.mapping, self.upload.constants)
        read = (item.chain for item in items if isinstance(item, Reading))
        after = Counter(chains.to_rows(chain, "").identity for chain in read)
        before = Counter(identity for *_, identity in self._held(None if whole else files))
        if (gone := (before - after).total()) * 2 > before.total():
            raise BegunAfresh(", ".join(sorted(files)))
        return gone
