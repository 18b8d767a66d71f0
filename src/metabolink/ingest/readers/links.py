"""A user's own table of metabolite-disease or drug-measure links."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from metabolink.errors import InputError
from metabolink.ingest.readers import ReadOptions
from metabolink.ingest.readers.headings import (
    ALL,
    CHEBI_IDS,
    DISEASE_IDS,
    DISEASES,
    DRUGS,
    HMDB_IDS,
    LABELS,
    MEASURES,
    METABOLITE_IDS,
    METABOLITE_NAMES,
    PUBCHEM_IDS,
    TARGETS,
)
from metabolink.ingest.readers.identifiers import disease_id, hmdb_accession, mesh_id, omim_id
from metabolink.ingest.readers.sheet import Row, Sheet, heading_key, read_sheet
from metabolink.ingest.tables import Tables, table_of_rows

_NO, _YES = {"0", "0.0", "false", "no"}, {"1", "1.0", "true", "yes"}
_ATLAS_DRUG = re.compile(r"[A-Z]_\S")


def read_links(path: Path, options: ReadOptions) -> Tables:
    named = [name for name in (options.metabolite_column, options.target_column) if name]
    sheet = read_sheet(path, [*named, *ALL])
    target = _target_column(sheet, options.target_column)
    metabolites = _metabolite_columns(sheet, options.metabolite_column, target)
    left_out: Counter[str] = Counter()
    rows = list(_positive_rows(sheet, left_out, used=[target, *metabolites]))
    if _holds_drugs(sheet, target, metabolites[0]):
        tables = _drug_links(rows, metabolites, target, left_out)
    else:
        tables = _disease_links(sheet, rows, metabolites, target, left_out)
    if sheet.rows and not any(len(found) for found in tables.values()):
        raise InputError(
            f"{path} has no row with a link: {left_out.most_common(1)[0][0]}. "
            "Check the columns, or name them with --metabolite-column and --target-column."
        )
    return Tables(tables, len(sheet.rows), None, left_out)


def _is_under(sheet: Sheet, column: int, headings: list[str]) -> bool:
    return heading_key(sheet.header[column]) in map(heading_key, headings)


def _target_column(sheet: Sheet, named: str | None) -> int:
    if named:
        return sheet.column(named)
    disease, drug = sheet.find(*DISEASES, *DISEASE_IDS), sheet.find(*DRUGS)
    if disease is not None and drug is not None:
        raise InputError(
            f"{sheet.path} has both {sheet.header[disease]!r} and {sheet.header[drug]!r}. "
            "Choose one with --target-column."
        )
    column = sheet.find(*DISEASES, *DRUGS, *TARGETS, *DISEASE_IDS)
    if column is None:
        raise InputError(
            f"{sheet.path} has no column of diseases or drugs. {sheet.describe_columns()}\n"
            "Head one 'disease' or 'drug', or name it with --target-column."
        )
    return column


def _metabolite_columns(sheet: Sheet, named: str | None, target: int) -> list[int]:
    """The columns that identify a row's metabolite, best first."""
    if named:
        columns = [sheet.column(named)]
    else:
        found = [sheet.find(heading) for heading in ("measure id", *METABOLITE_IDS)]
        found.append(sheet.find(*METABOLITE_NAMES))
        columns = [column for column in dict.fromkeys(found) if column is not None]
    columns = [column for column in columns if column != target]
    if not columns:
        raise InputError(
            f"{sheet.path} has no column of metabolites. {sheet.describe_columns()}\n"
            "Head one 'metabolite' or 'measure', or name it with --metabolite-column."
        )
    return columns


def _holds_drugs(sheet: Sheet, target: int, metabolite: int) -> bool:
    if _is_under(sheet, target, [*DISEASES, *DISEASE_IDS]):
        return False
    if "drug" in heading_key(sheet.header[target]) or _is_under(sheet, target, DRUGS):
        return True
    ids = sheet.find("target id")
    labels = [row.cells[target if ids is None else ids] for row in sheet.rows]
    return _is_under(sheet, metabolite, MEASURES) or all(map(_ATLAS_DRUG.match, labels))


def _positive_rows(sheet: Sheet, left_out: Counter[str], used: list[int]) -> Iterator[Row]:
    """Tables for machine learning list non-links too, marked 0 or false."""
    label = sheet.find(*LABELS)
    if label in used or label is None:
        yield from sheet.rows
        return
    is_binary = {row.cells[label].lower() for row in sheet.rows} <= _NO | _YES | {""}
    for row in sheet.rows:
        if is_binary and row.cells[label].lower() in _NO:
            left_out[f"marked as no link under {sheet.header[label]!r}"] += 1
        else:
            yield row


def _drug_links(
    rows: list[Row], measures: list[int], drug: int, left_out: Counter[str]
) -> dict[str, Any]:
    links: dict[tuple[str, str], dict[str, Any]] = {}
    for line, cells in rows:
        measure = next((cells[column] for column in measures if cells[column]), "")
        if not measure or not cells[drug]:
            left_out["no measure" if not measure else "no drug"] += 1
        elif (measure, cells[drug]) in links:
            left_out["repeated link"] += 1
        else:
            links[measure, cells[drug]] = {"line": line, "measure": measure, "drug": cells[drug]}
    return {"drug_link_rows": table_of_rows("drug_link_rows", list(links.values()))}


def _disease_links(
    sheet: Sheet, rows: list[Row], metabolites: list[int], target: int, left_out: Counter[str]
) -> dict[str, Any]:
    id_columns = sorted({c for heading in DISEASE_IDS if (c := sheet.find(heading)) is not None})
    name_column = None if target in id_columns else target
    prefixes = {column: id_prefix(sheet, column) for column in metabolites}
    diseases: dict[str, dict[str, str | None]] = {}
    links: dict[tuple[str, str], dict[str, Any]] = {}
    for line, cells in rows:
        given = [with_prefix(cells[c], prefixes[c]) for c in metabolites if cells[c]]
        name = "" if name_column is None else cells[name_column]
        disease = _disease(name, [cells[column] for column in id_columns], left_out)
        key = disease["id"]
        if not given or key is None:
            left_out["no metabolite" if not given else "no disease"] += 1
            continue
        first = diseases.setdefault(key, disease)
        first.update({field: value for field, value in disease.items() if not first[field]})
        if (given[0], key) in links:
            left_out["repeated link"] += 1
            continue
        second = given[-1] if len(given) > 1 else None
        links[given[0], key] = {
            "line": line,
            "metabolite": given[0],
            "name": second,
            "disease_id": key,
        }
    return {
        "Disease": table_of_rows("Disease", list(diseases.values())),
        "disease_link_rows": table_of_rows("disease_link_rows", list(links.values())),
    }


def id_prefix(sheet: Sheet, column: int) -> str:
    prefixes = {"HMDB": HMDB_IDS, "CHEBI:": CHEBI_IDS, "CID:": PUBCHEM_IDS}
    return next((p for p, headings in prefixes.items() if _is_under(sheet, column, headings)), "")


def with_prefix(cell: str, prefix: str) -> str:
    """Only its column says whose id a bare number is."""
    if prefix and (number := re.fullmatch(r"([0-9]+)(?:[.,]0+)?", cell)):
        cell = prefix + number[1]
    return hmdb_accession(cell) or cell


def _disease(name: str, ids: list[str], left_out: Counter[str]) -> dict[str, str | None]:
    if omim_id(name) or mesh_id(name):
        name, ids = "", [name, *ids]
    omim = next(filter(None, map(omim_id, ids)), None)
    mesh = next(filter(None, map(mesh_id, ids)), None)
    unusable = [text for text in ids if text and not omim_id(text) and not mesh_id(text)]
    if not (name or omim or mesh) and unusable and not unusable[0][0].isdigit():
        name = unusable.pop(0)  # another vocabulary's id still tells one disease from the next
    left_out["disease id that is neither OMIM's nor MeSH's (ignored)"] += len(unusable)
    key = disease_id(name) or mesh or (omim and f"OMIM:{omim}")
    return {"id": key, "name": name or None, "omim_id": omim, "mesh_id": mesh}
