"""Conditions on a table's columns. They are parsed, and never run as code."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

from metabolink.errors import InputError
from metabolink.formats.numbers import MINUS_SIGNS, AmbiguousNumberError, parse_number
from metabolink.formats.sheet import Row, Sheet, as_written
from metabolink.wording import on_lines, option

Function = Callable[[float], float]
Test = Callable[[Row], bool]

_COMPARE: dict[str, Callable[[float, float], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_FUNCTIONS: dict[str, Function] = {
    r"-(.+)": operator.neg,
    r"abs\s*\((.+)\)": abs,
    r"\|(.+)\|": abs,
    r"log10\s*\((.+)\)": lambda number: math.log10(number) if number else -math.inf,
    r"log2\s*\((.+)\)": lambda number: math.log2(number) if number else -math.inf,
}
_QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`"""
_CONDITION = re.compile(
    rf"""\s*(?P<column>{_QUOTED}|[^<>=!]+?)\s*(?P<sign>{"|".join(_COMPARE)})\s*
    (?P<value>{_QUOTED}|[^<>=!&|]+?)\s*(?:(?P<joint>&&?|\|\|?|\band\b|\bor\b)|$)""",
    re.VERBOSE | re.IGNORECASE,
)
_WHERE = option("where")
_EXAMPLE = "Write it as in 'FDR<0.05' or 'FDR<0.05 and abs(logFC)>1'."


@dataclass(frozen=True)
class Selection:
    rows: list[Row]
    columns: set[int]  # those that the conditions read
    notes: list[str]


def select(sheet: Sheet, where: str | None) -> Selection:
    """The rows that meet the conditions. `and` binds more tightly than `or`."""
    if where is None:
        return Selection(sheet.rows, set(), [])
    groups = _parse(where)
    columns = {_term(sheet, found["column"])[0] for group in groups for found in group}
    alternatives = [[_test(sheet, found) for found in group] for group in groups]
    rows, blank = [], []
    for row in sheet.rows:
        # Lists, so that every cell is checked whatever the others hold.
        if any([all([test(row) for test in tests]) for tests in alternatives]):  # noqa: C419
            rows.append(row)
        elif not all(row.cells[column] for column in columns):
            blank.append(row.line)
    if sheet.rows and not rows:
        raise InputError(f"No row of {sheet.name} meets {where!r}. Loosen the condition.")
    notes = [f"Not selected, with no value to compare: {on_lines(blank)}."] if blank else []
    return Selection(rows, columns, notes)


def columns_named(where: str | None) -> list[str]:
    """Every heading that the conditions could mean."""
    groups = [] if where is None else _parse(where)
    return [name for group in groups for found in group for name, _ in _readings(found["column"])]


def _parse(where: str) -> list[list[re.Match[str]]]:
    text = where.replace("≤", "<=").replace("≥", ">=").replace("≠", "!=")
    groups: list[list[re.Match[str]]] = [[]]
    position = 0
    while found := _CONDITION.match(text, position):
        column = found["column"].strip()
        if column.startswith("(") and column.count("(") > column.count(")"):
            raise InputError(f"{_WHERE} takes no brackets around conditions. {_EXAMPLE}")
        groups[-1].append(found)
        if not found["joint"]:
            return groups
        if found["joint"].lower() in ("or", "|", "||"):
            groups.append([])
        position = found.end()
    raise InputError(f"{_WHERE} cannot read {where!r}. {_EXAMPLE}")


def _readings(written: str) -> list[tuple[str, list[Function]]]:
    """`-log10(p)` is a heading, or minus the column `log10(p)`, or is worked out from `p`."""
    written = written.strip()
    readings: list[tuple[str, list[Function]]] = [(_unquoted(written), [])]
    for pattern, function in _FUNCTIONS.items():
        if inner := re.fullmatch(pattern, written.translate(MINUS_SIGNS), re.IGNORECASE):
            readings += [(name, [*before, function]) for name, before in _readings(inner[1])]
    return readings


def _term(sheet: Sheet, written: str) -> tuple[int, list[Function]]:
    """A column, and the functions to apply to it in turn."""
    readings = _readings(written)
    heading, functions = next((r for r in readings if sheet.named(r[0]) is not None), readings[-1])
    return sheet.column(heading), functions


def _test(sheet: Sheet, found: re.Match[str]) -> Test:
    column, functions = _term(sheet, found["column"])
    value, compare, marks = _unquoted(found["value"]), _COMPARE[found["sign"]], sheet.marks(column)
    try:
        # The person who types the condition need not write numbers as the table does.
        limit = parse_number(value, marks | {".", ","} if "," in marks else frozenset())
    except AmbiguousNumberError as error:
        raise InputError(f"In {_WHERE}, {error}. Write it with no thousands separator.") from None
    is_equality = compare in (operator.eq, operator.ne) and not functions
    if limit is None:
        if not is_equality:
            raise InputError(
                f"{_WHERE} compares {found['column']} with {value!r}, which is no number. "
                + _EXAMPLE
            )
        return _text_test(sheet, column, value, compare is operator.eq)

    def test(row: Row) -> bool:
        if not (cell := row.cells[column]):
            return False
        text = cell.lstrip("<>=≤≥ ") if cell[0] in "<>≤≥" else cell
        number = sheet.number(text, row.line, marks)
        if number is None and is_equality:
            return compare is operator.ne
        ends = [] if number is None else _applied(functions, _range(cell, number))
        if ends and min(ends) < limit < max(ends):
            ends.append(limit)
        if len(outcomes := {compare(end, limit) for end in ends}) == 1:
            return outcomes.pop()
        raise InputError(
            f"{sheet.name}, line {row.line}: {sheet.header[column]} is {cell!r}, which cannot be "
            f"compared with {value}. Put a number there, or leave the cell empty."
        )

    return test


def _text_test(sheet: Sheet, column: int, value: str, is_wanted: bool) -> Test:
    def folded(text: str) -> str:
        return as_written(text).translate(MINUS_SIGNS).casefold()

    has_signs = "+" in sheet.cells(column)

    def test(row: Row) -> bool:
        cell = folded(row.cells[column])
        if cell == folded(value):
            return is_wanted
        return not is_wanted and bool(row.cells[column] or (has_signs and cell == "-"))

    return test


def _range(cell: str, number: float) -> list[float]:
    """The ends of what a cell stands for. A p-value of `<0.001` is from 0 up to that."""
    if cell[0] not in "<>≤≥":
        return [number]
    is_below, is_open = cell[0] in "<≤", cell[0] in "<>" and "=" not in cell
    far = (0.0 if number > 0 else -math.inf) if is_below else math.inf
    ends = [math.nextafter(number, far) if is_open else number, far]
    return [*ends, 0.0] if min(ends) < 0 < max(ends) else ends


def _applied(functions: list[Function], numbers: list[float]) -> list[float]:
    try:
        for function in functions:
            numbers = [function(number) for number in numbers]
    except ValueError:  # the logarithm of a negative number
        return []
    return numbers


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(_QUOTED, text) else text
