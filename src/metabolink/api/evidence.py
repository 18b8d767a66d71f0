"""Reasons for one pair, and diseases for a panel of altered metabolites."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product

import pandas as pd

from metabolink.api.base import Connected, Table, at_least_one, frame, names
from metabolink.notes import note
from metabolink.store.sources import consistent_read


class EvidenceMethods(Connected):
    def explain(
        self,
        metabolite: str | Iterable[str],
        target: str | Iterable[str],
        *,
        model: str | None = None,
        top: int = 5,
    ) -> pd.DataFrame:
        """Each pair's strongest reasons, with their paths and Cypher queries that draw them."""
        from metabolink.questions.explain import COLUMNS, explain

        pairs = list(product(names(metabolite), names(target)))
        at_least_one("--top", top)
        rows = self._ask(
            lambda w: [row for one, other in pairs for row in explain(w, one, other, model, top)],
        )
        return frame(rows, COLUMNS).astype({"rank": "Int64", "contribution": float})

    def panel(
        self,
        file: Table | Iterable[str],
        *,
        column: str | None = None,
        where: str | None = None,
        sheet: str | None = None,
        background: Table | Iterable[str] | None = None,
        background_sheet: str | None = None,
        model: str | None = None,
        top: int = 10,
        matches: bool = False,
    ) -> pd.DataFrame:
        """Diseases, then drug classes, for the altered metabolites in a table or a list of names.

        With `matches`, how each entry was matched instead.
        """
        from metabolink.questions.panel import entries as panel_entries
        from metabolink.questions.panel import ranking as panel
        from metabolink.questions.panel import reading as panel_reading

        top = at_least_one("--top", top)
        listings = [panel_reading.read_panel(file, column, where, sheet)]
        if background is not None:
            listings[0].entries = [entry for entry in listings[0].entries if entry.altered]
            listings.append(panel_reading.read_background(background, column, background_sheet))
        graph, finder = self.graph, self.workspace.finder
        for listing in listings:
            panel_reading.settle_headings(listing, finder.metabolites, finder.measures)
        entries = [entry for listing in listings for entry in listing.entries]
        notes = [f"{listing.name}: {text}" for listing in listings for text in listing.notes]
        for text in notes:
            note(text)
        consistent_read(graph, lambda: panel_entries.match_entries(graph, finder, entries))
        if matches:
            rows = panel_entries.match_rows(finder, entries)
            return frame(rows, panel_entries.MATCH_COLUMNS)
        has_background = background is not None or where is not None
        panel.tell_matches(finder, entries, has_background)
        rows = self._ask(lambda w: panel.rank_targets(w, entries, has_background, model, top))
        return frame(rows, panel.COLUMNS).astype({"p_value": float, "fdr": float})
