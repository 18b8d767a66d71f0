"""Getting sources into the graph and out again, and looking at what is there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from metabolink.api.base import Connected, PathLike, frame, frame_of_lists, listed
from metabolink.errors import InputError, NameNotResolvedError
from metabolink.explore import status
from metabolink.ingest.finder import Finder
from metabolink.ingest.schema import SLOTS
from metabolink.progress import note


class SourceMethods(Connected):
    def ingest(
        self,
        paths: PathLike | Iterable[PathLike],
        *,
        source: str | None = None,
        name: str | None = None,
        replace: bool = False,
        metabolite_column: str | None = None,
        target_column: str | None = None,
        inferred_genes: int | None = 50,
    ) -> pd.DataFrame:
        """Load files or folders. `source` is the CLI's `--as`; `inferred_genes=None` keeps all."""
        from metabolink.ingest.load import create, ingest, read_all
        from metabolink.ingest.plan import plan
        from metabolink.ingest.readers import ReadOptions

        options = ReadOptions(metabolite_column, target_column, inferred_genes)
        loads = plan([Path(path).expanduser() for path in listed(paths)], source, name, options)
        contents = {}
        if server := self._new_server():
            contents = read_all(loads)
            with server.exclusive():  # or a waiting `db stop` would cut the summary off
                if create(server, contents):
                    return self._summary({load.slot: "loaded" for load in loads})
        return self._summary(ingest(self.graph, loads, replace, contents))

    def _summary(self, outcomes: dict[str, str]) -> pd.DataFrame:
        reasons = Counter((row["source"], row["detail"]) for row in status.unplaced(self.graph))
        rows = []
        for row in status.sources(self.graph):
            if (slot := row["name"]) in outcomes:
                why = [f"{n:,} {reason}" for (of, reason), n in reasons.most_common() if of == slot]
                rows.append(
                    {"source": slot, "outcome": outcomes[slot]}
                    | {
                        c: row[c]
                        for c in ("release", "records", "nodes", "relationships", "links", "task")
                    }
                    | {"unplaced": row["unplaced"], "why_unplaced": "; ".join(why[:3]) or None}
                    | {"left_out": row["left_out"]}
                )
        for slot in sorted(outcomes.keys() - SLOTS):
            if own := status.own_targets(self.graph, slot):
                note(
                    f"Only {slot} has these diseases or drugs: {'; '.join(own[:5])}"
                    f"{f' and {len(own) - 5:,} more' if own[5:] else ''}. To add to a loaded one, "
                    "use its name."
                )
        if any(row["unplaced"] for row in rows):
            note("To list the rows that were not placed: metabolink status unplaced")
        return frame(rows)

    def status(self, section: str | None = None) -> pd.DataFrame:
        """One row for each thing; `kind` tells them apart.

        The sections are sources, unplaced, mappings and runs. The default is all of them.
        """
        if section is not None and section not in status.SECTIONS:
            raise InputError(f"No section is called '{section}': {', '.join(status.SECTIONS)}.")
        graph = self.graph
        wanted = [status.SECTIONS[section]] if section else list(status.SECTIONS.values())
        rows = graph.undisturbed(lambda: [row for rows_of in wanted for row in rows_of(graph)])
        return frame(rows, None if rows else ["kind", "name"])

    def forget(self, source: str) -> pd.DataFrame:
        """Leave the graph as if this source had never been loaded. Returns the sources left."""
        from metabolink.ingest.load import forget

        forget(self.graph, source)
        return self.status("sources")

    def map(self, disease: str, term: str | None) -> pd.DataFrame:
        """Map a disease to a term for good, or with `None` to no term."""
        from metabolink.ingest.load import correct

        finder = Finder(self.graph)
        found = finder.disease(disease)
        if found.label != "Disease":
            raise NameNotResolvedError(f"'{disease}' is a term, and no source has links for it.")
        to = None if term is None else finder.term(term)
        correct(self.graph, found.id, to.id if to else None)
        row = {"disease": found.name, "term_id": to and to.id, "term": to and to.name}
        return frame([row])

    def query(
        self, cypher: str, params: Mapping[str, Any] | None = None, *, write: bool = False
    ) -> pd.DataFrame:
        """Run Cypher, read-only unless `write`. Nodes and relationships come as dicts."""
        from metabolink.explore.cypher import run_query

        return frame_of_lists(*run_query(self.graph, cypher, params or {}, write))
