"""Which uploads hold the same runs, and how to read them all so that each run counts once."""

from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from handoff.errors import BadQuery
from handoff.models import Call, Chain, Upload
from handoff.readers import reading
from handoff.readers.results import Reading
from handoff.store import blobs, chains, history


class Way(NamedTuple):
    """How an upload is read."""

    mapping: dict[str, Any] | None
    constants: dict[str, str]


def among(upload: Upload, others: list[Upload]) -> list[Upload]:
    """Those that copy or correct it, or one another, however they were read."""
    runs = {each: _Runs(each) for each in [upload, *others]}
    found = [upload]
    for known in found:
        found += [u for u in others if u not in found and runs[known].are_also(runs[u])]
    return sorted(found[1:], key=lambda each: each.pk)


def ways_of(upload: Upload, others: list[Upload], new: Way) -> dict[Upload, Way]:
    """Raises BadQuery if one that keeps a way of its own would lose touch with all the rest."""
    ways = {each: _way_of(each, upload, new) for each in [upload, *others]}
    if apart := [each for each in others if ways[each] != new]:
        keys = {each: _Keys.read(each, way) for each, way in ways.items()}
        for each in apart:
            if not any(keys[each].meet(keys[other]) for other in ways if other != each):
                cause = "Its runs would no longer match these, so nothing was changed."
                raise refusal(each, cause)
    return ways


def refusal(other: Upload, cause: str) -> BadQuery:
    return BadQuery(
        f"The upload “{other.name}” has the same runs, and must be read the same way. "
        f"{cause} Remove that upload, or let the mapping read its files too."
    )


def _way_of(other: Upload, upload: Upload, new: Way) -> Way:
    """Other files under another mapping may have another shape, so they take only the change."""
    if other.is_read_like(upload) or other.blob_ids() == upload.blob_ids():
        return new
    mapping = other.mapping
    if mapping == upload.mapping:
        mapping = new.mapping
    elif mapping and upload.mapping and new.mapping:
        mapping = _changed(mapping, upload.mapping, new.mapping)
    return Way(mapping, _changed(other.constants, upload.constants, new.constants))


def _changed(own: dict[str, Any], before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """`own` follows wherever it agreed with `before`."""
    keys = own | after
    sources = {key: after if own.get(key) == before.get(key) else own for key in keys}
    return {key: source[key] for key, source in sources.items() if key in source}


def _corrects(one: Upload, other: Upload) -> bool:
    return max(one, other, key=lambda each: each.pk).replace


@dataclass
class _Keys:
    """What an upload's chains would be known by."""

    upload: Upload
    fingerprints: Set[str]
    identities: Set[str]

    @classmethod
    def read(cls, upload: Upload, way: Way) -> "_Keys":
        numbering, fingerprints, identities = chains.Numbering(), set(), set()
        for item in reading.read(blobs.sources_of(upload), *way):
            if isinstance(item, Reading):
                rows = numbering.rows_of(item, "")
                fingerprints.add(rows.fingerprint)
                if item.chain.id is not None or item.chain.task is not None:
                    identities.add(rows.identity)
        return cls(upload, fingerprints, identities)

    def meet(self, other: "_Keys") -> bool:
        if _corrects(self.upload, other.upload) and self.identities & other.identities:
            return True
        return bool(self.fingerprints & other.fingerprints)


class _Runs:
    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.blobs = upload.blob_ids()
        self.chains = history.held_by(upload.holdings.all())
        self.stored = Chain.stored.filter(pk__in=upload.holdings.values("chain"))

    @cached_property
    def identities(self) -> set[tuple[int, str]]:
        named = self.stored.exclude(label=None, task=None)
        return set(named.values_list("experiment", "identity"))

    @cached_property
    def texts(self) -> list[int]:
        calls = Call.objects.filter(chain__in=self.stored).order_by("chain", "position")
        return list(map(hash, calls.values_list("output", flat=True).iterator()))

    def are_also(self, other: "_Runs") -> bool:
        """Two files can have some equal rows by chance, so a copy has all of the other's."""
        fewer, more = sorted([self.chains, other.chains], key=len)
        if (fewer and fewer <= more) or (self.blobs == other.blobs and self._reads_as(other)):
            return True
        return _corrects(self.upload, other.upload) and bool(self.identities & other.identities)

    def _reads_as(self, other: "_Runs") -> bool:
        """Two mappings can take different runs from one file, such as a column each."""
        is_alike = self.upload.is_read_like(other.upload)
        return is_alike or (bool(self.texts) and self.texts == other.texts)
