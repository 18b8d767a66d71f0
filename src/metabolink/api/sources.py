"""Getting sources into the graph and out again, and looking at what is there."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from metabolink.api.base import Connected, Table, frame, frame_of_lists, names
from metabolink.errors import InputError, NameNotResolvedError
from metabolink.notes import note
from metabolink.questions import status
from metabolink.questions.load_summary import summary_notes, summary_rows


class SourceMethods(Connected):
    def ingest(
        self,
        paths: Table | Iterable[Table],
        *,
        source: str | None = None,
        name: str | None = None,
        replace: bool = False,
        metabolite_column: str | None = None,
        target_column: str | None = None,
        sheet: str | None = None,
        where: str | None = None,
        inferred_genes: int | None = 50,
    ) -> pd.DataFrame:
        """Load files, folders or a DataFrame of links.

        `source` is the CLI's `--as`; `inferred_genes=None` keeps all.
        """
        from metabolink.formats.grid import is_table, table_source
        from metabolink.ingest.load import create, ingest, read_all
        from metabolink.ingest.plan import plan
        from metabolink.ingest.source import ReadOptions

        options = ReadOptions(metabolite_column, target_column, inferred_genes, sheet, where)
        given = [paths] if is_table(paths) or not isinstance(paths, Iterable) else list(paths)
        loads = plan([table_source(one) for one in given], source, name, options)
        contents = {}
        if server := self._new_server():
            contents = read_all(loads)
            with server.exclusive():  # or a waiting `db stop` would cut the summary off
                if create(server, contents):
                    return self._summary({load.slot: "loaded" for load in loads})
        return self._summary(ingest(self.graph, loads, replace, contents))

    def _summary(self, outcomes: dict[str, str]) -> pd.DataFrame:
        rows = summary_rows(self.graph, outcomes)
        notes = summary_notes(self.graph, outcomes)
        if any(row["unplaced"] for row in rows):
            notes.append("To list the rows that were not placed: metabolink status unplaced")
        for text in notes:
            note(text)
        return frame(rows)

    def status(self, section: str | None = None) -> pd.DataFrame:
        """One row for each thing; `kind` tells them apart.

        The sections are sources, unplaced, mappings and runs. The default is all of them.
        """
        if section is not None and section not in status.SECTIONS:
            raise InputError(f"No section is called '{section}': {', '.join(status.SECTIONS)}.")
        graph = self.graph
        wanted = [status.SECTIONS[section]] if section else list(status.SECTIONS.values())
        rows = graph.consistent_read(lambda: [row for rows_of in wanted for row in rows_of(graph)])
        return frame(rows, None if rows else ["kind", "name"])

    def forget(self, source: str | Iterable[str]) -> pd.DataFrame:
        """Leave the graph as if this source had never been loaded. Returns the sources left."""
        from metabolink.ingest.load import forget

        for one in names(source):
            forget(self.graph, one)
        return self.status("sources")

    def map(self, disease: str | Iterable[str], term: str | None) -> pd.DataFrame:
        """Map a disease to a term for good, or with `None` to no term."""
        from metabolink.ingest.load import correct

        finder = self.workspace.finder
        diseases = {text: finder.disease(text) for text in names(disease)}
        for text, found in diseases.items():
            if found.label != "Disease":
                raise NameNotResolvedError(f"'{text}' is a term, and no source has links for it.")
        to = None if term is None else finder.term(term)
        for found in diseases.values():
            correct(self.graph, found.id, to.id if to else None)
        mapped = {"term_id": to and to.id, "term": to and to.name}
        return frame([{"disease": found.name} | mapped for found in diseases.values()])

    def query(
        self, cypher: str, params: Mapping[str, Any] | None = None, *, write: bool = False
    ) -> pd.DataFrame:
        """Run Cypher, read-only unless `write`. Nodes and relationships come as dicts."""
        from metabolink.store.user_queries import run_query

        if write:
            self._workspace = None
        return frame_of_lists(*run_query(self.graph, cypher, params or {}, write))
