"""An upload's files to stored chains. An attempt that follows a crash adds what is missing."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import PurePosixPath
from typing import Any

from django.db import transaction

from handoff.errors import BadQuery
from handoff.jobs import queue, scoring
from handoff.jobs.queue import Lease
from handoff.models import Job, Upload, slug_of
from handoff.readers import reading
from handoff.readers.results import Header, Problem, Reading
from handoff.readers.sources import MAX_BYTES, MAX_FILES, Source
from handoff.store import blobs, chains, experiments, reviews
from handoff.store.chains import ChainRows

BATCH_BYTES = 8 * 2**20
MAX_LISTED_PROBLEMS = 1_000


@transaction.atomic
def start_import(
    sources: Sequence[Source],
    experiment: str | None = None,
    mapping: dict[str, Any] | None = None,
    constants: Mapping[str, str] | None = None,
    replace: bool = False,
) -> Upload:
    """Keeps the bytes and queues their job in one transaction, so neither exists alone."""
    if not sources:
        raise BadQuery("There are no files to import.")
    if len(sources) > MAX_FILES:
        raise BadQuery(f"{len(sources):,} files are over the limit of {MAX_FILES:,} an upload.")
    if sum(source.size for source in sources) > MAX_BYTES:
        raise BadQuery(f"The files are over the limit of {MAX_BYTES // 2**30} GiB an upload.")
    first, in_folder, _ = sources[0].path.partition("/")
    upload = Upload.objects.create(
        name=first if in_folder else PurePosixPath(first.removesuffix(".gz")).stem,
        experiment_name=experiment or None,
        mapping=mapping,
        constants=dict(constants or {}),
        replace=replace,
    )
    for source in sources:
        upload.files.create(path=source.path, blob=blobs.keep(source))
    queue.enqueue(Job.Kind.IMPORT, upload=upload)
    return upload


def store_chains(lease: Lease) -> None:
    assert lease.job.upload is not None
    _Import(lease, lease.job.upload).run()


class _Import:
    def __init__(self, lease: Lease, upload: Upload) -> None:
        self.lease = lease
        self.upload = upload
        self.headers: dict[str, Header] = {}
        self.problems: list[Problem] = []
        self.unlisted: Counter[bool] = Counter()
        self.pending: dict[str, list[ChainRows]] = {}
        self.pending_bytes = 0
        self.read = 0
        self.file = ""
        self.seen_in_file: Counter[str] = Counter()
        self.replaced = 0

    def run(self) -> None:
        upload = self.upload
        for item in reading.read(blobs.sources_of(upload), upload.mapping, upload.constants):
            if isinstance(item, Reading):
                self._add(item)
            elif isinstance(item, Header):
                self.headers.setdefault(self._experiment_name(item.experiment), item)
            elif len(self.problems) < MAX_LISTED_PROBLEMS:
                self.problems.append(item)
            else:
                self.unlisted[item.is_refusal] += 1
        self._flush()
        with self.lease.writing():
            upload.problems = [asdict(problem) for problem in [*self.problems, *self._remarks()]]
            upload.save(update_fields=["problems"])

    def _experiment_name(self, named_in_file: str | None) -> str:
        return self.upload.experiment_name or named_in_file or self.upload.name

    def _add(self, item: Reading) -> None:
        if item.file != self.file:
            self.file, self.seen_in_file = item.file, Counter()
        name = self._experiment_name(item.experiment)
        rows = chains.to_rows(item.chain, ", ".join(filter(None, [item.file, item.where])))
        content, identity = (slug_of(name) + key for key in (rows.fingerprint, rows.identity))
        self.seen_in_file.update([content, identity])
        rows.nth = self.seen_in_file[identity]
        rows.fingerprint = chains.nth_copy(rows.fingerprint, self.seen_in_file[content])
        self.pending.setdefault(name, []).append(rows)
        self.pending_bytes += rows.size
        self.read += 1
        if self.read % scoring.BATCH_CHAINS == 0 or self.pending_bytes > BATCH_BYTES:
            self._flush()

    def _flush(self) -> None:
        with self.lease.writing():
            self.upload.refresh_from_db(fields=["added"])
            for name, batch in sorted(self.pending.items()):
                self.upload.added += self._store(name, batch)
            self.upload.skipped = max(self.read - self.upload.added, 0)
            self.upload.save(update_fields=["added", "skipped"])
        self.pending, self.pending_bytes = {}, 0

    def _store(self, name: str, batch: list[ChainRows]) -> int:
        header = self.headers.get(name) or Header(name, [], {})
        experiment = experiments.get_or_create(name, header.checks, header.extra)
        experiment = experiments.lock(experiment.pk)
        self.upload.experiments.add(experiment)
        alike = experiment.chains.filter(identity__in={rows.identity for rows in batch})
        same = experiment.chains.filter(fingerprint__in=[rows.fingerprint for rows in batch])
        stored = set(same.values_list("fingerprint", flat=True))
        if self.upload.replace:
            same.update(upload=self.upload)
            self.replaced += alike.exclude(upload=self.upload).delete()[1].get("handoff.Chain", 0)
            experiment.mark_changed()
        # Two files of one upload can hold the same chain.
        new = {rows.fingerprint: rows for rows in batch if rows.fingerprint not in stored}
        ids = chains.insert(experiment, self.upload.pk, list(new.values()))
        reviews.adopt(experiment, {r.fingerprint: r.reviews for r in batch if r.reviews})
        scoring.queue_batches(self.lease.job, experiment.current_run, ids)
        return len(ids)

    def _remarks(self) -> Iterator[Problem]:
        for is_refusal, count in self.unlisted.items():
            message = f"{count:,} more are not listed."
            yield Problem("", "", message, "refused" if is_refusal else "note")
        if not self.read and not any(problem.is_refusal for problem in self.problems):
            yield Problem(self.upload.name, "", "holds no chains")
        if self.replaced:
            yield Problem("", "", f"Stored chains replaced: {self.replaced:,}.", "note")
        if repeats := chains.count_repeats(self.upload):
            message = (
                "Kept as further repeats, since an earlier chain has the same id, task and "
                f"factors: {repeats:,}."
            )
            yield Problem("", "", message, "note")
        for name, header in self.headers.items():
            experiment = self.upload.experiments.filter(slug=slug_of(name)).first()
            if header.checks and experiment and experiment.current_run.checks != header.checks:
                message = f"{experiment.slug} keeps its own checks; the file's were not applied."
                yield Problem("", "", message, "note")
