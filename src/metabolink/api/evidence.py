"""Reasons for one pair, and diseases for a panel of altered metabolites."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from metabolink.api.base import Connected, PathLike, at_least_one, frame
from metabolink.ingest.finder import Finder


class EvidenceMethods(Connected):
    def explain(
        self, metabolite: str, target: str, *, model: str | None = None, top: int = 5
    ) -> pd.DataFrame:
        """A pair's strongest reasons, each with its path and a Cypher query that draws it."""
        from metabolink.explore.explain import COLUMNS, explain

        graph, top = self.graph, at_least_one("--top", top)
        rows = graph.undisturbed(lambda: explain(graph, metabolite, target, model, top))
        return frame(rows, COLUMNS).astype({"rank": "Int64", "contribution": float})

    def panel(
        self,
        file: PathLike | Iterable[str],
        *,
        column: str | None = None,
        where: str | None = None,
        background: PathLike | Iterable[str] | None = None,
        model: str | None = None,
        top: int = 10,
        matches: bool = False,
    ) -> pd.DataFrame:
        """Diseases, then drug classes, for the altered metabolites in a file or a list of names.

        With `matches`, how each entry was matched instead.
        """
        from metabolink.explore import panel, panel_entries

        top = at_least_one("--top", top)
        entries = panel_entries.read_entries(_source(file), column, where)
        if background is not None:
            entries = [entry for entry in entries if entry.altered]
            entries += panel_entries.read_background(_source(background), column)
        graph, finder = self.graph, Finder(self.graph)
        panel_entries.match_entries(graph, finder, entries)
        if matches:
            return frame(panel_entries.match_rows(finder, entries), panel_entries.MATCH_COLUMNS)
        has_background = background is not None or where is not None
        panel.tell_matches(finder, entries, has_background)
        rows = graph.undisturbed(
            lambda: panel.rank_targets(graph, entries, has_background, model, top)
        )
        return frame(rows, panel.COLUMNS).astype({"p_value": float, "fdr": float})


def _source(given: PathLike | Iterable[str]) -> Path | list[str]:
    if isinstance(given, str | os.PathLike):
        return Path(given).expanduser()
    return [str(name) for name in given]
