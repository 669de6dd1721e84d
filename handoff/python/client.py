"""A running dashboard, from Python."""

import io
import os
import time
import warnings
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

import httpx
import pandas as pd

from handoff.python.frames import PathLike, existing, frame, mapping_text, warn_of
from handoff.readers.sources import Source, from_paths
from scoring.values import as_name

Where = Mapping[str, Any] | None
_POLL_SECONDS = 0.2


class HandoffError(Exception):
    """The server could not be reached, or refused; the message says why."""


class Client:
    """In `where`, a factor has one level or a list of alternatives."""

    def __init__(self, url: str = "http://127.0.0.1:8000", token: str | None = None) -> None:
        token = token or os.environ.get("HANDOFF_TOKEN")
        self._http = httpx.Client(
            base_url=f"{url.rstrip('/')}/api/v1/",
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=httpx.Timeout(600, connect=10),
        )
        weakref.finalize(self, self._http.close)

    def upload(
        self,
        path: PathLike,
        *more: PathLike,
        experiment: str | None = None,
        mapping: PathLike | dict[str, Any] | None = None,
        set: Mapping[str, Any] | None = None,
        replace: bool = False,
    ) -> dict[str, Any]:
        """Waits until the files are scored, and returns the upload's report."""
        sources = from_paths(existing([path, *more]))
        files: list[Any] = [("file", (source.name, _Streamed(source))) for source in sources]
        if mapping is not None:
            files.append(("mapping", ("mapping.json", mapping_text(mapping))))
        fields = {
            "experiment": experiment or "",
            "path": [source.path for source in sources],
            "set": _settings(set),
            "replace": replace,
        }
        sent = self._request("POST", "uploads/", data=fields, files=files)
        report = self._finished(f"uploads/{sent['id']}/")
        problems = [problem["text"] for problem in report["problems"]]
        if report["status"] != "done":
            raise HandoffError(problems[0] if problems else "No chain could be read.")
        warn_of(problems)
        return report

    def rescore(
        self, slug: str, checks: Sequence[dict[str, Any]] = (), where: Where = None
    ) -> None:
        """Waits until the new verdicts are on view, and warns if a model left some open."""
        body = {"checks": list(checks), "where": _settings(where)}
        sent = self._request("POST", _route(slug, "rescore"), json=body)
        if (job := self._finished(f"jobs/{sent['id']}/"))["status"] != "done":
            raise HandoffError(job["error"] or "The rescore was cancelled.")
        if count := job.get("unanswered"):
            warnings.warn(f"Chains that a model gave no answer for: {count:,}.", stacklevel=2)

    def experiments(self) -> pd.DataFrame:
        return frame(self._request("GET", "experiments/")["experiments"])

    def table(
        self,
        slug: str,
        by: str | Sequence[str] = (),
        where: Where = None,
        score: str | None = None,
        corrected: bool = False,
    ) -> pd.DataFrame:
        query = {"by": _joined(by), "score": score, "rates": "corrected" * corrected}
        return self._frame(slug, "table", "rows", where, **query)

    def effects(self, slug: str, score: str | None = None, where: Where = None) -> pd.DataFrame:
        return self._frame(slug, "effects", "effects", where, score=score)

    def compare(
        self,
        slug: str,
        by: str | None = None,
        pairs: Sequence[tuple[str, str]] = (),
        baseline: str | None = None,
        score: str | None = None,
        where: Where = None,
        corrected: bool = False,
    ) -> pd.DataFrame:
        query = {"by": by, "baseline": baseline, "score": score, "rates": "corrected" * corrected}
        listed = [f"{a}:{b}" for a, b in pairs]
        return self._frame(slug, "compare", "comparisons", where, pairs=listed, **query)

    def figure(
        self,
        slug: str,
        x: str,
        colour: str | None = None,
        panel: str | None = None,
        score: str | None = None,
        where: Where = None,
        *,
        mark: str | None = None,
        sort: str | None = None,
        output: PathLike | None = None,
        columns: int | None = None,
        corrected: bool = False,
        scale: str | None = None,
        score_title: str | None = None,
        x_title: str | None = None,
        colour_title: str | None = None,
        panel_title: str | None = None,
        baseline: str | None = None,
        pairs: Sequence[tuple[str, str]] = (),
    ) -> pd.DataFrame:
        """Its points, with `attrs["caption"]`. `output` is a .pdf, .svg or .png to write too."""
        spec = {
            "x": x,
            "colour": colour,
            "panel": panel,
            "score": score,
            "mark": mark,
            "sort": sort,
            "rates": "corrected" if corrected else None,
            "scale": scale,
            "score_title": score_title,
            "x_title": x_title,
            "colour_title": colour_title,
            "panel_title": panel_title,
            "baseline": baseline,
            "pairs": ",".join(f"{a}:{b}" for a, b in pairs),
        }
        query: dict[str, Any] = {name: value for name, value in spec.items() if value}
        query |= {"where": _settings(where)} | ({"columns": columns} if columns else {})
        reply = self._request("GET", _route(slug, "figure"), params=query)
        if output is not None:
            form = Path(output).suffix.lower().removeprefix(".") or "(none)"
            picture = self._send("GET", _route(slug, "figure"), params=query | {"format": form})
            Path(output).write_bytes(picture.content)
        points = frame(reply["rows"])
        points.attrs |= {name: reply[name] for name in ("caption", "warnings")}
        return points

    def facts(self, slug: str, by: str | Sequence[str] = (), where: Where = None) -> pd.DataFrame:
        """What each stage kept, changed, lost and invented. It waits until that is worked out."""
        return self._frame(slug, "facts", "rows", where, by=_joined(by))

    def fact_rows(self, slug: str, where: Where = None) -> pd.DataFrame:
        """A row for each fact of each chain."""
        return self._frame(slug, "export", "rows", where, rows="facts", format="json")

    def survival(
        self, slug: str, by: str | Sequence[str] = (), where: Where = None
    ) -> pd.DataFrame:
        return self._frame(slug, "survival", "rows", where, by=_joined(by))

    def label(
        self,
        slug: str,
        path: PathLike,
        random: bool = False,
        remove: bool = False,
        where: Where = None,
    ) -> dict[str, Any]:
        """Stores people's verdicts from a CSV file. Each row that is refused gives a warning."""
        (source,) = from_paths(existing([path]))
        report = self._request(
            "POST",
            _route(slug, "labels"),
            params={"where": _settings(where)},
            data={"random": random, "remove": remove},
            files={"file": (source.name, _Streamed(source))},
        )
        warn_of(report["problems"])
        return report

    def labels(self, slug: str, where: Where = None) -> pd.DataFrame:
        return self._frame(slug, "export", "rows", where, rows="labels", format="json")

    def agreement(
        self,
        slug: str,
        check: str | None = None,
        by: str | Sequence[str] = (),
        where: Where = None,
        claimed: bool = False,
    ) -> pd.DataFrame:
        """The corrected rates. `kappa`, `compared` and the rest of the reply are in `attrs`."""
        query = {"check": check, "by": _joined(by), "grader": "claims" * claimed}
        return self._frame(slug, "agreement", "rows", where, **query)

    def chains(self, slug: str, where: Where = None) -> pd.DataFrame:
        return self._frame(slug, "export", "rows", where, rows="chains", format="json")

    def checks(self, slug: str, where: Where = None) -> pd.DataFrame:
        return self._frame(slug, "export", "rows", where, rows="checks", format="json")

    def _frame(self, slug: str, route: str, key: str, where: Where, **query: Any) -> pd.DataFrame:
        given = {name: value for name, value in query.items() if value}
        reply = self._request(
            "GET", _route(slug, route), params=given | {"where": _settings(where)}
        )
        if "by" in reply:
            for row in reply[key]:
                row.pop("levels", None)
        table = frame(reply[key])
        table.attrs = {"warnings": []} | {name: reply[name] for name in reply.keys() - {key}}
        return table

    def _finished(self, route: str) -> dict[str, Any]:
        while (report := self._request("GET", route))["status"] in ("queued", "running"):
            time.sleep(_POLL_SECONDS)
        return report

    def _request(self, method: str, route: str, **options: Any) -> dict[str, Any]:
        response = self._send(method, route, **options)
        if not _is_json(response):
            raise HandoffError(f"{response.reason_phrase} (HTTP {response.status_code})")
        reply: dict[str, Any] = response.json()
        return reply

    def _send(self, method: str, route: str, **options: Any) -> httpx.Response:
        try:
            response = self._http.request(method, route, **options)
        except httpx.TransportError as error:
            raise HandoffError(f"{self._http.base_url} cannot be reached: {error}") from None
        if not response.is_success:
            reply = response.json() if _is_json(response) else {}
            cause = reply.get("detail") or reply or response.reason_phrase
            raise HandoffError(f"{cause} (HTTP {response.status_code})")
        return response


class _Streamed(io.RawIOBase):
    """Open only while it is sent, since a folder can hold more files than may be open at once."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._stream: IO[bytes] | None = None

    def read(self, size: int = -1) -> bytes:
        self._stream = self._stream or self._source.open()
        if not (data := self._stream.read(size)):
            self._stream.close()
        return data


def _is_json(response: httpx.Response) -> bool:
    return "application/json" in response.headers.get("Content-Type", "")


def _route(slug: str, name: str) -> str:
    return f"experiments/{quote(slug.replace('/', '-'), safe='')}/{name}/"


def _joined(by: str | Sequence[str]) -> str:
    return by if isinstance(by, str) else ",".join(by)


def _settings(levels: Where) -> list[str]:
    return [
        f"{name}={as_name(level) or ''}"
        for name, given in (levels or {}).items()
        for level in (given if isinstance(given, list | tuple) else [given])
    ]
