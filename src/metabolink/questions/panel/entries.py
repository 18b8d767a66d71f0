"""A panel's entries: as they are matched to the graph."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from metabolink.graph.connection import Graph
from metabolink.names.entities import Entity, Match
from metabolink.questions.finder import Finder
from metabolink.questions.predict.stored import Row
from metabolink.store.metabolites import measured_compounds

MATCH_COLUMNS = (
    *("line", "entry", "altered", "metabolite_id", "metabolite", "measure_id", "measure"),
    *("matched_by", "problem"),
)


@dataclass
class Entry:
    line: int
    texts: list[str]  # its id and its name, as far as it has them; the first that matches counts
    altered: bool
    metabolite: Entity | None = None
    measure: Entity | None = None
    match: Match | None = None  # the one that counted, or else the one to report

    @property
    def found(self) -> Entity | None:
        return self.metabolite or self.measure


def match_entries(graph: Graph, finder: Finder, entries: list[Entry]) -> None:
    """Fill in each entry's metabolite and measure. An ambiguous one is never guessed."""
    texts = {text for entry in entries for text in entry.texts}
    measures, metabolites = finder.measures.match_all(texts), finder.metabolites.match_all(texts)
    # Cit is the label of a measure even where the list has decided for citrulline.
    measures |= {text: Match(text) for text in texts if metabolites[text].tier == "abbreviation"}
    pairs = [(Entity(*r[:2]), Entity(*r[2:])) for r in map(tuple, measured_compounds(graph))]
    compound_of, measure_of = dict(pairs), {compound: measure for measure, compound in pairs}
    for entry in entries:
        tried = [matches[text] for text in entry.texts for matches in (metabolites, measures)]
        single = next((n for n, match in enumerate(tried) if len(match.entities) == 1), None)
        if single is None:
            entry.match = next((match for match in tried[::2] if match.tier), tried[-2])
            continue
        entry.match = tried[single]
        [found] = entry.match.entities
        if single % 2:
            entry.measure, entry.metabolite = found, compound_of.get(found)
        else:
            named = tried[single + 1].entities
            entry.metabolite = found
            entry.measure = measure_of.get(found) or (named[0] if len(named) == 1 else None)


def match_rows(finder: Finder, entries: Iterable[Entry], suggest: int | None = None) -> list[Row]:
    """How each entry was matched. Suggestions are slow, so `suggest` can limit them."""
    rows, missed = [], 0
    for entry in entries:
        assert entry.match
        row: Row = {"line": entry.line, "entry": entry.match.text, "altered": entry.altered}
        for kind, entity in (("metabolite", entry.metabolite), ("measure", entry.measure)):
            row |= {f"{kind}_id": entity and entity.id, kind: entity and entity.name}
        if entry.found:
            row["matched_by"] = entry.match.tier
        elif (
            (missed := missed + 1) <= (suggest or missed) or entry.match.tier or entry.match.refusal
        ):
            labels = finder.measures.entities["id"].to_pylist()
            row["problem"] = finder.metabolites.problem(entry.match, labels).replace("\n", " ")
        else:
            row["problem"] = f"No metabolite matches '{entry.match.text}'."
        rows.append(row)
    return rows
