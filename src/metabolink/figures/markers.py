"""Plots a sample's values of one disease's markers, beside what the disease would make of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from metabolink.figures.diagram import wrapped
from metabolink.figures.source_names import source_name
from metabolink.figures.templates import template

Row = Mapping[str, Any]

# The layout, in pixels.
WIDTHS = 215, 290, 165  # of the names, the bars and what is expected
NARROW_WIDTHS = 146, 150, 36
TEXT_SIZE, LINE, ROW_GAP = 12, 14, 8
HEADING_SIZE, HEADING_LINE = 13, 19
VALUE_WIDTH = 40
BASIS_INDENT = 40  # after the verdict's mark and the expected direction
TICK_GAP = 22

NORMAL_Z = 2
Z_TICKS = (2, 5, 10, 20, 50, 100, 500)
MOST_VERDICTS = 25
_AS_PLOTTED = {"contradicts": "against", "unexpected": "against", "unchanged": "unchanged"}


def marker_plot(
    points: Sequence[Row], unit: str | None, is_narrow: bool = False, heading: str = ""
) -> str:
    """An SVG with a line for each of one disease's rows in `attrs["markers"]`.

    A list of names has no unit, and so no bars.
    """
    names_width, bars_width, expected_width = NARROW_WIDTHS if is_narrow else WIDTHS
    width = names_width + bars_width + expected_width
    if not unit:
        bars_width = 0
    right = names_width + bars_width
    x = _axis([point["effect"] or 0 for point in points], unit, names_width, right)
    heading_lines = wrapped(heading, width, HEADING_SIZE) if heading else []
    top = y = HEADING_LINE * (len(heading_lines) + 1) + ROW_GAP / 2
    rows = []
    for point in points:
        name = wrapped(point["metabolite"], names_width - ROW_GAP, TEXT_SIZE)
        sources = ", ".join(map(source_name, (point["basis"] or "").split(", ")))
        basis = wrapped(sources, width - right - BASIS_INDENT, TEXT_SIZE)
        basis = [] if is_narrow and unit else basis
        height = LINE * max(len(name), len(basis)) + ROW_GAP
        place = {"x": x(point["effect"] or 0), "y": y + height / 2}
        rows.append({**point, **place, "name": name, "basis": basis})
        y += height
    return template("markers.svg.j2").render(
        rows=rows,
        unit=unit,
        heading=heading_lines,
        zero=x(0),
        normal=(x(-NORMAL_Z), x(NORMAL_Z)) if unit == "z" else None,
        ticks=_ticks(x, names_width, right) if unit == "z" else {0: x(0)},
        left=names_width,
        right=right,
        width=width,
        top=top,
        bottom=y,
        has_basis=not (is_narrow and unit),
        line=LINE,
        heading_size=HEADING_SIZE,
        heading_line=HEADING_LINE,
        basis_indent=BASIS_INDENT,
    )


def verdict_plot(
    verdicts: Sequence[Row], unit: str | None, disease: str, is_narrow: bool = False
) -> str | None:
    """Of one sample's verdicts, the known markers that were measured and the altered predictions.

    Where there are too many, those that changed most are kept, whichever way they speak.
    """
    points = [_as_point(row) for row in verdicts if _is_plotted(row)]
    by_size = sorted(range(len(points)), key=lambda n: -abs(points[n]["effect"] or 0))
    shown = [points[n] for n in sorted(by_size[:MOST_VERDICTS])]
    heading = f"{disease}: only its known markers, and the predicted ones that are altered"
    if len(shown) < len(points):
        heading += f" ({len(shown)} of {len(points):,}{', those that changed most' * bool(unit)})"
    return marker_plot(shown, unit, is_narrow, heading) if shown else None


def _is_plotted(row: Row) -> bool:
    is_idle = row["verdict"] == "unchanged" and row["score"] is not None
    return bool(row["source"]) and row["verdict"] != "not measured" and not is_idle


def _as_point(row: Row) -> Row:
    return {
        "metabolite": row["metabolite"],
        "effect": row["effect"],
        "verdict": _AS_PLOTTED.get(row["verdict"], "for"),
        "expected": None if row["verdict"] == "known" else row["expected"],
        "basis": row["source"].replace(";", ",") if row["score"] is None else "predicted",
    }


def _axis(
    values: Sequence[float], unit: str | None, left: float, right: float
) -> Callable[[float], float]:
    """A z-score's is linear near zero and logarithmic beyond, since some run into the hundreds."""

    def squeezed(value: float) -> float:
        return math.asinh(value / NORMAL_Z) if unit == "z" else value

    least = NORMAL_Z if unit == "z" else 0
    low, high = squeezed(min([*values, -least])), squeezed(max([*values, least]))
    scale = (right - left - 2 * VALUE_WIDTH) / (high - low or 1)
    return lambda value: round(left + VALUE_WIDTH + (squeezed(value) - low) * scale, 1)


def _ticks(x: Callable[[float], float], left: float, right: float) -> dict[int, float]:
    ticks = {0: x(0)}
    for tick in (sign * size for size in Z_TICKS for sign in (1, -1)):
        is_clear = all(abs(x(tick) - other) >= TICK_GAP for other in ticks.values())
        if is_clear and left + TICK_GAP < x(tick) < right - TICK_GAP:
            ticks[tick] = x(tick)
    return ticks
