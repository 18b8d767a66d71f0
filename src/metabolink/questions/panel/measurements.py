"""A table of samples by metabolites, whichever file it came from."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from metabolink.errors import InputError
from metabolink.formats.cells import heading_key, heading_keys
from metabolink.formats.numbers import AmbiguousNumberError, decimal_marks, parse_number
from metabolink.graphml.data import Array
from metabolink.questions.panel.entries import Entry

_UNDETECTED = re.compile(
    r"[<≤].*|n\.?[dfq]\.?|(b|below ?)?l?lo[dq]|b[dq]l|not? (detected|peak)", re.I
)
_NO_VALUE = re.compile(r"[>≥] ?u?loq|tag|n\.?c\.?|invalid|missing|none|[.?∞]|#[a-z/0]+[!?]", re.I)
# These describe a sample even where they are numbers.
_SAMPLE_ATTRIBUTES = heading_keys(
    [
        *("group", "class", "label", "condition", "diagnosis", "phenotype", "status", "factors"),
        *("age", "sex", "gender", "bmi", "weight", "height", "subject", "patient", "id"),
        *("batch", "plate", "run order", "injection order", "time", "visit"),
    ]
)


@dataclass
class Measurements:
    name: str  # of the file, for messages
    entries: list[Entry]
    samples: list[str]
    values: Array  # entries x samples; NaN where there is none
    undetected: Array  # entries x samples: looked for, and below the limit of detection
    attributes: dict[str, list[str]]  # what else is known of each sample, such as its group
    kind: str | None = None  # "raw", where the file's format says so
    value_heading: str = ""  # where all values are in one column
    notes: list[str] = field(default_factory=list)


def from_cells(
    name: str,
    variables: Sequence[Entry],
    samples: Sequence[str],
    cells: Sequence[Sequence[str]],
    attribute_names: Collection[str] = (),
) -> Measurements:
    """`cells` is variables x samples. A variable that holds text describes the samples."""
    if not variables or not samples:
        raise InputError(f"{name} holds no measured values.")
    table = np.array(cells, dtype=object).reshape(len(variables), len(samples))
    values, undetected, is_text = parse_cells(name, table)
    keys = _SAMPLE_ATTRIBUTES | heading_keys(attribute_names)
    is_attribute = is_text.sum(axis=1) > (np.isfinite(values) | undetected).sum(axis=1)
    is_attribute |= [heading_key(variable.name) in keys for variable in variables]
    if len(stray := np.argwhere(is_text & ~is_attribute[:, None])):
        row, column = stray[0]
        raise InputError(
            f"{name}: {variables[row].name!r} is {table[row, column]!r} in the sample "
            f"{samples[column]!r}. Put a number or <LOD there, or leave the cell empty."
        )
    return Measurements(
        name,
        [variables[row] for row in np.flatnonzero(~is_attribute).tolist()],
        _told_apart(samples),
        values[~is_attribute],
        undetected[~is_attribute],
        {variables[row].name: list(table[row]) for row in np.flatnonzero(is_attribute).tolist()},
    )


def parse_cells(name: str, cells: Array) -> tuple[Array, Array, Array]:
    """For an array of cells: the numbers, which are below detection, and which are other text."""
    flat = cells.ravel()
    numbers = np.array(pd.to_numeric(flat, errors="coerce"), dtype=float)
    unread = np.isnan(numbers) & (flat != "")
    marks: frozenset[str] = frozenset()
    if any(re.fullmatch(r"[^a-zA-Z]*\d,\d[\d.,eE+-]*", cell) for cell in set(flat[unread])):
        # With commas about, a point may separate thousands too.
        marks, unread = decimal_marks(flat), flat != ""
    undetected, is_text = np.zeros((2, len(flat)), bool)
    for position in np.flatnonzero(unread):
        cell = flat[position]
        try:
            number = parse_number(cell.lstrip(">≥ "), marks)
        except AmbiguousNumberError as error:
            raise InputError(
                f"{name}: {error}. Save the table with decimal points and without thousands "
                "separators, or as numbers in a workbook."
            ) from None
        numbers[position] = np.nan if number is None else number
        if number is None:
            undetected[position] = bool(_UNDETECTED.fullmatch(cell))
            is_text[position] = not (undetected[position] or _NO_VALUE.fullmatch(cell))
    numbers[np.isinf(numbers)] = np.nan
    shape = cells.shape
    return numbers.reshape(shape), undetected.reshape(shape), is_text.reshape(shape)


def _told_apart(samples: Sequence[str]) -> list[str]:
    """A name that repeats, as a control's often does, is numbered from its second use on."""
    names = pd.Series([name or f"sample {n}" for n, name in enumerate(samples, 1)])
    uses = names.groupby(names).cumcount() + 1
    return [name if use == 1 else f"{name} ({use})" for name, use in zip(names, uses, strict=True)]
