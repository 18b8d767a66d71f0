"""Tables and lists as people save them: a header, and rows that line up with it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from metabolink.errors import InputError
from metabolink.formats.cells import Row, count_filled, count_known, heading_key, heading_keys
from metabolink.formats.grid import Grid, TableSource, read_grid
from metabolink.formats.header import check_alignment, has_row_names, header_position
from metabolink.formats.numbers import AmbiguousNumberError, decimal_marks, parse_number
from metabolink.wording import on_lines, option, quoted

__all__ = ["Row", "Sheet", "as_written", "read_sheet", "sheet_from_grid", "sheet_of"]

_PLACEHOLDERS = frozenset(
    {"na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "-", "\N{EN DASH}", "\N{EM DASH}"}
    | {"\N{MINUS SIGN}"}
)


class _Missing(str):
    """An empty cell that remembers its placeholder, since `-` can also be a sign."""

    written: str


def as_written(cell: str) -> str:
    return cell.written if isinstance(cell, _Missing) else cell


@dataclass(frozen=True)
class Sheet:
    """Every row has as many cells as the header, "" where empty or NA. No header is all ""."""

    name: str
    header: list[str]
    header_line: int | None
    rows: list[Row]
    notes: list[str]  # what was passed over

    def find(self, *headings: str) -> int | None:
        """The column under the first of these headings that the sheet has, in any spelling."""
        for heading in filter(None, headings):
            alike = [n for n, key in enumerate(self._keys) if key and key == heading_key(heading)]
            exact = [n for n, cell in enumerate(self.header) if cell == heading]
            if columns := alike or exact:
                return self._only(columns)
        return None

    def named(self, heading: str) -> int | None:
        """As `find`, for a heading that the user typed: its exact spelling comes first."""
        exact = [n for n, cell in enumerate(self.header) if cell and cell == heading]
        return self._only(exact) if exact else self.find(heading)

    def column(self, heading: str) -> int:
        position = self.named(heading)
        if position is None:
            raise InputError(f"{self.name} has no column {heading!r}. {self.describe_columns()}")
        return position

    def without_twin(self, column: int, parameter: str) -> int:
        """Refuse `x` beside `x.1` or `x 2`, as pandas, R and people rename a second table's."""
        for other in self.unused([column]) if self._keys[column] else []:
            is_twin = re.fullmatch(re.escape(self._keys[column]) + r"\d+", self._keys[other])
            if is_twin and self.cells(other) != self.cells(column):
                raise InputError(
                    f"{self.name} has both {self.header[column]!r} and {self.header[other]!r}. "
                    f"Put one below the other, or choose one with {option(parameter)}."
                )
        return column

    def is_under(self, column: int, headings: Iterable[str]) -> bool:
        return self._keys[column] in heading_keys(headings)

    def cells(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows]

    def marks(self, column: int) -> frozenset[str]:
        """The decimal marks of a column, or of the whole table where the column shows none."""
        return decimal_marks(self.cells(column)) or self._marks

    def numbers(self, column: int) -> list[float | None]:
        """A column's values, None where a cell is empty or text."""
        marks = self.marks(column)
        return [self.number(cells[column], line, marks) for line, cells in self.rows]

    def number(self, text: str, line: int, marks: frozenset[str]) -> float | None:
        try:
            return parse_number(text, marks)
        except AmbiguousNumberError as error:
            raise InputError(
                f"{self.name}, line {line}: {error}. Save the column with decimal points and "
                "without thousands separators, or as numbers in a workbook."
            ) from None

    def unused(self, used: Collection[int]) -> list[int]:
        """The other columns that hold anything."""
        others = (column for column in range(len(self.header)) if column not in used)
        return [column for column in others if any(row.cells[column] for row in self.rows)]

    def unused_note(self, used: Collection[int]) -> list[str]:
        names = [self.header[n] or f"column {n + 1}" for n in self.unused(used)]
        return [f"Columns not used: {quoted(names)}."] if names else []

    def describe_columns(self) -> str:
        if self.header_line is None:
            return "It has no header row."
        return f"The header on line {self.header_line} has {quoted(filter(None, self.header))}."

    @cached_property
    def _keys(self) -> list[str]:
        return [heading_key(cell) for cell in self.header]

    @cached_property
    def _marks(self) -> frozenset[str]:
        return decimal_marks(cell for row in self.rows for cell in row.cells)

    def _only(self, columns: list[int]) -> int:
        first, *others = columns
        for other in others:
            if self.cells(other) != self.cells(first):
                raise InputError(
                    f"{self.name}: columns {first + 1} and {other + 1} are both headed "
                    f"{self.header[first]!r}. Rename one or, if they belong to two tables, put "
                    "one table below the other."
                )
        return first


def read_sheet(
    source: TableSource,
    headings: Collection[str] = (),
    sheet: str | None = None,
    value_headings: Collection[str] = (),
) -> Sheet:
    """Read a table or a list, without its title and blank rows.

    `headings` are those of the columns of names that the caller might look for, and
    `value_headings` those of any others. They tell the header from a title or a first entry.
    """
    grid = read_grid(source, [*headings, *value_headings], sheet)
    return sheet_from_grid(grid, headings, value_headings)


def sheet_from_grid(
    grid: Grid, headings: Collection[str] = (), value_headings: Collection[str] = ()
) -> Sheet:
    """Find a grid's header. The sheet takes over the grid's rows, and changes them."""
    position = header_position(grid, heading_keys([*headings, *value_headings]))
    if position is None:
        return _without_header(grid)
    keys, notes = heading_keys(headings), list(grid.notes)
    (header_line, header), body = grid.rows[position], grid.rows[position + 1 :]
    repeats = _repeated_headers(grid, position, keys)
    if position:
        above = [row.line for row in grid.rows[:position]]
        notes.append(f"Above the header, not read: {on_lines(above)}.")
    if repeats:
        body = [row for row in body if row.line not in repeats]
        notes.append(f"The header again, not read: {on_lines(list(repeats))}.")
    if has_row_names(header, body, keys):
        header = ["", *header]
    check_alignment(grid, len(header), body)
    return sheet_of(grid.name, Row(header_line, header), body, notes)


def sheet_of(name: str, header: Row, rows: list[Row], notes: Iterable[str] = ()) -> Sheet:
    """These rows under this header. They are changed in place, and cut to the header's width."""
    return Sheet(name, header.cells, header.line, _evened(rows, len(header.cells)), list(notes))


def _without_header(grid: Grid) -> Sheet:
    if all(count_filled(row.cells) == 1 for row in grid.rows):
        rows = [Row(line, [next(filter(None, cells))]) for line, cells in grid.rows]
        return Sheet(grid.name, [""], None, rows, grid.notes)
    width = max(len(row.cells) for row in grid.rows)
    check_alignment(grid, width, grid.rows)
    return Sheet(grid.name, [""] * width, None, _evened(grid.rows, width), grid.notes)


def _repeated_headers(grid: Grid, position: int, keys: set[str]) -> set[int]:
    """The lines where tables were pasted together. One with other columns is refused."""
    header = grid.rows[position]
    header_keys = [heading_key(cell) for cell in header.cells]
    telling = next((n for n, key in enumerate(header_keys) if key in keys), 0)
    known = keys | heading_keys(header.cells)
    lines = set()
    # The row just above the header may be its upper half.
    for line, cells in grid.rows[: max(position - 1, 0)] + grid.rows[position + 1 :]:
        if telling >= len(cells) or heading_key(cells[telling]) not in known:
            continue
        own = [heading_key(cell) for cell in cells]
        if " ".join(own).rstrip() == " ".join(header_keys).rstrip():
            lines.add(line)
        elif count_known(set(cells), known) > 1:
            raise InputError(
                f"{grid.name}: lines {min(line, header.line)} and {max(line, header.line)} head "
                "two tables with different columns. Give them one header, or a file each."
            )
    return lines


def _evened(rows: list[Row], width: int) -> list[Row]:
    """Fit the rows to this width, in place, with placeholders such as NA emptied."""
    missing: dict[str, _Missing] = {}
    for _, cells in rows:
        if len(cells) != width:
            cells[:] = (cells + [""] * width)[:width]
        for column, cell in enumerate(cells):
            if cell.lower() in _PLACEHOLDERS:
                if cell not in missing:
                    missing[cell] = _Missing()
                    missing[cell].written = cell
                cells[column] = missing[cell]
    return rows
