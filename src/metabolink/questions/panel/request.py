"""What the API asks of this package: an answer, the content of its report, or a lab's links."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import pandas as pd

from metabolink.errors import InputError
from metabolink.formats.grid import TableSource, table_source
from metabolink.formats.stream import MemoryFile
from metabolink.ingest.source import ReadOptions
from metabolink.ingest.sources import SOURCES
from metabolink.notes import note
from metabolink.questions.panel import answer as answering
from metabolink.questions.panel.answer import Answer, Question
from metabolink.questions.panel.diagnoses import learned_links
from metabolink.questions.panel.facts import Facts
from metabolink.questions.panel.matching import Panel
from metabolink.questions.panel.options import Reading
from metabolink.questions.panel.reading import as_source
from metabolink.questions.workspace import Workspace
from metabolink.store.sources import release_of, stored_sources
from metabolink.wording import counted, option, quoted

__all__ = ["Question", "as_source", "ask", "learn", "lesson", "reading_options"]

_FILE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".gz", ".zip")
# A table's name is stored, and that of the samples' file may name a patient.
_LEARNED_TABLE = "diagnosed-samples.csv"


def reading_options(groups: Any, background: Any, diagnoses: Any, **plain: Any) -> Reading:
    """With each table as its caller gave it: a path, an open file or a DataFrame."""
    return Reading(
        groups=_groups_source(groups),
        background=None if background is None else as_source(background),
        diagnoses=None if diagnoses is None else table_source(diagnoses),
        **plain,
    )


def _groups_source(given: Any) -> str | TableSource | None:
    """Text is a column's heading, unless it names a file."""
    if given is None:
        return None
    if isinstance(given, str) and not (given.lower().endswith(_FILE_ENDINGS) or _is_file(given)):
        return given
    if isinstance(given, pd.Series):
        given = given.rename_axis("sample").rename(given.name or "group").reset_index()
    return table_source(given)


def _is_file(text: str) -> bool:
    return os.path.isfile(os.path.expanduser(text))  # noqa: PTH111, PTH113 (these never raise)


def ask(workspace: Workspace, question: Question, matches: bool) -> Answer:
    facts = Facts.of(workspace)
    if matches:
        if question.for_report:
            raise InputError(f"A report has the matches too, so leave out {option('matches')}.")
        return answering.list_matches(facts, question)
    prepared = answering.prepare(facts, question)
    result = answering.answer(facts, question, prepared)
    if question.for_report:
        title = "A list of names" if isinstance(question.source, list) else question.source.name
        result.page = {
            "title": title,
            "matches": prepared.match_rows(),
            "sources": _sources(workspace),
        }
    return result


def lesson(
    tables: Sequence[TableSource],
    source: str | None,
    options: ReadOptions,
    diagnoses: Any,
    values: str | None,
    biospecimen: str | None,
) -> Question:
    """`ingest`'s options for a table of diagnosed samples."""
    if diagnoses is None:
        raise InputError(
            f"{option('values')} and {option('biospecimen')} go with {option('diagnoses')}."
        )
    if len(tables) != 1 or source or options.where or options.target_column:
        raise InputError(
            f"{option('diagnoses')} goes with one table of samples, and without "
            f"{option('source')}, {option('where')} and {option('target_column')}."
        )
    reading = Reading(
        options.sheet, options.metabolite_column, values, diagnoses=table_source(diagnoses)
    )
    return Question(tables[0], reading, biospecimen)


def learn(workspace: Workspace, question: Question) -> MemoryFile:
    """The signed links that diagnosed samples teach, as a table."""
    facts = Facts.of(workspace)
    prepared = answering.prepare(facts, question)
    assert prepared.diagnosed
    for message in prepared.notes:
        note(message)
    rows = learned_links(Panel(prepared.findings, prepared.matches), prepared.diagnosed)
    if not rows:
        raise InputError("No metabolite sets any diagnosis apart, so there is no link to store.")
    taught = {row["disease"] for row in rows}
    diagnoses = prepared.diagnosed.by_sample.values()
    if silent := dict.fromkeys(d.text for d in diagnoses if taught.isdisjoint(d.taught)):
        note(f"No metabolite sets these diagnoses apart: {quoted(silent)}.")
    note(
        f"Learned {counted(len(rows), 'link')} of {counted(len(taught), 'disease')} from "
        f"{counted(len(diagnoses), 'diagnosed sample')}. No sample's name or value is stored."
    )
    links = pd.DataFrame(rows).assign(fluid=prepared.fluid).to_csv(index=False)
    return MemoryFile(_LEARNED_TABLE, links.encode())


def _sources(workspace: Workspace) -> list[dict[str, Any]]:
    rows = []
    for name, loaded in stored_sources(workspace.graph).items():
        publication = SOURCES[name].publication if name in SOURCES else None
        rows.append(
            {
                "source": name,
                "title": publication.title if publication else "Your own table",
                "release": release_of(loaded),
                "terms": loaded.get("licence"),
            }
        )
    return rows
