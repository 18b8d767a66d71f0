"""Writes a table or a matrix in the format that the file's extension names."""

from __future__ import annotations

import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from numpy.typing import ArrayLike

from metabolink.errors import InputError
from metabolink.files import OutputFile
from metabolink.formats.spreadsheet_text import as_text
from metabolink.wording import option

About = dict[str, Any]  # where the content came from

TABLE_FORMATS = (".csv", ".tsv", ".xlsx", ".parquet", ".npz")
SHEET_ROWS, SHEET_COLUMNS = 1_048_575, 16_384


def output_file(path: Path, formats: tuple[str, ...], replace: bool) -> OutputFile:
    """Checks the format, and that neither the file nor the one beside it is the user's."""
    if path.suffix.lower() not in formats:
        raise InputError(f"{path}: the name has to end in {' or '.join(formats)}.")
    file = OutputFile(path, replace)
    if path.suffix.lower() in (".csv", ".tsv"):
        _about_file(file)
    return file


def _about_file(file: OutputFile) -> OutputFile:
    """Comment lines would trip most readers of CSV, so the origin goes beside it."""
    return OutputFile(Path(f"{file.path}.about.json"), file.replace)


def write_table(file: OutputFile, table: pa.Table, about: About) -> None:
    extension = file.path.suffix.lower()
    with file.writing() as draft:
        if extension == ".parquet":
            described = table.replace_schema_metadata({"metabolink": json.dumps(about)})
            pyarrow.parquet.write_table(described, draft, compression="zstd")
        elif extension == ".xlsx":
            draft.write_bytes(_workbook(table, about))
        else:
            _write_text(draft, table, "," if extension == ".csv" else "\t")
            with _about_file(file).writing() as beside:
                beside.write_text(json.dumps(about, indent=1) + "\n")


def write_arrays(
    file: OutputFile, matrix: ArrayLike, labels: dict[str, Sequence[str]], about: About
) -> None:
    arrays = {name: np.array(texts, str) for name, texts in labels.items()}
    with file.writing() as draft, draft.open("wb") as npz:
        np.savez(npz, matrix=matrix, about=json.dumps(about), allow_pickle=False, **arrays)


def _write_text(path: Path, table: pa.Table, delimiter: str) -> None:
    header = [as_text(name) for name in table.column_names]
    columns, texts = [], list(header)
    for column in table.columns:
        if pa.types.is_string(column.type) or pa.types.is_dictionary(column.type):
            encoded = column.combine_chunks().dictionary_encode()
            distinct = [as_text(text) for text in encoded.dictionary.to_pylist()]
            column = pa.DictionaryArray.from_arrays(
                encoded.indices, pa.array(distinct, pa.string())
            )
            texts += distinct
        columns.append(column)
    quoting = "needed" if set("".join(texts)) & {delimiter, '"', "\n", "\r"} else "none"
    options = pyarrow.csv.WriteOptions(
        delimiter=delimiter, quoting_style=quoting, quoting_header=quoting, batch_size=65_536
    )
    pyarrow.csv.write_csv(pa.table(columns, header), path, options)


def _workbook(table: pa.Table, about: About) -> bytes:
    import xlsxwriter

    if len(table) > SHEET_ROWS or table.num_columns > SHEET_COLUMNS:
        raise InputError(
            f"{len(table):,} rows by {table.num_columns:,} columns do not fit a worksheet. "
            f"Use {option('top')}, or a .csv or .parquet file."
        )
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, options) as workbook:
        data, origin = workbook.add_worksheet("data"), workbook.add_worksheet("about")
        for sheet in (data, origin):
            # Even without strings_to_formulas, `write` takes "{=...}" for an array formula.
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.set_column(0, 3, 24)
        data.freeze_panes(1, 0)
        data.write_row(0, 0, table.column_names, workbook.add_format({"bold": True}))
        for number, row in enumerate(zip(*(c.to_pylist() for c in table.columns), strict=True), 1):
            data.write_row(number, 0, row)
        for number, (key, value) in enumerate(about.items()):
            origin.write_row(
                number, 0, [key, json.dumps(value) if isinstance(value, dict) else value]
            )
    return content.getvalue()
