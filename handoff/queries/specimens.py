"""What is kept of an upload between requests, to draft and try mappings on."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from threading import RLock
from typing import Any

from handoff.models import Upload
from handoff.models.mappings import SavedMapping
from handoff.readers.mapping.draft import Answer, Draft, Question, Review
from handoff.readers.mapping.excerpt import Excerpt, excerpt_of
from handoff.readers.mapping.fingerprint import fingerprint
from handoff.readers.mapping.language import without_doubts
from handoff.store import blobs


@dataclass(frozen=True)
class Specimen:
    """An upload's files never change, so what follows from them alone is worked out once."""

    upload: Upload
    # Requests share the drafter, which keeps what it has worked out.
    _lock: RLock = field(default_factory=RLock, compare=False, repr=False)

    @cached_property
    def excerpt(self) -> Excerpt:
        return excerpt_of(blobs.sources_of(self.upload))

    @cached_property
    def drafter(self) -> Draft:
        """It samples the whole upload, as `handoff mapping` does, so that the two agree."""
        return Draft(blobs.sources_of(self.upload))

    @property
    def draft(self) -> dict[str, Any]:
        with self._lock:
            return without_doubts(self.drafter.best)

    def review(self, mapping: dict[str, Any]) -> Review:
        with self._lock:
            return self.drafter.review(mapping)

    def rivals(self, question: Question, mapping: dict[str, Any]) -> list[Answer]:
        """No answer moves the upload to another experiment."""
        kept = {key: mapping[key] for key in ("experiment",) if mapping.get(key)}
        with self._lock:
            found = self.drafter.rivals(question, mapping)
        return [replace(each, mapping=kept | without_doubts(each.mapping)) for each in found]

    @cached_property
    def shape(self) -> str | None:
        return fingerprint(self.excerpt.files)

    def saved_mappings(self) -> list[SavedMapping]:
        """Those made for files of this shape, newest first."""
        same = SavedMapping.objects.filter(shape=self.shape).exclude(shape=None)
        return list(same.order_by("-saved"))


def specimen_of(upload: Upload) -> Specimen:
    return _specimen(upload, upload.created)


@lru_cache(maxsize=4)
def _specimen(upload: Upload, _created: object) -> Specimen:
    return Specimen(upload)
