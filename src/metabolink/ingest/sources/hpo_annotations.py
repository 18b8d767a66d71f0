"""HPO's annotations: the phenotypes of each rare disease, and how often they occur."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from functools import lru_cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.formats.stream import head_text
from metabolink.ingest.markers.findings import place
from metabolink.ingest.markers.phenotypes import ChemicalPhenotypes, marker_rows
from metabolink.ingest.metabolites import loaded_metabolites
from metabolink.ingest.readers import hpo_files
from metabolink.ingest.readers.columns import keep, matches, nodes
from metabolink.ingest.source import ReadOptions, Source, Step
from metabolink.ingest.sources.hpo import IS_A
from metabolink.names.signs import case_counts, parse_frequency
from metabolink.store.schema import NUMBER, given
from metabolink.store.source_tables import Key, Store
from metabolink.store.tables import Tables, table_of_rows, tuples

COLUMNS = ("database_id", "disease_name", "qualifier", "hpo_id", "frequency", "aspect")
HAS_PHENOTYPE = "Disease-HAS_PHENOTYPE-Phenotype"
_RELEASE = re.compile(r'^"?#(?:version|date): *([0-9-]+)', re.MULTILINE)


def read(path: Path, options: ReadOptions) -> Tables:
    rows = hpo_files.read_rows(path, COLUMNS)
    count, left_out = len(rows), Counter[str]()
    has_disease = matches(rows["database_id"], hpo_files.DISEASE_PATTERN)
    rows = keep(rows, has_disease, left_out, "no valid disease id")
    names = dict(tuples(rows.select(COLUMNS[:2])))
    rows = keep(rows, matches(rows["hpo_id"], r"^HP:[0-9]{7}$"), left_out, "no valid HPO id")
    rows = keep(rows, matches(rows["aspect"], "^P$"), left_out, "inheritance, onset or course")
    rows = keep(rows, pc.invert(matches(rows["qualifier"], "^NOT$")), left_out, "NOT annotation")

    reports = defaultdict(list)
    for disease, phenotype, frequency in tuples(
        rows.select(["database_id", "hpo_id", "frequency"])
    ):
        reports[disease, phenotype].append(frequency or "")
    annotations = []
    for (disease, phenotype), frequencies in reports.items():
        if (share := _pooled(*frequencies)) == 0:
            left_out["phenotype seen in no patient"] += 1
        else:
            annotations.append({"start": disease, "end": phenotype, "frequency": share})
    diseases = [hpo_files.disease_row(*named) for named in names.items()]
    links = table_of_rows(HAS_PHENOTYPE, annotations)
    tables = {
        "Disease": table_of_rows("Disease", diseases),
        "Phenotype": nodes("Phenotype", links["end"]),
        HAS_PHENOTYPE: links,
    }
    release = _RELEASE.search(head_text(path))
    return Tables(tables, count, release[1] if release else None, left_out)


@lru_cache(maxsize=10_000)  # few frequencies occur, and most pairs have one
def _pooled(*frequencies: str) -> float | None:
    """Counts of patients add up over papers. Without any, the largest stated share stands."""
    counts = [found for text in frequencies if (found := case_counts(text))]
    if cases := sum(seen for seen, _ in counts):
        return cases / sum(examined for _, examined in counts)
    shares = [parse_frequency(text) for text in frequencies]
    return max(filter(None, shares), default=None if None in shares else 0)


def place_chemical_phenotypes(store: Store) -> dict[Key, pa.Table]:
    annotations = store.table(SOURCE.name, given(HAS_PHENOTYPE))
    terms, is_a = store.table("hpo", "Phenotype"), store.table("hpo", IS_A)
    if not annotations or not terms:
        return {}
    metabolites = loaded_metabolites(store)
    stated = ChemicalPhenotypes(terms, is_a, metabolites).statements()
    return place(SOURCE.name, *marker_rows(annotations, stated), metabolites)


SOURCE: Source = Source(
    name="hpo-annotations",
    publication=hpo_files.publication("HPO's phenotypes of diseases", "phenotype.hpoa", 35),
    licence=hpo_files.LICENCE,
    recognise=lambda head: hpo_files.header(head.text, COLUMNS),
    read=read,
    tables={HAS_PHENOTYPE: {"frequency": NUMBER}},
    steps=(
        Step(
            "phenotypes",
            place_chemical_phenotypes,
            {"Metabolite", "Phenotype", IS_A, given(HAS_PHENOTYPE)},
        ),
    ),
    task="disease",
    supplies={"disease": ("disease phenotypes",)},
)
