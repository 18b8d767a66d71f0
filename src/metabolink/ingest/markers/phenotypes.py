"""From HPO's chemical phenotypes to findings: a marker, a direction and a fluid."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.ingest.markers import phenotype_wording as wording
from metabolink.ingest.markers.findings import CLASS, RATIO, accessions_of
from metabolink.ingest.markers.phenotype_wording import Statement
from metabolink.names.entities import Resolver
from metabolink.store.tables import table_of_rows, tuples


@dataclass
class _Term:
    label: list[Statement]
    synonyms: list[Statement]
    parents: list[str]


class ChemicalPhenotypes:
    """What each chemical term states. A subject is an HMDB id wherever HMDB has the compound."""

    def __init__(self, phenotypes: pa.Table, is_a: pa.Table, metabolites: Resolver) -> None:
        parents = defaultdict(list)
        for child, parent in tuples(is_a):
            parents[child].append(parent)
        self._terms: dict[str, _Term] = {}
        for row in phenotypes.filter(phenotypes["chemical"]).to_pylist():
            if label := wording.reworded(row["name"]):
                synonyms = [s for text in row["synonyms"] or () for s in wording.statements(text)]
                self._terms[row["id"]] = _Term(
                    wording.statements(label), synonyms, parents[row["id"]]
                )
        subjects = {s.subject for term in self._terms.values() for s in term.label + term.synonyms}
        parts = {part for subject in subjects for part in wording.ratio_parts(subject) or ()}
        self._accessions = accessions_of(subjects | parts, metabolites)

    def statements(self) -> dict[str, Statement]:
        return {term_id: said for term_id in self._terms if (said := self._statement(term_id))}

    def _statement(self, term_id: str) -> Statement | None:
        if not (term := self._terms.get(term_id)):
            return None
        for said in term.label + term.synonyms:
            if said.subject in self._accessions:
                return replace(said, subject=self._accessions[said.subject])
            if said.subject.startswith(CLASS) or self._is_ratio_of_compounds(said.subject):
                return said
        # "Chronic lactic acidosis" states what its parent does.
        inherited = next((s for s in map(self._statement, term.parents) if s and s.direction), None)
        if inherited and inherited.subject in self._accessions.values():
            return inherited
        named = (s for s in term.label if not s.is_guess and wording.is_small_molecule(s.subject))
        return next(named, inherited)

    def _is_ratio_of_compounds(self, subject: str) -> bool:
        parts = wording.ratio_parts(subject)
        return parts is not None and all(
            part in self._accessions or part.startswith(CLASS) or wording.is_small_molecule(part)
            for part in parts
        )


def marker_rows(annotations: pa.Table, stated: dict[str, Statement]) -> tuple[pa.Table, pa.Table]:
    """The annotations that state a level, as `marker_rows`, and their `ratio_rows`."""
    links, ratios = [], {}
    for row in annotations.filter(
        pc.is_in(annotations["end"], pa.array(stated, pa.string()))
    ).to_pylist():
        said = stated[row["end"]]
        marker = said.subject
        if parts := wording.ratio_parts(marker):
            marker = RATIO + "/".join(part.removeprefix(CLASS).lower() for part in parts)
            sides = {"numerator": parts[:1], "denominator": parts[1:]}
            ratios[marker] = {"id": marker, "name": said.subject.capitalize()} | sides
        links.append(
            {
                "metabolite": marker,
                "disease_id": row["start"],
                "frequency": row["frequency"],
                "direction": said.direction,
                "fluid": said.fluid,
            }
        )
    return table_of_rows("marker_rows", links), table_of_rows("ratio_rows", [*ratios.values()])
