"""The cells of an Excel workbook."""

from __future__ import annotations

import re
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from metabolink.errors import InputError
from metabolink.ingest.readers import stream

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_CELLS = 50_000_000  # in the rectangle that a sheet spans, which is held in memory

_OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"
_LAST_CELL = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})([0-9]{1,9})"')


def is_workbook(path: Path) -> bool:
    """Whether this is a workbook. One past the limits is refused here, before it is opened."""
    with stream.opened(path) as stored:
        magic = stored.peek(4)[:4]
        if magic != stream.ZIP_MAGIC:
            return magic == _OLD_EXCEL_MAGIC
        archive = zipfile.ZipFile(stored)
        if "xl/workbook.xml" not in archive.namelist():
            return False
        stream.check_whole_size(path, sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                _check_span(path, archive.open(name).read(4096))
        return True


def _check_span(path: Path, sheet_start: bytes) -> None:
    if last := _LAST_CELL.search(sheet_start):
        columns = sum((letter - 64) * 26**place for place, letter in enumerate(last[1][::-1]))
        if columns * int(last[2]) > MAX_CELLS:
            raise InputError(
                f"{path} has a sheet that reaches cell {(last[1] + last[2]).decode()}, over "
                f"{MAX_CELLS:,} cells in all. Copy the table to a new workbook."
            )


def sheets(path: Path) -> list[list[list[Any]]]:
    """Each sheet's rows, from its first row and column on."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as stored:
            book = CalamineWorkbook.from_filelike(stored)
        return [
            _rows(book.get_sheet_by_name(name, load_merged_cells=True)) for name in book.sheet_names
        ]
    except CalamineError as error:
        raise InputError(f"{path} is not a readable workbook ({error}). Save it again.") from None


def _rows(sheet: CalamineSheet) -> list[list[Any]]:
    rows = sheet.to_python(skip_empty_area=False)
    # A disease is often written once, in a cell merged down over all its metabolites.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows
