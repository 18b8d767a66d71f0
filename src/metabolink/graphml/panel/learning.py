"""Which markers a group of diagnosed samples shares, beyond what other samples show."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from metabolink.graphml.data import Array
from metabolink.graphml.panel.scoring import ALTERED_Z, rescaled, signed_evidence

MOST_MARKERS = 12  # of one diagnosis
LEAST_FREQUENCY = 1 / 3
BY_CHANCE = 0.025  # of z-scores lie beyond 2, on one side
LARGEST_P = 0.01  # of so many patients showing the change by chance
ALONE_Z = 3.0  # where there is one patient, and so no agreement to go by


class LearnedMarker(NamedTuple):
    analyte: int
    sign: int
    frequency: float  # the share of the patients with a value in whom it is altered


def learn_markers(patients: Array, others: Array) -> list[LearnedMarker]:
    """The most telling markers first. Both arrays are z-scores, as analytes x samples."""
    from scipy.special import bdtrc

    patients, others = rescaled(patients), rescaled(others)
    evidence = signed_evidence(patients)
    counts = np.isfinite(patients).sum(axis=1)
    found = []
    for sign in (1, -1):
        hits = (sign * patients >= ALTERED_Z).sum(axis=1)
        usual = ((sign * others >= ALTERED_Z).sum(axis=1) + 1) / (
            np.isfinite(others).sum(axis=1) + 1 / BY_CHANCE
        )
        frequency = hits / np.maximum(counts, 1)
        is_shared = (bdtrc(hits - 1, counts, usual) <= LARGEST_P) & (hits > 1)
        is_marked = (counts == 1) & (sign * patients >= ALONE_Z).any(axis=1)
        strength = np.maximum(sign * evidence, 0).sum(axis=1) / np.maximum(counts, 1)
        found += [
            (strength[n] * (1 - usual[n] / frequency[n]), LearnedMarker(int(n), sign, frequency[n]))
            for n in np.flatnonzero((is_shared | is_marked) & (frequency >= LEAST_FREQUENCY))
        ]
    return [marker for _, marker in sorted(found, reverse=True)[:MOST_MARKERS]]
