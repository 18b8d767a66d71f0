"""A lab's diagnosed samples: how well they are ranked, and the links that they teach."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from metabolink.errors import InputError, NameNotResolvedError
from metabolink.formats.cells import heading_key
from metabolink.formats.grid import TableSource
from metabolink.formats.sheet import read_sheet
from metabolink.graphml.data import Array
from metabolink.graphml.panel.learning import learn_markers
from metabolink.graphml.panel.markers import DIRECTIONS, MOST_GENES, Candidate, prior
from metabolink.ingest.readers.headings import DISEASE_IDS, DISEASES, SAMPLES
from metabolink.questions.panel.groups import CONTROL_LABELS, sample_column
from metabolink.questions.panel.knowledge import Knowledge
from metabolink.questions.panel.matching import Panel
from metabolink.questions.panel.measurements import Measurements
from metabolink.questions.panel.ranking import Ranker, Scored
from metabolink.wording import counted, quoted

COLUMNS = (
    *("sample", "diagnosis", "rank", "target_id", "target", "score", "p_value", "fdr"),
    "ranked_first",
)
PLACES = {"first": 1, "top_three": 3, "top_ten": 10}

_DIAGNOSES = ("diagnosis", "diagnoses", *DISEASES, *DISEASE_IDS)
_GENES = ("genes", "gene", "gene symbol", "gene symbols")

Row = dict[str, Any]
FindDiseases = Callable[[str], list[str]]  # their ids, for a name; raises if there is none


@dataclass(frozen=True)
class Diagnosis:
    text: str
    right: frozenset[str]  # the ids of the diseases that count as finding it
    taught: tuple[str, ...]  # the names of those that its samples teach links of


@dataclass
class Diagnosed:
    by_sample: dict[str, Diagnosis]
    controls: set[str]
    notes: list[str]

    def is_control(self, samples: Sequence[str | None]) -> Array:
        return np.array([sample in self.controls for sample in samples], bool)


def read_diagnoses(
    source: TableSource, measured: Measurements, knowledge: Knowledge, find: FindDiseases
) -> Diagnosed:
    sheet = read_sheet(source, (*SAMPLES, *_DIAGNOSES, *_GENES))
    naming, samples = sample_column(sheet, measured), set(measured.samples)
    texts, genes = sheet.find(*_DIAGNOSES), sheet.find(*_GENES)
    if texts is None and genes is None:
        raise InputError(
            f"{sheet.name} needs a column headed 'diagnosis' or 'genes'. {sheet.describe_columns()}"
        )
    stated: dict[str, tuple[str, str]] = {}
    for line, cells in sheet.rows:
        given = ("" if texts is None else cells[texts], "" if genes is None else cells[genes])
        if stated.setdefault(cells[naming], given) != given and cells[naming] in samples:
            raise InputError(
                f"{sheet.name}, line {line}: the sample {cells[naming]!r} has a second diagnosis. "
                "Keep one row for it."
            )
    found = Diagnosed({}, set(), [])
    without_genes: dict[str, None] = {}
    resolved: dict[tuple[str, str], Diagnosis | None] = {}
    for sample in (sample for sample in measured.samples if sample in stated):
        text, symbols = given = stated[sample]
        deciding = text if genes is None else symbols
        if not deciding or heading_key(deciding) in CONTROL_LABELS:
            found.controls.add(sample)
            if text and heading_key(text) not in CONTROL_LABELS:
                without_genes[text] = None
            continue
        if given not in resolved:
            resolved[given] = _diagnosis(text, symbols, knowledge, find)
        if diagnosis := resolved[given]:
            found.by_sample[sample] = diagnosis

    unknown = [symbols or text for (text, symbols), one in resolved.items() if one is None]
    listed = ", ".join(map(repr, dict.fromkeys(unknown)))
    if not found.by_sample:
        cause = f"No disease is known for {listed}." if unknown else "Every sample is a control."
        raise InputError(f"{sheet.name} gives no sample a known diagnosis. {cause}")
    if unknown:
        found.notes.append(f"Left out, since no disease is known for them: {listed}.")
    if without_genes:
        found.notes.append(f"Taken for controls, since they have no gene: {quoted(without_genes)}.")
    if unlisted := [sample for sample in measured.samples if sample not in stated]:
        count = counted(len(unlisted), "sample")
        found.notes.append(
            f"Left out, with no row in {sheet.name}: {count}, {quoted(unlisted[:3])}."
        )
    if absent := len(stated.keys() - samples):
        found.notes.append(f"Not in {measured.name}: {counted(absent, 'sample')} of {sheet.name}.")
    return found


def _diagnosis(
    text: str, symbols: str, knowledge: Knowledge, find: FindDiseases
) -> Diagnosis | None:
    words = re.split(r"[\s,;/|]+", (symbols or text).strip().upper())
    by_gene = [found for word in words if (found := knowledge.diseases_of_gene(word))]
    try:
        named = [knowledge.diseases[one] for one in find(text)] if text else []
    except NameNotResolvedError:
        named = []
    if not symbols and len(by_gene) < len(words):
        right, taught = {d.id for d in named}, dict.fromkeys(d.name for d in named)
        return Diagnosis(text, frozenset(right), tuple(taught)) if named else None
    if not by_gene:
        return None

    def likelihood(disease: Candidate) -> tuple[bool, float]:
        is_named = bool(symbols) and disease in named
        return is_named, prior(disease, is_study=False) - len(disease.genes) / MOST_GENES

    # A gene can have several diseases, and subtypes of them. The best described one is taught.
    taught = dict.fromkeys(max(diseases, key=likelihood).name for diseases in by_gene)
    right = {disease.id for diseases in by_gene for disease in diseases}
    return Diagnosis(text or symbols, frozenset(right), tuple(taught))


def place_of(ranker: Ranker, scored: Scored, diagnosis: Diagnosis) -> Row:
    """Where the first right disease stands. A tie takes its worst rank."""
    row: Row = {"diagnosis": diagnosis.text}
    if len(scored.order):
        row["ranked_first"] = ranker.disease_at(scored.order[0]).name
    for place in scored.order:
        if ranker.disease_at(place).id in diagnosis.right:
            rank = int((scored.scores[scored.order] >= scored.scores[place]).sum())
            return row | ranker.summary(scored, place) | {"rank": rank}
    return row


def shares_found(rows: Sequence[Row]) -> dict[str, float]:
    ranks = np.array([row.get("rank", np.inf) for row in rows])
    return {name: float((ranks <= place).mean()) for name, place in PLACES.items()}


def learned_links(panel: Panel, diagnosed: Diagnosed) -> list[Row]:
    """A row for each metabolite and disease: no sample's name, and none of its values."""
    samples = panel.findings.samples
    patients_of = defaultdict(list)
    for n, sample in enumerate(samples):
        if diagnosis := diagnosed.by_sample.get(sample or ""):
            for disease in diagnosis.taught:
                patients_of[disease].append(n)
    # Only a compound of the graph can have a link.
    records = [next((i for i in a.ids if i.startswith("HMDB")), None) for a in panel.analytes]
    usable = [n for n, record in enumerate(records) if record]
    z, is_control = panel.z[usable], diagnosed.is_control(samples)
    rows = []
    for disease, patients in patients_of.items():
        others = z[:, is_control] if is_control.any() else np.delete(z, patients, axis=1)
        rows += [
            {
                "metabolite_id": records[usable[marker.analyte]],
                "disease": disease,
                "direction": DIRECTIONS[marker.sign],
                "frequency": round(marker.frequency, 2),
            }
            for marker in learn_markers(z[:, patients], others)
        ]
    return rows
