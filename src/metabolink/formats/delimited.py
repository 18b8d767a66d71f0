"""The publishers' large CSV and TSV files, as a stream of Arrow tables of text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from metabolink.errors import InputError
from metabolink.formats.stream import ahead, line_at, pieces
from metabolink.notes import note

_QUOTED_CELL = re.compile(r'\t"[^\t\n]*"[\t\n]')
_CELL_THAT_OPENS_WITH_A_QUOTATION = re.compile(r'\t"[^\t\n]*[^"\t\n][\t\n]')


@dataclass(frozen=True)
class Layout:
    columns: Sequence[str]
    delimiter: str
    is_quoted: bool
    comment: str  # what a line that is no row starts with
    header_lines: int
    fewest_cells: int  # an editor may have trimmed the empty cells past these


def uses_quotes(head: str, delimiter: str) -> bool:
    """The publishers never quote in a TSV, but a spreadsheet that saves one again does."""
    if delimiter != "\t":
        return True
    return bool(_QUOTED_CELL.search(head)) and not _CELL_THAT_OPENS_WITH_A_QUOTATION.search(head)


def batches(path: Path, layout: Layout, wanted: Sequence[str]) -> Iterator[pa.Table]:
    """The wanted columns, piece by piece. An empty cell is null."""
    return ahead(_batches(path, layout, wanted))


def _batches(path: Path, layout: Layout, wanted: Sequence[str]) -> Generator[pa.Table]:
    offset, header_lines = 0, layout.header_lines
    for piece in pieces(path):
        start = 0
        while header_lines and start < len(piece):
            start = piece.find(b"\n", start) + 1 or len(piece)
            header_lines -= 1
        rows = piece[start:]
        if rows and not rows.isspace():
            try:
                batch = _parse(rows, layout, wanted)
            except pa.ArrowInvalid:
                batch = _parse(_mend(rows, layout, path, offset + start), layout, wanted)
            if not rows.endswith(b"\n"):
                note(f"{path} ends without a line break. If it was cut off, fetch it again.")
            yield batch
        offset += len(piece)


def read_columns(path: Path, layout: Layout, wanted: Sequence[str]) -> pa.Table:
    """The wanted columns of a whole file, trimmed."""
    empty = pa.schema(dict.fromkeys(wanted, pa.string())).empty_table()
    return trimmed(pa.concat_tables([empty, *batches(path, layout, wanted)]))


def trimmed(rows: pa.Table) -> pa.Table:
    """Without stray spaces, and without the rows that held nothing else."""
    columns = {name: trimmed_text(rows[name]) for name in rows.column_names}
    rows = pa.table(columns)
    if all(column.null_count for column in rows.columns):
        return rows.filter(pc.is_valid(pc.coalesce(*rows.columns)))
    return rows


def trimmed_text(column: pa.Array) -> pa.Array:
    column = pc.utf8_trim_whitespace(column)
    return pc.if_else(pc.equal(column, ""), None, column)


def _parse(rows: bytes, layout: Layout, wanted: Sequence[str]) -> pa.Table:
    return pyarrow.csv.read_csv(
        pa.BufferReader(rows),
        pyarrow.csv.ReadOptions(
            column_names=layout.columns, use_threads=False, block_size=len(rows) + 1
        ),
        pyarrow.csv.ParseOptions(delimiter=layout.delimiter, quote_char=layout.is_quoted and '"'),
        pyarrow.csv.ConvertOptions(
            include_columns=wanted,
            column_types=dict.fromkeys(wanted, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )


def _mend(rows: bytes, layout: Layout, path: Path, offset: int) -> bytes:
    """The slow way, for rows that Arrow refused: even them out, or name the line at fault."""
    width, mended = len(layout.columns), ["\n"]
    for number, line in enumerate(io.StringIO(rows.decode(), newline=None)):
        if not line.strip() or line.lstrip('"').startswith(layout.comment):
            continue
        cells = line.rstrip("\n").split(layout.delimiter)
        if layout.is_quoted:
            [cells] = csv.reader([line], delimiter=layout.delimiter)
        fewest = layout.fewest_cells if layout.delimiter == "\t" and line[-1] == "\n" else width
        if len(cells) < fewest or any(cells[width:]) or "\n" in cells[-1]:
            raise InputError(
                f"{path}, line {line_at(path, offset) + number}: expected {width} cells, found "
                f"{len(cells)}. The file is cut off or corrupt; download or copy it again."
            )
        line = line.rstrip("\n").removesuffix(layout.delimiter * (len(cells) - width))
        mended.append(line + layout.delimiter * (width - len(cells)) + "\n")
    return "".join(mended).encode()
