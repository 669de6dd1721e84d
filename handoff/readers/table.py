"""The formats that are recognised by content, in the order they are tried."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal
from zipfile import ZipFile

from handoff.errors import storage_fault
from handoff.readers.documents import Document
from handoff.readers.formats import (
    adk,
    atif,
    audit,
    claude_code,
    codex,
    codex_exec,
    crewai,
    inspect_log,
    langfuse,
    langsmith,
    lm_eval,
    messages,
    native,
    openai_agents,
    orchestration,
    otel,
    promptfoo,
    tau,
    who_and_when,
)
from handoff.readers.results import Entry, Header, Problem, Unreadable
from handoff.readers.sources import Source
from scoring import plugins

PLUGINS = "handoff.readers"
# The least that gives the same chains when it is read by itself.
Unit = Literal["line", "file", "upload"]


@dataclass(frozen=True)
class Reader:
    """`read` also gets the upload's files by path, for a log that refers to another.

    `recognises` is asked about JSON files; a format that is a zip has `recognises_archive`, and
    a built-in one in plain text has `recognises_text`, which gets a file's first characters.
    """

    name: str
    recognises: Callable[[Document], bool]
    read: Callable[[Document, Mapping[str, Source]], Iterator[Entry | Header | Problem]]
    recognises_archive: Callable[[ZipFile], bool] | None = None
    recognises_text: Callable[[str], bool] | None = None
    unit: Unit = "upload"


READERS = [
    # First, since a tool's saved output may be in any format, or none.
    Reader("Claude Code", claude_code.recognises_companion, claude_code.read_companion),
    Reader("handoff/1", native.recognises, native.read, unit="line"),
    Reader("audit episode", audit.recognises, audit.read, unit="line"),
    Reader("orchestration", orchestration.recognises, orchestration.read, unit="line"),
    Reader(
        "Inspect",
        inspect_log.recognises,
        inspect_log.read,
        inspect_log.recognises_archive,
        unit="file",
    ),
    Reader("OpenTelemetry", otel.recognises, otel.read, unit="file"),
    Reader("ATIF", atif.recognises, atif.read),
    Reader("promptfoo", promptfoo.recognises, promptfoo.read, unit="file"),
    Reader("tau-bench", tau.recognises, tau.read, unit="file"),
    Reader("tau2-bench", tau.recognises_tau2, tau.read_tau2, unit="file"),
    Reader("Who&When", who_and_when.recognises, who_and_when.read, unit="file"),
    Reader("Claude Code", claude_code.recognises, claude_code.read),
    Reader("Codex", codex.recognises, codex.read),
    Reader("Codex", codex_exec.recognises, codex_exec.read),
    Reader("Codex", codex.recognises_companion, codex.read_companion),
    Reader("OpenAI Responses", openai_agents.recognises_responses, openai_agents.read_responses),
    Reader("OpenAI Agents SDK", openai_agents.recognises_run, openai_agents.read_run),
    Reader("OpenAI Agents SDK", openai_agents.recognises_traces, openai_agents.read_traces),
    Reader("Langfuse", langfuse.recognises, langfuse.read),
    Reader("LangSmith", langsmith.recognises, langsmith.read),
    Reader("Google ADK", adk.recognises, adk.read),
    Reader("Google ADK", adk.recognises_companion, adk.read_companion),
    Reader("CrewAI", crewai.recognises, crewai.read, recognises_text=crewai.recognises_text),
    Reader("lm-evaluation-harness", lm_eval.recognises, lm_eval.read),
    Reader("message list", messages.recognises, messages.read, unit="file"),
]


@cache
def all_readers() -> list[Reader]:
    """Those of installed packages come last, so they never change how a known format is read."""
    return [*READERS, *(_guarded(*named) for named in plugins.load(PLUGINS, Reader)[0].items())]


def _guarded(name: str, reader: Reader) -> Reader:
    """A plug-in that trips over a file does not know it; one that fails in reading refuses it."""

    def recognises(document: Document) -> bool:
        try:
            return reader.recognises(document)
        except Exception:
            return False

    def read(document: Document, files: Mapping[str, Source]) -> Iterator[Entry | Header | Problem]:
        try:
            yield from reader.read(document, files)
        except Unreadable:
            raise
        except Exception as error:
            # The file's bytes may come from the database, whose faults are not the plug-in's.
            if storage_fault(error):
                raise
            raise Unreadable(plugins.failure(name, error)) from None

    return Reader(reader.name, recognises, read, reader.recognises_archive, unit=reader.unit)
