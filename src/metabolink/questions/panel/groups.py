"""What is known of a table's samples: their groups and their fluid."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import numpy as np

from metabolink.errors import ChoiceError, InputError
from metabolink.formats.cells import heading_key, heading_keys
from metabolink.formats.grid import TableSource
from metabolink.formats.sheet import Sheet, read_sheet
from metabolink.graphml.data import Array
from metabolink.ingest.readers.headings import SAMPLES
from metabolink.questions.panel.measurements import Measurements
from metabolink.wording import option, quoted

MOST_GROUPS = 30  # a column with more values than this is not offered as the groups
CONTROL_LABELS = heading_keys(
    ["control", "controls", "control group", "ctrl", "healthy", "healthy control", "normal"]
)
_FLUID_HEADINGS = heading_keys(
    ["biospecimen", "organism part", "material", "matrix", "fluid", "biofluid", "sample type"]
)

Attributes = dict[str, list[str]]


def sample_sheet_beside(source: TableSource, measured: Measurements) -> Attributes:
    """A MetaboLights study keeps its samples' groups in s_*.txt, beside its m_*.tsv."""
    if not isinstance(source, Path) or not source.name.startswith("m_"):
        return {}
    study = source.name.split("_")[1]
    beside = [path for path in source.parent.glob("s_*.txt") if path.stem == f"s_{study}"]
    return read_attributes(beside[0], measured) if beside else {}


def read_attributes(source: TableSource, measured: Measurements) -> Attributes:
    """The columns of a sheet of samples, in the order of the measured ones."""
    sheet = read_sheet(source, SAMPLES)
    naming = sample_column(sheet, measured)
    rows: dict[str, list[str]] = {}
    for line, cells in sheet.rows:
        if rows.setdefault(cells[naming], cells) != cells and cells[naming] in measured.samples:
            raise InputError(
                f"{sheet.name}, line {line}: the sample {cells[naming]!r} is described twice, "
                "and differently. Keep one row for it."
            )
    return {
        _plain(heading) or f"column {n + 1}": [
            rows[sample][n] if sample in rows else "" for sample in measured.samples
        ]
        for n, heading in enumerate(sheet.header)
        if n != naming and not heading.startswith(("Term Source", "Term Accession"))
    }


def sample_column(sheet: Sheet, measured: Measurements) -> int:
    """The column that names the most of the measured samples."""
    shared = [len(set(measured.samples) & set(sheet.cells(n))) for n in range(len(sheet.header))]
    if not any(shared):
        raise InputError(
            f"{sheet.name} names none of the samples of {measured.name}, which are "
            f"{quoted(measured.samples)}."
        )
    return int(np.argmax(shared))


def group_choices(attributes: Attributes) -> dict[str, list[str]]:
    """The attributes that split the samples into a few groups, with those groups."""
    values = {name: sorted(set(cells) - {""}) for name, cells in attributes.items()}
    return {
        name: labels
        for name, labels in values.items()
        if 1 < len(labels) <= MOST_GROUPS and len(labels) < len(attributes[name])
    }


def named_groups(measured: Measurements, name: str) -> list[str]:
    for heading, labels in measured.attributes.items():
        if heading_key(heading) == heading_key(_plain(name)):
            return labels
    choices = list(group_choices(measured.attributes))
    known = f"It has {quoted(choices)}." if choices else "Give a file of samples and groups."
    raise ChoiceError(
        f"{name!r} is neither a file nor a column of {measured.name}. {known}", "groups", choices
    )


def groups_among(attributes: Attributes, name: str, wanted: list[str]) -> list[str]:
    """The column of a sheet of samples that holds the wanted groups."""
    choices = group_choices(attributes) or attributes
    fitting = [h for h in attributes if all(_members(attributes[h], w).any() for w in wanted)]
    if not wanted:
        fitting = [h for h in choices if heading_keys(attributes[h]) & CONTROL_LABELS]
    if not fitting and len(choices) == 1:
        fitting = list(choices)
    if not fitting:
        listed = "; ".join(f"{h}: {quoted(sorted(set(choices[h]) - {''}))}" for h in choices)
        raise ChoiceError(
            f"Choose {option('case')} and {option('control')} from one column of {name}. {listed}",
            "control",
            [label for labels in group_choices(attributes).values() for label in labels],
        )
    splits = {tuple(tuple(_members(attributes[h], w)) for w in wanted) for h in fitting}
    if len(splits) > 1:
        raise InputError(
            f"In {name}, {quoted(fitting)} each hold {quoted(wanted)}, for other samples. "
            "Give a file with one of those columns."
        )
    return attributes[fitting[0]]


def group_members(labels: list[str], wanted: str | None, parameter: str) -> Array:
    """Which samples are in the group. The controls are also found by their usual labels."""
    if wanted is None:
        members = np.array([heading_key(label) in CONTROL_LABELS for label in labels])
    else:
        members = _members(labels, wanted)
    if not members.any():
        counts = Counter(filter(None, labels))
        missing = f"No sample is in the group {wanted!r}. " if wanted else ""
        raise ChoiceError(
            f"{missing}Choose {option(parameter)} from {quoted(sorted(counts))}.",
            parameter,
            sorted(counts),
        )
    return members


def stated_fluid(attributes: Attributes) -> list[str]:
    """What the samples are said to be, in the file's own words."""
    headings = (name for name in attributes if heading_key(name) in _FLUID_HEADINGS)
    return [cell for name in headings for cell in set(attributes[name]) if cell]


def _members(labels: list[str], wanted: str) -> Array:
    """`wanted` is one label, or several with commas between them."""
    folded = np.array([label.casefold() for label in labels])
    whole = wanted.strip().casefold()
    parts = [whole] if whole in folded else [part.strip() for part in whole.split(",")]
    return np.isin(folded, parts) & all(part and part in folded for part in parts)


def _plain(heading: str) -> str:
    """ISA-Tab writes `Factor Value[Gender]` and `Characteristics[Organism part]`."""
    kind, _, inner = heading.partition("[")
    return inner.rstrip("]") if kind.strip() in ("Factor Value", "Characteristics") else heading
