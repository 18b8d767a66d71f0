"""Findings: how far each entry is from normal, in each sample or in one comparison."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

import numpy as np

from metabolink.errors import ChoiceError, InputError
from metabolink.graphml.data import Array
from metabolink.graphml.panel.scoring import ALTERED_Z
from metabolink.graphml.panel.standardize import log2_values, spread_about_zero
from metabolink.questions.panel.entries import Entry
from metabolink.questions.panel.options import VALUE_KINDS, Reading
from metabolink.wording import counted, on_lines, option

LISTED_Z = 5.0  # what an entry counts as, where it is only known to be altered
SELECTED_Z = 3.0  # the least that a row counts as, once a condition has selected it
UNSELECTED_Z = 1.0  # and the most, where it has not
MOST_OF_ONE_PERSON = 40  # a longer list of altered entries is taken for a study's
LEAST_SPREAD = 0.15  # of log fold changes that are only noise
LARGEST_IN_SHORT_TABLE = 10.0  # what its largest effect counts as, at most

DIRECTION = "direction"  # the unit of effects that are 1, -1 or 0
Z_WORD = re.compile(r"(?<![a-z/])(z|z.?scores?|sds)(?![a-z])", re.IGNORECASE)


@dataclass
class Findings:
    """The arrays are entries x samples. A list or a study is one sample, without a name."""

    entries: list[Entry]
    z: Array  # NaN where there is no value
    altered: Array
    effect: Array | None = None  # the signed values as they are shown; None if there are none
    unit: str = "z"
    samples: list[str | None] = field(default_factory=lambda: [None])
    has_background: bool = True  # whether the entries are all that was measured
    is_study: bool = False  # of groups, and not of one person
    is_calibrated: bool = False  # whether `z` already allows for how widely the values scatter
    headings: list[str] = field(default_factory=list)  # of a table of results
    unread: list[str] = field(default_factory=list)  # columns whose numbers would be dropped
    notes: list[str] = field(default_factory=list)


def listed(entries: list[Entry], is_altered: list[bool], has_background: bool) -> Findings:
    altered = np.array(is_altered, bool)[:, None]
    found = Findings(
        entries, LISTED_Z * altered, altered, has_background=has_background, is_calibrated=True
    )
    found.is_study = sum(is_altered) > MOST_OF_ONE_PERSON
    first: dict[tuple[str, ...], int] = {}
    repeats = [
        entry.line
        for entry in entries
        if first.setdefault(tuple(map(str.casefold, entry.texts)), entry.line) != entry.line
    ]
    if repeats:
        found.notes.append(f"{counted(len(repeats), 'repeat')}, counted once: {on_lines(repeats)}.")
    return found


def with_background(found: Findings, background: list[Entry]) -> Findings:
    """The altered entries, and then the others that were measured, as unaltered."""
    kept = found.altered[:, 0] | (found.effect is not None)
    found.entries = [entry for entry, keep in zip(found.entries, kept, strict=True) if keep]
    found.entries += background
    padding = np.zeros((len(background), 1))
    found.z = np.vstack([found.z[kept], padding])
    found.altered = np.vstack([found.altered[kept], padding > 0])
    if found.effect is not None:
        found.effect = np.vstack([found.effect[kept], padding * np.nan])
    found.has_background = True
    return found


def add_signs(found: Findings, signs: Array) -> None:
    """For entries that are only known to be raised, lowered or normal."""
    found.effect, found.unit = signs[:, None] * found.altered + 0.0, DIRECTION  # no -0.0
    found.z, found.altered = LISTED_Z * found.effect, np.abs(found.effect) > 0
    found.has_background |= bool((signs == 0).any())
    found.is_study = found.altered.sum() > MOST_OF_ONE_PERSON
    raised, lowered = (int((found.effect == sign).sum()) for sign in (1, -1))
    found.notes.append(f"Read the directions: {raised:,} raised and {lowered:,} lowered.")


def add_effects(found: Findings, effects: Array, reading: Reading) -> None:
    heading = reading.effect or ""
    kind = reading.values or _kind_of_effects(effects, heading)
    if kind == "raw":
        if (effects < 0).any():
            raise InputError(f"{heading} has negative values, so it holds no raw fold changes.")
        effects, heading = log2_values(effects), f"log2 {heading}"
    found.effect, found.unit = effects[:, None], "z" if kind == "z" else heading
    found.is_study, found.has_background = kind != "z", True
    z = found.effect
    if kind != "z":
        [spread] = spread_about_zero(z)
        if not spread > 0:  # the table is too short to show it, or holds mostly zeros
            spread = max(LEAST_SPREAD, np.nanmax(np.abs(z)) / LARGEST_IN_SHORT_TABLE)
        z = z / spread
    found.is_calibrated = kind != "z" or reading.where is not None
    if reading.where is None:
        found.z, found.altered = z, np.abs(z) >= ALTERED_Z
        if kind != "z" and found.altered.any():
            least = np.abs(found.effect[found.altered]).min()
            found.notes.append(
                f"Counted as altered: {heading} of {least:.2g} or more, either way. To say which "
                f"rows are, give {option('where')}."
            )
        return
    found.altered &= np.abs(z) > 0
    sizes = np.where(
        found.altered, np.maximum(np.abs(z), SELECTED_Z), np.minimum(np.abs(z), UNSELECTED_Z)
    )
    found.z = np.sign(z) * sizes


def _kind_of_effects(effects: Array, heading: str) -> str:
    if Z_WORD.search(heading):
        return "z"
    if (effects < 0).any() or re.search(r"log|lfc", heading, re.IGNORECASE):
        return "log"
    raise ChoiceError(
        f"No value of {heading} is negative. Say with {option('values')} what they are: raw (fold "
        "changes, where 1 is no change), log (signed effects) or z (one sample's z-scores).",
        "values",
        VALUE_KINDS,
    )
