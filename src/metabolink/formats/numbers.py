"""Numbers as people write them: 0.5, 0,5, 12,500.5, 12 500, 1e-5, or with a typeset minus."""

from __future__ import annotations

import re
from collections.abc import Iterable

MINUS_SIGNS = str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}\N{NON-BREAKING HYPHEN}", "----")

_POWER_OF_TEN = re.compile(r" ?[x*\N{MULTIPLICATION SIGN}] ?10(?:\^|(?=-))")
_GROUPING = re.compile(r"[ '\N{RIGHT SINGLE QUOTATION MARK}]")
_INFINITY = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)
_PLAIN = re.compile(r"-?(0\.[0-9]+|[0-9]+\.([0-9]{1,2}|[0-9]{4,}))([eE][+-]?[0-9]+)?")
_FORMS = {
    mark: re.compile(
        rf"[+-]?(?=\{mark}?\d)(\d*|[1-9]\d{{0,2}}(?:(?:\{other}|{_GROUPING.pattern})\d{{3}})+(?!e))"
        rf"(\{mark}\d*)?(e[+-]?\d+)?",
        re.IGNORECASE | re.ASCII,
    )
    for mark, other in (".,", ",.")
}


class StoredNumber(str):
    """A cell that a workbook or DataFrame holds as a number: its point is never in doubt."""

    __slots__ = ()


class AmbiguousNumberError(ValueError):
    """12,500 is twelve and a half to some, and twelve and a half thousand to others."""


def parse_number(text: str, marks: frozenset[str] = frozenset()) -> float | None:
    """The number, or None for other text. `marks` are the `decimal_marks` of the cells around."""
    readings = _readings(text)
    if len(set(readings.values())) < 2:
        return next(iter(readings.values()), None)
    if len(marks) == 1:
        return readings[min(marks)]
    if not marks and "." in text:
        return readings["."]
    raise AmbiguousNumberError(
        f"{text!r} could be {min(readings.values(), key=abs):g} or "
        f"{max(readings.values(), key=abs):.0f}"
    )


def is_number(text: str) -> bool:
    return bool(_readings(text))


def decimal_marks(cells: Iterable[str]) -> frozenset[str]:
    """The decimal marks, of `.` and `,`, that these cells prove to be in use."""
    proofs = (_readings(cell.lstrip("<> ")) for cell in set(cells) if "." in cell or "," in cell)
    return frozenset(mark for readings in proofs if len(readings) == 1 for mark in readings)


def _readings(text: str) -> dict[str, float]:
    """The value under each decimal mark that fits."""
    if isinstance(text, StoredNumber) or _INFINITY.fullmatch(text):
        return dict.fromkeys(_FORMS, float(text))
    if _PLAIN.fullmatch(text):  # most cells, and many times quicker
        return {".": float(text)}
    text = _POWER_OF_TEN.sub("e", text.translate(MINUS_SIGNS))
    return {
        mark: float(_GROUPING.sub("", text).replace(other, "").replace(mark, "."))
        for mark, other in (".,", ",.")
        if _FORMS[mark].fullmatch(text)
    }
