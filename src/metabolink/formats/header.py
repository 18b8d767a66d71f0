"""Which row of a grid is its header, and whether the rows below line up with it."""

from __future__ import annotations

import re
from collections import Counter
from itertools import islice, zip_longest

from metabolink.errors import InputError
from metabolink.formats.cells import SAMPLE_ROWS, Row, count_filled, count_known
from metabolink.formats.grid import Grid
from metabolink.formats.numbers import is_number

LIST_TITLE_ROWS = 5  # searched for a list's heading
COMPARED_ROWS = 1000

_LETTERS_AND_DIGITS = re.compile(r"([A-Za-z]+:?)\d{4,}")
_WHOLE = re.compile(r"[<-]?\d{1,3}")
_DECIMALS = re.compile(r"\d+(e[+-]?\d+)?", re.IGNORECASE)


def header_position(grid: Grid, keys: set[str]) -> int | None:
    """The header's place among the rows, or None if there is none."""
    if grid.has_header:
        return 0
    sample = grid.rows[:SAMPLE_ROWS]
    widths = [count_filled(row.cells) for row in sample]
    known = [count_known(row.cells, keys) for row in sample]
    if max(widths) == 1:
        return next((p for p, count in enumerate(known[:LIST_TITLE_ROWS]) if count), None)
    # A title is narrower than the table, though a header may leave its first cell empty.
    usual = Counter(width for width in widths if width > 1).most_common(1)[0][0]
    wide = [p for p, width in enumerate(widths) if width >= max(2, usual - 1) or known[p] > 1]
    best = max(wide, key=known.__getitem__)
    is_among_data = best > wide[0] and _is_data(sample[best].cells, sample[wide[0] : best])
    if known[best] > 1 or (known[best] and not is_among_data):
        return best
    if has_row_names(sample[wide[0]].cells, sample[wide[0] + 1 :], keys):
        return wide[0]
    first = next((p for p in wide if widths[p] >= usual or not sample[p].cells[0]), wide[0])
    is_data = _is_data(sample[first].cells, sample[first + 1 :])
    return None if is_data or grid.has_header is False else first


def _is_data(cells: list[str], others: list[Row]) -> bool:
    """Whether a row holds a number, an id or a value like those of its column."""
    if not cells[0] and any(row.cells[0] for row in others):
        return False  # the corner above row names
    return any(
        _kind(cell) == _kind(row.cells[column])
        for column, cell in enumerate(cells)
        for row in others
        if cell and column < len(row.cells) and row.cells != cells
    )


def _kind(cell: str) -> str:
    if is_number(cell.lstrip("<>")):
        return "0"
    return found[1] + "0" if (found := _LETTERS_AND_DIGITS.fullmatch(cell)) else cell


def has_row_names(header: list[str], body: list[Row], keys: set[str]) -> bool:
    """R gives them no heading. They are row numbers, or the names that no heading announces."""
    if not body or not all(len(cells) == len(header) + 1 and cells[-1] for _, cells in body):
        return False
    names = {cells[0] for _, cells in body}
    if len(names) < len(body) or any(map(is_number, header)):
        return False
    has_numbers = any(map(is_number, body[0].cells[1:]))  # or else a title is above a header
    return all(map(str.isdecimal, names)) or (has_numbers and not count_known(header, keys))


def check_alignment(grid: Grid, width: int, body: list[Row]) -> None:
    """Refuse rows in which a name or a number has been split over two columns."""
    for line, cells in body:
        if any(cells[width:]):
            raise InputError(
                f"{grid.name}, line {line}: there are more cells than the {width} of the header. "
                "Put a name or number that holds the separator in double quotes."
            )
    if grid.delimiter != ",":
        return
    # Where rows leave their last cells off, a split cell fills a column without overflowing.
    rows = [row for row in body if count_filled(row.cells) > 1]
    shortest = min((len(row.cells) for row in rows), default=width)
    if row := _split_name(grid, rows, shortest):
        raise InputError(
            f"{grid.name}, line {row.line}: a comma in {','.join(row.cells)[:100]!r} may be part "
            "of a name. If so, put the name in double quotes. If not, write every comma of the "
            "line alike, and give each row a cell for each heading."
        )
    for column in range(width - 1):
        if row := _split_number(rows, column, shortest):
            raise InputError(
                f"{grid.name}, line {row.line}: {','.join(row.cells[column : column + 2])} may be "
                "one number, but commas also separate the cells. Write numbers with a decimal "
                "point and no comma, or save the table with semicolons or tabs."
            )


def _split_name(grid: Grid, rows: list[Row], shortest: int) -> Row | None:
    """A row with a doubtful comma, unless the other rows show that its cells are in place."""
    if not grid.doubts:
        return None
    sure = list(islice((cells for line, cells in rows if line not in grid.doubts), COMPARED_ROWS))
    columns = zip_longest(*sure, fillvalue="")
    kinds = [{is_number(cell) for cell in column if cell} for column in columns]
    endings = {_kind(cells[-1]) for cells in sure}
    for row in (row for row in rows if row.line in grid.doubts):
        if len(row.cells) > shortest or not sure:
            return row
        if "" in endings or not row.cells[-1]:
            continue  # empty cells are written out, so a split one would have overflowed
        cells = zip(row.cells, kinds, strict=False)
        fits = all(is_number(cell) in usual for cell, usual in cells if cell and usual)
        column, is_spaced = grid.doubts[row.line]
        # Text fits any column of text, so it takes a number or a usual value to show its place.
        is_anchored = any(map(is_number, row.cells[column:])) or _kind(row.cells[-1]) in endings
        if not fits or (is_spaced and not is_anchored):
            return row
    return None


def _split_number(rows: list[Row], column: int, shortest: int) -> Row | None:
    """A row that shows this column and the next to be the two halves of numbers."""
    pairs = []
    for row in rows:
        if column + 1 < len(row.cells) and row.cells[column + 1]:
            whole, decimals = row.cells[column : column + 2]
            if _WHOLE.fullmatch(whole) and _DECIMALS.fullmatch(decimals):
                pairs.append((row, whole.lstrip("<-"), decimals))
            elif whole and (is_number(decimals) or not is_number(whole) or "." in whole):
                return None
    is_padded = len({len(decimals) for *_, decimals in pairs}) == 1  # as codes such as 007 are
    is_below_one = all(whole == "0" for _, whole, _ in pairs)
    for row, _, decimals in pairs:
        if int(decimals.lower().partition("e")[0]) and (
            is_below_one
            or (decimals.startswith("0") and not is_padded)
            or (len(row.cells) > shortest and len(decimals) <= 3)
        ):
            return row
    return None
