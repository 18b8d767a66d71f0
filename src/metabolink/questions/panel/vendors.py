"""The workbooks of Metabolon, Biocrates and Nightingale, and Metabolomics Workbench's mwTab."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Collection

import numpy as np

from metabolink.errors import InputError
from metabolink.formats.cells import SAMPLE_ROWS, Row, heading_key
from metabolink.formats.grid import Grid
from metabolink.formats.sheet import Sheet, sheet_of
from metabolink.questions.panel.entries import Entry, read_entries
from metabolink.questions.panel.layouts import from_metabolite_rows, from_sample_rows
from metabolink.questions.panel.measurements import Measurements, from_cells, parse_cells

# A sheet that marks a vendor's workbook, and then its sheets of values, the least processed first.
_SHEETS = {
    "OrigScale": ["OrigScale"],
    "Chemical Annotation": ["Batch-norm Data", "Peak Area Data"],
    "Biomarker annotations": ["Results"],
    "Data Export": ["Data Export"],
}
_GROUPED = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_NIGHTINGALE_HEADER_ROWS = {"unit", "success%", "group", "subgroup"}

OtherSheet = Callable[[str], Sheet]


def usual_sheet(names: Collection[str]) -> str | None:
    """The sheet of values, if these are the sheets of a vendor's workbook."""
    usual = (name for mark, sheets in _SHEETS.items() if mark in names for name in sheets)
    return next((name for name in usual if name in names), None)


def read_vendor(grid: Grid, sheets: Collection[str], other: OtherSheet) -> Measurements | None:
    """None unless the grid has a vendor's layout. `other` reads another of the `sheets`."""
    for position, row in enumerate(grid.rows[:SAMPLE_ROWS]):
        keys = [heading_key(cell) for cell in row.cells]
        above, below = grid.rows[:position], grid.rows[position + 1 :]
        if "biochemical" in keys and above and _label_column(above[-1], row) is not None:
            return _metabolon(grid.name, above, row, below)
        if keys[0] == "parentsamplename" and "Chemical Annotation" in sheets:
            return _metabolon_data_tables(sheet_of(grid.name, row, below), other)
        if {"platebarcode", "sampletype", "measurementtime"} <= set(keys):
            return _biocrates(sheet_of(grid.name, row, below))
        if (
            "sampleid" in keys
            and below
            and "success%" in _labels(below[:5], keys.index("sampleid"))
        ):
            return _nightingale(grid.name, above, row, below)
    return None


def is_mwtab(head: bytes) -> bool:
    """In its text form or as JSON."""
    return bool(re.match(rb"\W*METABOLOMICS WORKBENCH", head))


def read_mwtab(name: str, text: str) -> Measurements:
    from mwtab.mwtab import MWTabFile

    study = MWTabFile(name)
    try:
        study.read(io.StringIO(text, newline=None))
        block = study[study.data_section_key]
        rows, listed = block["Data"], study["SUBJECT_SAMPLE_FACTORS"]
        samples = [key for key in rows[0] if key != "Metabolite"]
    except Exception as error:  # the library raises whatever its parser runs into
        raise InputError(
            f"{name} is no complete mwTab file with a table of values ({error!r}). "
            "Download it again."
        ) from None
    entries = [Entry(n, row["Metabolite"]) for n, row in enumerate(rows, 1)]
    if described := block.get("Metabolites"):
        table = [Row(n, list(row.values())) for n, row in enumerate(described, 1)]
        known = read_entries(sheet_of(name, Row(0, list(described[0])), table))[0]
        # The table of values writes a name's commas as underscores.
        by_key = {heading_key(entry.name): entry for entry in known}
        entries = [by_key.get(heading_key(entry.name), entry) for entry in entries]
    cells = [[row.get(sample, "") for sample in samples] for row in rows]
    measured = from_cells(name, entries, samples, cells)
    facts = {s["Sample ID"]: s.get("Additional sample data", {}) | s["Factors"] for s in listed}
    for factor in dict.fromkeys(key for known_of in facts.values() for key in known_of):
        measured.attributes[factor] = [facts.get(s, {}).get(factor, "") for s in samples]
    if material := study.get("COLLECTION", {}).get("SAMPLE_TYPE"):
        measured.attributes.setdefault("Biospecimen", [material] * len(samples))
    is_scaled = re.search(r"log|ln\b|z.?score|scaled", block.get("Units", ""), re.IGNORECASE)
    return measured if is_scaled else _as_raw(measured)


def _label_column(upper: Row, header: Row) -> int | None:
    """Metabolon describes its samples above the header, with labels over the last id column."""
    first = next(n for n, cell in enumerate(upper.cells) if cell)
    is_wide = first > 0 and first + 1 < len(header.cells) and any(upper.cells[first + 1 :])
    return first if is_wide and "hmdb" in heading_key(header.cells[first]) else None


def _metabolon(name: str, above: list[Row], header: Row, below: list[Row]) -> Measurements:
    labels = _label_column(above[-1], header) or 0
    width = len(header.cells)
    facts = {
        cells[labels]: (cells + [""] * width)[labels + 1 : width]
        for _, cells in above
        if len(cells) > labels and cells[labels]
    }
    samples = next(
        (cells for label, cells in facts.items() if heading_key(label) == "samplename"),
        next(iter(facts.values())),
    )
    for _, cells in below:  # it writes peak areas as text, with commas between the thousands
        cells[labels + 1 :] = [_GROUPED.sub("", c) if "," in c else c for c in cells[labels + 1 :]]
    renamed = Row(header.line, [*header.cells[:labels], "HMDB", *samples])
    measured = from_metabolite_rows(sheet_of(name, renamed, below), range(labels + 1, width))
    measured.attributes |= facts | {"Group": header.cells[labels + 1 :]}
    measured.undetected = np.isnan(measured.values)  # it leaves a cell empty for that
    return _as_raw(measured)


def _metabolon_data_tables(values: Sheet, other: OtherSheet) -> Measurements:
    """The newer workbook, which keeps its metabolites and its samples on sheets of their own."""
    chemicals, described = other("Chemical Annotation"), other("Sample Meta Data")
    entries = read_entries(chemicals)[0]
    by_number = dict(zip(chemicals.cells(chemicals.column("CHEM_ID")), entries, strict=True))
    measured = from_sample_rows(values)
    measured.entries = [by_number.get(entry.name, entry) for entry in measured.entries]
    rows = {row.cells[described.column("PARENT_SAMPLE_NAME")]: row for row in described.rows}
    for n, heading in enumerate(described.header):
        measured.attributes[heading] = [
            rows[sample].cells[n] if sample in rows else "" for sample in measured.samples
        ]
    measured.undetected = np.isnan(measured.values)
    return _as_raw(measured)


def _biocrates(sheet: Sheet) -> Measurements:
    labels, kind = sheet.column("Measurement Time"), sheet.column("Sample Type")
    naming = sheet.find("Sample Identification", "Sample Bar Code") or 0
    classes = next((row.cells for row in sheet.rows if row.cells[labels] == "Class"), sheet.header)
    columns = [
        n
        for n in range(labels + 1, len(sheet.header))
        if sheet.header[n] and classes[n] != "Metabolism Indicators"  # its own sums and ratios
    ]
    rows = [row.cells for row in sheet.rows if row.cells[kind] == "Sample"]
    measured = from_cells(
        sheet.name,
        [Entry(sheet.header_line or 1, sheet.header[n]) for n in columns],
        [cells[naming] for cells in rows],
        [[cells[n] for cells in rows] for n in columns],
    )
    measured.attributes |= {sheet.header[n]: [cells[n] for cells in rows] for n in range(labels)}
    # A value below its plate's limit of detection is printed, and marked by a colour alone.
    plates = measured.attributes[sheet.header[sheet.column("Plate Bar Code")]]
    for _, cells in sheet.rows:
        if plate := re.match(r"LOD\b\D*(\d+)", cells[labels]):
            by_name = dict(zip(sheet.header, cells, strict=True))
            written = np.array([by_name[entry.name] for entry in measured.entries], dtype=object)
            limits = parse_cells(sheet.name, written)[0]
            on_plate = np.array([plate[1] in codes for codes in plates])
            measured.undetected |= (measured.values < limits[:, None]) & on_plate
    measured.values[measured.undetected] = np.nan
    return _as_raw(measured)


def _nightingale(name: str, above: list[Row], header: Row, below: list[Row]) -> Measurements:
    first = [heading_key(cell) for cell in header.cells].index("sampleid")
    rows = [
        Row(row.line, row.cells[first:])
        for row, label in zip(below, _labels(below, first), strict=True)
        if label and label not in _NIGHTINGALE_HEADER_ROWS
    ]
    measured = from_sample_rows(sheet_of(name, Row(header.line, header.cells[first:]), rows))
    for cell in (cell for row in above for cell in row.cells):
        if material := re.fullmatch(r"N=\d+; (.+)", cell):
            measured.attributes["Biospecimen"] = [material[1]] * len(rows)
    return _as_raw(measured)


def _labels(rows: list[Row], column: int) -> list[str]:
    return [heading_key(cells[column]) if column < len(cells) else "" for _, cells in rows]


def _as_raw(measured: Measurements) -> Measurements:
    """Vendors deliver concentrations or peak areas. Negative values show a later transform."""
    measured.kind = None if (measured.values < 0).any() else "raw"
    return measured
