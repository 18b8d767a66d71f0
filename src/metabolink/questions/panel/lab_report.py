"""One person's results as a clinical lab gives them: with z-scores, or with reference ranges."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from metabolink.errors import InputError
from metabolink.formats.sheet import Sheet
from metabolink.graphml.data import Array
from metabolink.graphml.panel.scoring import ALTERED_Z
from metabolink.graphml.panel.standardize import USUAL_LOG2_SPREAD, log2_values
from metabolink.questions.panel.layouts import STATISTIC, VALUE_HEADINGS, Z_HEADING, sample_columns
from metabolink.questions.panel.measurements import parse_cells

NORMAL_Z = 1.96  # at the limits of a range, which holds 95% of healthy people

_REFERENCE = r"(ref(erence)?|norm(al)?|range|interval|limits?|values?|of| )"
_LOW, _HIGH = (
    # A bare `lower` or `min` is more often a study's.
    re.compile(rf"{_REFERENCE}*({sure}){_REFERENCE}*|(?=.*(ref|norm|limit)).*({vague}).*")
    for sure, vague in (("low|lln", "lower|min"), ("high|uln", "upper|max"))
)
_RANGE = re.compile(rf"(?=.*(ref|norm|range)){_REFERENCE}+")
_NUMBER = r"\d[\d.,]*"
_LIMITS = re.compile(
    rf"[(\[]?(?:(?P<low>{_NUMBER}) ?(?:[-\u2013\u2014]|to) ?(?P<high>{_NUMBER})"
    rf"|(?:[<≤]=?|up to) ?(?P<most>{_NUMBER})|[>≥]=? ?(?P<least>{_NUMBER}))[)\]]?( \D.*)?"
)


@dataclass(frozen=True)
class Report:
    """Which of a table's columns holds what."""

    numeric: list[int]  # all that hold numbers, other than limits
    z: int | None
    result: int | None  # one person's concentrations, or the only column that could be
    low: int | None
    high: int | None
    range: int | None

    @property
    def limits(self) -> list[int]:
        return [n for n in (self.low, self.high, self.range) if n is not None]

    @property
    def has_ranges(self) -> bool:
        return self.result is not None and bool(self.limits)


def find_columns(sheet: Sheet, used: list[int]) -> Report:
    plain = {n: _without_unit(sheet.header[n]) for n in sheet.unused(used)}
    low, high, both = (
        next((n for n, heading in plain.items() if pattern.fullmatch(heading)), None)
        for pattern in (_LOW, _HIGH, _RANGE)
    )
    if both is not None and not any(map(_LIMITS.fullmatch, sheet.cells(both))):
        both = None
    if both is None and high is None:
        low = None
    numeric = [n for n in sample_columns(sheet, used) if n not in (low, high, both)]
    z = [n for n in numeric if Z_HEADING.fullmatch(sheet.header[n])]
    others = [n for n in numeric if n not in z]
    results = [n for n in others if plain[n] in VALUE_HEADINGS]
    if not results and (high is None or plain[high] != "high"):  # Low and High may be groups
        results = others
    is_of_study = any(STATISTIC.search(sheet.header[n]) for n in numeric)
    # Beside a p-value, or other samples, a z is not known to be one person's.
    is_z = len(z) == 1 and all(plain[n] in (*VALUE_HEADINGS, "mean", "sd") for n in others)
    result = results[0] if len(results) == 1 and not is_of_study else None
    return Report(numeric, z[0] if is_z else None, result, low, high, both)


def against_ranges(sheet: Sheet, report: Report, unknown_size: float) -> Array:
    """Z-scores on a logarithmic scale, and NaN for a row without a result or a range.

    A result of zero, where the range begins above it, counts as lowered by `unknown_size`.
    """
    assert report.result is not None
    # Such a result is at least as far from its range as the bound that it names.
    cells = [re.sub(r"^[<≤] ?(?=\d)", "", cell) for cell in sheet.cells(report.result)]
    is_bound = np.array(cells) != np.array(sheet.cells(report.result))
    values, undetected = numbers(sheet, report.result, cells)
    low, high = _limits(sheet, report)
    if (wrong := (low >= high) & (low != 0) | (low < 0)).any():
        raise InputError(
            f"{sheet.name}, line {sheet.rows[int(wrong.argmax())].line}: a reference range must "
            "run from zero or more to a higher value."
        )
    value, bottom, top = map(log2_values, (values, low, high))
    with_both = (2 * value - bottom - top) / (top - bottom) * NORMAL_Z
    above = np.maximum(NORMAL_Z + (value - top) / USUAL_LOG2_SPREAD, 0)
    below = np.minimum((value - bottom) / USUAL_LOG2_SPREAD - NORMAL_Z, 0)
    z: Array = np.where(np.isnan(bottom), above, np.where(np.isnan(top), below, with_both))
    z = np.where(values > high, np.maximum(z, ALTERED_Z), z)
    z = np.where(values < low, np.minimum(z, -ALTERED_Z), z)
    z[is_bound & ~(values <= low)] = np.nan
    is_absent = undetected | (values <= 0)
    z[(is_absent | is_bound & (values <= high)) & ~(low > 0) & (high >= 0)] = 0
    z[(values <= 0) & (low > 0)] = -unknown_size
    z[(values > 0) & ~is_bound & (high == 0)] = unknown_size
    return z


def numbers(sheet: Sheet, column: int, cells: list[str] | None = None) -> tuple[Array, Array]:
    """A column's numbers, and which are below detection. `cells` may stand in for its own."""
    values, undetected, is_text = parse_cells(
        sheet.name, np.array(cells or sheet.cells(column), dtype=object)
    )
    if is_text.any():
        line, row = sheet.rows[int(is_text.argmax())]
        raise InputError(
            f"{sheet.name}, line {line}: {sheet.header[column]} is {row[column]!r}. Put a "
            "number there, or leave the cell empty."
        )
    return values, undetected


def _limits(sheet: Sheet, report: Report) -> list[Array]:
    if report.high is not None:
        return [
            np.full(len(sheet.rows), np.nan)
            if n is None
            else numbers(sheet, n, [cell.lstrip("<≤") for cell in sheet.cells(n)])[0]
            for n in (report.low, report.high)
        ]
    assert report.range is not None
    # What is no range stays as it is, and is refused as no number.
    cells = [(cell, _LIMITS.fullmatch(cell)) for cell in sheet.cells(report.range)]
    lows = [(found["low"] or found["least"] or "") if found else "" for _, found in cells]
    highs = [(found["high"] or found["most"] or "") if found else cell for cell, found in cells]
    return [numbers(sheet, report.range, side)[0] for side in (lows, highs)]


def _without_unit(heading: str) -> str:
    return " ".join(re.findall(r"[a-z0-9]+", re.sub(r"[(\[].*", "", heading.casefold())))
