"""From what diseases expect of markers, to matrices over the analytes of one table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from metabolink.graphml.data import Array
from metabolink.graphml.panel.markers import Expectation, Profile
from metabolink.graphml.panel.scoring import Profiles

# A marker with n members weighs CLASS_GAIN * sqrt(n), since members move together, up to a limit.
CLASS_GAIN = 0.6
MOST_CLASS_GAIN = 2.5
LONGEST_IN_STUDY = 0.7  # the Euclidean length of one disease's weights


class Column(NamedTuple):
    """A marker as one table measures it. Markers that share their analytes count once."""

    analytes: tuple[int, ...]
    below: tuple[int, ...] = ()  # a ratio's denominator


class Expectations:
    """All diseases' profiles as one long table."""

    def __init__(self, profiles: Sequence[Profile], prior: Sequence[float]) -> None:
        self.profiles, self.prior = profiles, np.array(prior)
        changes = [change for profile in profiles for change in profile]
        self.details = [found for profile in profiles for found in profile.values()]
        self.markers = list(dict.fromkeys(marker for marker, _ in changes))
        places = {marker: n for n, marker in enumerate(self.markers)}
        self.disease = np.repeat(np.arange(len(profiles)), [len(one) for one in profiles])
        self.marker = np.array([places[marker] for marker, _ in changes], int)
        self.is_down = np.array([sign < 0 for _, sign in changes], bool)
        self.weight = np.array([found.weight for found in self.details], np.float32)
        self.has_sign = np.array([found.is_signed for found in self.details], bool)
        self.penalty = np.array([found.penalty for found in self.details], np.float32)


class TableProfiles:
    """The diseases that have a marker in a table, with what each of their weights rests on."""

    def __init__(
        self,
        known: Expectations,
        measured: Mapping[str, Column],
        gains: Mapping[str, float],
        analyte_count: int,
        is_signed: bool,
        is_study: bool,
    ) -> None:
        """`measured` has the markers that the table holds. Without signs, all count as raised."""
        self.columns = list(dict.fromkeys(measured.values()))
        places = {column: n for n, column in enumerate(self.columns)}
        place_of = {marker: places[column] for marker, column in measured.items()}
        column_of = np.array([place_of.get(marker, -1) for marker in known.markers], int)
        gain_of = np.array([gains.get(marker, 1) for marker in known.markers], np.float32)

        rows = np.flatnonzero(column_of[known.marker] >= 0)
        if not is_signed:
            rows = rows[[known.details[row].basis != "treatment" for row in rows]]
        marker, width = known.marker[rows], 2 * len(self.columns)
        self.diseases, disease = np.unique(known.disease[rows], return_inverse=True)
        cell = disease * width + column_of[marker]
        cell += len(self.columns) * (known.is_down[rows] & is_signed)
        weight = known.weight[rows] * gain_of[marker]
        penalty = known.penalty[rows] * np.minimum(gain_of[marker], 1)
        order = np.lexsort((-weight, cell))
        strongest = order[np.unique(cell[order], return_index=True)[1]]

        def matrix(values: Array) -> sparse.csr_array:
            at = np.divmod(cell[strongest], max(width, 1))
            return sparse.csr_array((values[strongest], at), (len(self.diseases), width))

        if is_study:
            # A study alters so much that a disease with many markers would often win by luck.
            lengths = np.sqrt(np.bincount(disease[strongest], weight[strongest] ** 2))
            weight = weight / np.maximum(lengths / LONGEST_IN_STUDY, 1).astype(np.float32)[disease]
        weights, penalties = matrix(weight), matrix(penalty)
        # These run along `weights.data`.
        self.penalty, self._rows = penalty[strongest], rows[strongest]
        self.has_sign = known.has_sign[self._rows]
        self._known = known
        penalties.eliminate_zeros()
        self.matrices = Profiles(
            weights,
            penalties,
            _means([column.analytes for column in self.columns], analyte_count),
            _means([column.below for column in self.columns], analyte_count),
            known.prior[self.diseases],
        )

    def basis(self, position: int) -> tuple[str, Expectation]:
        """The marker, and the expectation, behind one of `weights.data`."""
        row = self._rows[position]
        return self._known.markers[self._known.marker[row]], self._known.details[row]


def class_gain(member_count: int) -> float:
    return float(min(CLASS_GAIN * member_count**0.5, MOST_CLASS_GAIN))


def _means(groups: Sequence[tuple[int, ...]], width: int) -> sparse.csr_array:
    sizes = np.array([len(group) for group in groups], int)
    members = np.array([member for group in groups for member in group], int)
    shares = np.repeat(1 / np.maximum(sizes, 1), sizes).astype(np.float32)
    return sparse.csr_array((shares, members, np.r_[0, sizes.cumsum()]), (len(groups), width))
