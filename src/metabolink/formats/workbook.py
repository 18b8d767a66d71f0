"""The cells of an Excel workbook."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

from metabolink.errors import InputError
from metabolink.formats import stream

# The rectangle that a sheet spans is held in memory, however few of its cells are filled.
MAX_CELLS = 50_000_000
MAX_EMPTY_CELLS = 2_000_000
MAX_EMPTY_PER_FILLED = 10  # applies past MAX_EMPTY_CELLS

_OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(
    rb"""[<:]c\s[^>]*?\br=["']([A-Z]{1,3})([0-9]{1,9})["'][^>]*(?<!/)>(?!</)"""
)
_HIDDEN_ROW = re.compile(rb"""[<:]row\s[^>]*?\bhidden=["'](?:1|true)["'][^>]*(?<!/)>""")


def is_workbook(path: stream.File) -> bool:
    """Whether this is a workbook. One past the size limit is refused here, before it is opened."""
    with stream.opened(path) as stored:
        magic = stored.peek(4)[:4]
        if magic != stream.ZIP_MAGIC:
            return magic == _OLD_EXCEL_MAGIC
        archive = zipfile.ZipFile(stored)
        if "xl/workbook.xml" not in archive.namelist():
            return False
        stream.check_whole_size(path, sum(member.file_size for member in archive.infolist()))
        return True


class Workbook:
    def __init__(self, path: stream.File) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        self._path = path
        with self._readable(), path.open("rb") as stored:
            self._is_zip = stored.peek(4).startswith(stream.ZIP_MAGIC)
            self._book = CalamineWorkbook.from_filelike(stored)
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        self.hidden_rows: dict[str, int] = {}  # of the sheets that have been read

    def rows(self, name: str) -> list[list[Any]]:
        """A sheet's rows, from its first row and column on."""
        with self._readable():
            if self._is_zip:
                self._survey(name)
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
        rows = sheet.to_python(skip_empty_area=False)
        # A value is often written once, in a cell merged down over all its rows.
        for (top, column), (bottom, _) in sheet.merged_cell_ranges:
            for row in rows[top + 1 : bottom + 1]:
                row[column : column + 1] = rows[top][column : column + 1]
        return rows

    @contextmanager
    def _readable(self) -> Iterator[None]:
        from python_calamine import CalamineError

        try:
            yield
        except (CalamineError, ElementTree.ParseError, KeyError) as error:
            raise InputError(
                f"{self._path} is not a readable workbook ({error}). Save it again."
            ) from None

    def _survey(self, name: str) -> None:
        """Measure a sheet by its cells, since the size that it declares may be wrong."""
        with stream.opened(self._path) as stored:
            archive = zipfile.ZipFile(stored)
            content = archive.read(_member_of(archive, name))
        self.hidden_rows[name] = len(_HIDDEN_ROW.findall(content))
        columns, height, filled = {b"A"}, 0, 0
        for cell in _FILLED_CELL.finditer(content):
            columns.add(cell[1])
            height, filled = max(height, int(cell[2])), filled + 1
        last = max(columns, key=_column_number)
        span = _column_number(last) * height
        if span > min(MAX_CELLS, filled + max(MAX_EMPTY_CELLS, MAX_EMPTY_PER_FILLED * filled)):
            raise InputError(
                f"{self._path}: the sheet {name!r} reaches cell {last.decode()}{height}, so it "
                f"spans {span:,} cells, of which {filled:,} are filled. That is over the limit. "
                "Copy the table to a new workbook."
            )


def _column_number(letters: bytes) -> int:
    return sum(int((letter - 64) * 26**place) for place, letter in enumerate(letters[::-1]))


def _member_of(archive: zipfile.ZipFile, name: str) -> str:
    """The file in the archive that holds this sheet."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    sheet = {sheet.get("name"): sheet for sheet in book.iterfind(".//{*}sheet")}[name]
    attributes = {key.rpartition("}")[2]: value for key, value in sheet.items()}
    target = {one.get("Id"): one.attrib["Target"] for one in relations}[attributes["id"]]
    return target[1:] if target.startswith("/") else f"xl/{target}"
