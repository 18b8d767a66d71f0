"""dIEM's library of expected biomarkers for inborn errors (Haijes et al. 2020)."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow as pa

from metabolink.ingest.markers import findings
from metabolink.ingest.metabolites import loaded_metabolites
from metabolink.ingest.source import Publication, ReadOptions, Source, Step
from metabolink.names.identifiers import disease_id, hmdb_accession, omim_id
from metabolink.names.signs import parse_direction, parse_fluid
from metabolink.store.source_tables import Key, Store
from metabolink.store.tables import Tables, table_of_rows

POSITION = "Biomarker_PathwayPosition_BodyFluid"  # a fluid, or one of ROLES
ROLES = ("substrate", "product", "only biomarker")
COLUMNS = (
    *("Disease", "OMIM", "Gene", "Incidence", "Metabolite", "HMDB.code", POSITION),
    *("Change", "Total_Weight", "Dispensability"),
)
HEADER_CHARACTERS = 2000
# The library picked these ids by mass, and took an isomer's.
_ERRATA = {"Inosine monophosphate": "HMDB0000175"}
_RATIO = re.compile(r".*DiagRatio-(.+/.+)|(.+/.+) ratio")
_RATIO_PARTS = {
    "Ala": "L-Alanine",
    "Cit": "Citrulline",
    "Lys": "L-Lysine",
    "Met": "L-Methionine",
    "Phe": "L-Phenylalanine",
    "Tyr": "L-Tyrosine",
    "OA": "Orotic acid",
    "Ura": "Uracil",
    "Uri": "Uridine",
    "TML": "N6,N6,N6-Trimethyl-L-lysine",
    "GBB": "4-Trimethylammoniobutanoic acid",
    "C0": "L-Carnitine",
    "C2": "L-Acetylcarnitine",
    "C3": "Propionylcarnitine",
    "C4OH": "Hydroxybutyrylcarnitine",
    "C8": "Octanoylcarnitine",
    "C10": "Decanoylcarnitine",
    "C14:1": "cis-5-Tetradecenoylcarnitine",
    "C16": "Palmitoylcarnitine",
    "C18": "Stearoylcarnitine",
    "C18:1": "Oleoylcarnitine",
}
_ONE_IN = re.compile(r"(\d+(?:\.\d+)?) ?: ?(\d{1,3}(?:[.,]\d{3})+|\d+)")
_CASES = re.compile(r"(\d+) (?:cases?|patients?|famil)")
# Turns "about 20 cases" into a rate: roughly the births among which a case would be reported.
BIRTHS_SURVEYED = 1e9


def read(path: Path, options: ReadOptions) -> Tables:
    from metabolink.formats.sheet import read_sheet

    sheet = read_sheet(path, COLUMNS)
    positions = {name: sheet.column(name) for name in COLUMNS}
    diseases: dict[str, dict[str, Any]] = {}
    ratios: dict[str, dict[str, Any]] = {}
    links, left_out = [], Counter[str]()
    for _, cells in sheet.rows:
        row = {name: "" if cells[at] == "NA" else cells[at] for name, at in positions.items()}
        if not row["Disease"] or not row["Metabolite"]:
            left_out["no disease or no metabolite"] += 1
            continue
        name = row["Metabolite"]
        marker = _ERRATA.get(name) or hmdb_accession(row["HMDB.code"]) or name
        if ratio := _ratio(name):
            marker = ratios.setdefault(ratio["id"], ratio)["id"]
        for disease in _diseases(row):
            diseases.setdefault(disease["id"], disease)
            link = {"metabolite": marker, "name": name, "disease_id": disease["id"]}
            links.append(link | _finding(row))
    genes = [{"start": gene, "end": d} for d in diseases for gene in diseases[d]["genes"]]
    tables = {
        "Disease": list(diseases.values()),
        "marker_rows": links,
        "Gene-IMPLICATED_IN-Disease": genes,
        "ratio_rows": list(ratios.values()),
    }
    filled = {name: table_of_rows(name, rows) for name, rows in tables.items()}
    return Tables(filled, len(sheet.rows), None, left_out)


def _diseases(row: dict[str, str]) -> list[dict[str, Any]]:
    """An entry may cover several diseases: "A or B", or one name with several OMIM ids."""
    names = row["Disease"].split(" or ")
    omim_ids = [omim_id(text) for text in row["OMIM"].split(";")]
    genes = [gene.strip().upper() for gene in row["Gene"].split(";") if gene.strip()]
    count = max(len(names), len(omim_ids))
    diseases = []
    for n in range(count):
        omim = omim_ids[n] if n < len(omim_ids) else None
        name = names[n] if len(names) == count else f"{row['Disease']}, OMIM {omim}"
        diseases.append(
            {
                "id": disease_id(name),
                "name": name[0].upper() + name[1:],
                "omim_id": omim,
                "genes": genes[n : n + 1] if count > 1 and len(genes) == count else genes,
                "incidence": _incidence(row["Incidence"]),
            }
        )
    return diseases


def _finding(row: dict[str, str]) -> dict[str, Any]:
    position = row[POSITION].lower()
    weight = re.search(r"\d+(\.\d+)?", row["Total_Weight"].replace(",", "."))
    return {
        "direction": parse_direction(row["Change"]),
        "fluid": None if position in ROLES else parse_fluid(position),
        "role": position if position in ROLES else None,
        "weight": float(weight[0]) if weight else None,
        "indispensable": row["Dispensability"].lower() == "indispensable",
    }


def _ratio(name: str) -> dict[str, Any] | None:
    """ "CPT1-DiagRatio-C0/(C16+C18)" -> carnitine over the sum of two acylcarnitines"""
    if not (found := _RATIO.fullmatch(name)):
        return None
    formula = found[1] or found[2]
    numerator, denominator = (
        [_RATIO_PARTS.get(part, part) for part in side.strip("()").split("+")]
        for side in formula.split("/", 1)
    )
    sides = {"numerator": numerator, "denominator": denominator}
    return {"id": f"ratio:{formula.lower()}", "name": f"{formula} ratio"} | sides


def _incidence(text: str) -> float | None:
    """Cases for each birth, from the first figure of texts such as "1:50,000" or "~20 cases"."""
    if rate := _ONE_IN.search(text):
        births = int(re.sub(r"[.,]", "", rate[2]))
        return float(rate[1]) / births if births else None
    cases = _CASES.search(text)
    return int(cases[1]) / BIRTHS_SURVEYED if cases else None


def place_biomarkers(store: Store) -> dict[Key, pa.Table]:
    rows, ratios = store.table("diem", "marker_rows"), store.table("diem", "ratio_rows")
    if not rows:
        return {}
    return findings.place("diem", rows, ratios, loaded_metabolites(store))


SOURCE = Source(
    name="diem",
    publication=Publication(
        "dIEM's expected biomarkers",
        "https://raw.githubusercontent.com/UMCUGenetics/dIEM/"
        "859d1e1482c0779d40449d82260ebc7499c54c22/data/Expected_version2020_CSV.csv",
        megabytes=0.5,
        sha256="757e99cd937b0124d3506f0e622ded91701150885b1051d0663d6a08a3554e7c",
    ),
    licence="MIT",
    recognise=lambda head: POSITION in head.text[:HEADER_CHARACTERS],
    read=read,
    steps=(Step("biomarkers", place_biomarkers, {"Metabolite", "marker_rows", "ratio_rows"}),),
    task="disease",
)
