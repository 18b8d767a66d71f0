"""A table's entries matched to the graph, with those that are one compound counted once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from metabolink.errors import InputError
from metabolink.graphml.data import Array
from metabolink.names.analytes import Analyte, MetaboliteResolver
from metabolink.names.resolver import Entity, Resolver
from metabolink.questions.panel.entries import Entry
from metabolink.questions.panel.findings import Findings
from metabolink.questions.panel.knowledge import CLASS
from metabolink.wording import counted, option, quoted

MATCH_COLUMNS = (
    *("line", "entry", "altered", "metabolite_id", "metabolite", "measure_id", "measure"),
    *("matched_by", "problem"),
)
SHOWN_MATCHES = 5  # entries whose match goes into the notes
SHOWN_MISSES = 3
KEPT_TABLES = 4  # matching a table's names takes longer than ranking one of its samples


class Matcher:
    """Finds the compounds, and the atlas's measures, that entries stand for."""

    def __init__(
        self,
        metabolites: MetaboliteResolver,
        measures: Resolver,
        measured: Sequence[tuple[Entity, Entity]],
    ) -> None:
        """`measured` pairs each measure of a single compound with that compound."""
        self.metabolites, self.measures = metabolites, measures
        self._compound_of = dict(measured)
        self._measure_of = {compound.id: measure for measure, compound in measured}
        self._kept = lru_cache(KEPT_TABLES)(self._match)

    def count_known(self, names: Sequence[str]) -> int:
        matches = self._match([Entry(0, name) for name in names])
        return sum(map(matches.is_found, range(len(names))))

    def match(
        self, entries: Sequence[Entry], rename: Mapping[str, str | None] | None = None
    ) -> Matches:
        """`rename` says what an entry means, where None leaves it out."""
        return self._kept(tuple(entries), frozenset((rename or {}).items()))

    def _match(
        self, entries: Sequence[Entry], renamed: Iterable[tuple[str, str | None]] = ()
    ) -> Matches:
        rename = dict(renamed)
        texts = [[rename[e.name] or ""] if e.name in rename else e.texts for e in entries]
        analytes = self.metabolites.identify(texts)
        labels = self.measures.match_all({text for group in texts for text in group})
        measures: list[Entity | None] = []
        for n, (analyte, group) in enumerate(zip(analytes, texts, strict=True)):
            measure = next(
                (self._measure_of[i] for i in analyte.ids if i in self._measure_of), None
            )
            named = [labels[text].entities[0] for text in group if len(labels[text].entities) == 1]
            # Cit is a measure's label even where the list means citrulline, or leaves that open.
            is_taken = analyte.ids or analyte.match.tier == "abbreviation"
            if measure is None and named and not (is_taken and named[0] in self._compound_of):
                measure = named[0]
                if measure in self._compound_of:
                    [analytes[n]] = self.metabolites.identify([[self._compound_of[measure].id]])
            measures.append(measure)
        return Matches(self, entries, analytes, measures)


class Matches:
    def __init__(
        self,
        matcher: Matcher,
        entries: Sequence[Entry],
        analytes: Sequence[Analyte],
        measures: Sequence[Entity | None],
    ) -> None:
        self._matcher, self.entries = matcher, entries
        self.analytes, self.measures = analytes, measures

    def is_found(self, n: int) -> bool:
        return bool(self.analytes[n].ids or self.analytes[n].classes or self.measures[n])

    def rows(self, altered: Sequence[bool | None]) -> list[dict[str, Any]]:
        """How each entry was matched, or why it was not."""
        rows = []
        for n, (entry, analyte) in enumerate(zip(self.entries, self.analytes, strict=True)):
            measure, is_compound = self.measures[n], bool(analyte.ids or analyte.classes)
            rows.append(
                {
                    "line": entry.line,
                    "entry": entry.name,
                    "altered": altered[n],
                    "metabolite_id": ";".join(analyte.ids) or None,
                    "metabolite": analyte.name if is_compound else None,
                    "measure_id": measure and measure.id,
                    "measure": measure and measure.name,
                    "matched_by": self._tier(n) if self.is_found(n) else None,
                    "problem": None if self.is_found(n) else self._problem(n),
                }
            )
        return rows

    def notes(self, of_interest: Sequence[int], noun: str) -> list[str]:
        """An account that fits on a screen. Raises where nothing is matched."""
        missed = [n for n in of_interest if not self.is_found(n)]
        if len(missed) == len(of_interest):
            raise InputError(
                f"None of the {len(missed):,} entries is a metabolite or measure in the graph; "
                f"{option('column')} chooses the column.\n"
                f"Line {self.entries[missed[0]].line}: {self._problem(missed[0])}"
            )
        notes = [f"Matched {len(of_interest) - len(missed):,} of {len(of_interest):,} {noun}."]
        respelt = [
            f"  {self.entries[n].name!r} is {self._meaning(n)}, by {self._tier(n)}"
            for n in of_interest
            if self.is_found(n) and self._tier(n) != "name"
        ]
        is_short = len(respelt) <= SHOWN_MATCHES and len(missed) <= SHOWN_MISSES
        notes += respelt if len(respelt) <= SHOWN_MATCHES else []
        if len(missed) <= SHOWN_MISSES:
            notes += [
                f"  Left out, line {self.entries[n].line}: {self._problem(n)}" for n in missed
            ]
        else:
            first = quoted(self.entries[n].name for n in missed[:SHOWN_MISSES])
            notes.append(f"  Left out: {first} and {counted(len(missed) - SHOWN_MISSES, 'other')}.")
        if not is_short:
            notes.append(f"  For every entry's match and suggestions, add {option('matches')}.")
        return notes

    def _meaning(self, n: int) -> str:
        analyte = self.analytes[n]
        if not analyte.ids:
            return str(self.measures[n] or analyte.name)
        return f"{analyte.name} ({analyte.ids[0]}{' and others' * (len(analyte.ids) > 1)})"

    def _tier(self, n: int) -> str:
        if self.analytes[n].ids:
            return self.analytes[n].match.tier or "name"
        return "NMR label" if self.measures[n] else "class"

    def _problem(self, n: int) -> str:
        return self._matcher.metabolites.problem(self.analytes[n].match).replace("\n", " ")


class Panel:
    """The findings with a row for each analyte. Of several entries, the most extreme counts."""

    def __init__(self, findings: Findings, matches: Matches) -> None:
        self.findings, self.is_signed = findings, findings.effect is not None
        entries_of = defaultdict(list)
        for n, analyte in enumerate(matches.analytes):
            if analyte.ids or analyte.classes:
                entries_of[analyte.key].append(n)
        self.analytes = [matches.analytes[entries[0]] for entries in entries_of.values()]
        chosen = most_extreme(findings.z, list(entries_of.values()))
        self.z, self.altered = (
            np.take_along_axis(values, chosen, 0) for values in (findings.z, findings.altered)
        )
        self.effect = (
            None if findings.effect is None else np.take_along_axis(findings.effect, chosen, 0)
        )
        self._holders = defaultdict(list)
        for n, analyte in enumerate(self.analytes):
            for part in (*analyte.ids, *(CLASS + key for key in analyte.classes)):
                self._holders[part].append(n)

    def holding(self, parts: Iterable[str]) -> tuple[int, ...]:
        """The analytes that stand for any of these metabolites, or belong to these classes."""
        return tuple(sorted({n for part in parts for n in self._holders.get(part, ())}))


def most_extreme(z: Array, groups: Sequence[Sequence[int]]) -> Array:
    """Groups x samples: the row of each group that lies furthest from zero."""
    sizes = np.nan_to_num(np.abs(z), nan=-1)
    rows = [np.array(group)[sizes[list(group)].argmax(axis=0)] for group in groups]
    return np.array(rows, int).reshape(len(groups), z.shape[1])
