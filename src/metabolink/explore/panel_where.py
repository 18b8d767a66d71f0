"""`--where`: conditions on a results table's columns. They are parsed, and never run as code."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable

from metabolink.errors import InputError
from metabolink.ingest.readers.sheet import Row, Sheet

_COMPARE: dict[str, Callable[[float, float], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`"""
_CONDITION = re.compile(
    rf"""\s*(?P<column>(?:{_QUOTED}|[^<>=!])+?)\s*(?P<sign>{"|".join(_COMPARE)})\s*
    (?P<value>{_QUOTED}|[^<>=!&|]+?)\s*(?:(?P<joint>&&?|\|\|?|\band\b|\bor\b)|$)""",
    re.VERBOSE | re.IGNORECASE,
)
_ABSOLUTE = re.compile(r"abs\s*\((.*)\)|\|(.*)\|", re.IGNORECASE)
_EXAMPLE = "Write it as in 'FDR<0.05' or 'FDR<0.05 and abs(logFC)>1'."

Test = Callable[[Row], bool]


def selected(sheet: Sheet, where: str) -> list[Row]:
    """The rows that meet the conditions. `and` binds more tightly than `or`."""
    alternatives = [[_test(sheet, found) for found in group] for group in _parse(where)]
    return [
        row
        for row in sheet.rows
        # Lists, so that every cell is checked whatever the others hold.
        if any([all([test(row) for test in tests]) for tests in alternatives])  # noqa: C419
    ]


def columns_named(where: str) -> list[str]:
    return [_heading(found["column"])[0] for group in _parse(where) for found in group]


def _parse(where: str) -> list[list[re.Match[str]]]:
    text = where.replace("≤", "<=").replace("≥", ">=")
    groups: list[list[re.Match[str]]] = [[]]
    position = 0
    while found := _CONDITION.match(text, position):
        if found["column"].lstrip().startswith("(") and found["column"].count("(") > found[
            "column"
        ].count(")"):
            raise InputError(f"--where takes no brackets around conditions. {_EXAMPLE}")
        groups[-1].append(found)
        if not found["joint"]:
            return groups
        if found["joint"].lower() in ("or", "|", "||"):
            groups.append([])
        position = found.end()
    raise InputError(f"--where cannot read {where!r}. {_EXAMPLE}")


def _heading(written: str) -> tuple[str, bool]:
    """The column, and whether its absolute value is meant."""
    absolute = _ABSOLUTE.fullmatch(written.strip())
    inner = (absolute[1] or absolute[2] or "") if absolute else written
    return _unquoted(inner.strip()), bool(absolute)


def _test(sheet: Sheet, found: re.Match[str]) -> Test:
    heading, absolute = _heading(found["column"])
    column, sign, value = sheet.column(heading), found["sign"], _unquoted(found["value"])
    limit, compare = _number(value), _COMPARE[sign]
    if limit is None and (absolute or compare not in (operator.eq, operator.ne)):
        raise InputError(
            f"--where compares {heading} with {value!r}, which is no number. {_EXAMPLE}"
        )

    def test(row: Row) -> bool:
        cell = row.cells[column]
        if not cell:
            return False
        if limit is None:
            return (cell.casefold() == value.casefold()) == (compare is operator.eq)
        # Tables print small p-values as "<0.001": somewhere from 0 up to that.
        number = _number(cell.removeprefix("<"))
        if number is not None:
            ends = (0.0, math.nextafter(number, 0)) if cell.startswith("<") else (number,)
            outcomes = {compare(abs(end) if absolute else end, limit) for end in ends}
            if len(outcomes) == 1:
                return outcomes.pop()
        raise InputError(
            f"{sheet.path}, line {row.line}: {sheet.header[column]} is {cell!r}, which cannot be "
            f"compared with {value}. Put a number there, or leave the cell empty."
        )

    return test


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(_QUOTED, text) else text


def _number(text: str) -> float | None:
    """With a decimal point or comma, and with the minus sign of typeset tables."""
    try:
        number = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return None if math.isnan(number) else number
