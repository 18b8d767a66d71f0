"""The score of each disease for a sample, and how often shuffled values reach it.

    score = prior + GAIN * (support - the support that chance gives) - against

Support is the sum, over a disease's markers, of the marker's weight times the evidence that it
moved the expected way. Arrays are analytes x samples, with NaN where there is no value.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from metabolink.graphml.data import Array
from metabolink.graphml.panel.standardize import FEWEST_FOR_SPREAD, spread_about_zero
from metabolink.graphml.panel.statistics import average_ranks

ALTERED_Z = 2.0  # from here on, a value is called raised or lowered
GAIN = 7.0  # of the evidence against the prior
RANK_POWER = 0.25  # a sample's largest deviations are nearest to its cause
RATIO_SCALE = 0.7  # the difference of two independent z-scores has a spread of 1 / 0.7
MOST_AGAINST = 1.0  # treatment can bring every marker back to normal
USUALLY_ALTERED = 0.1  # the share of a whole screen's values
FEWEST_NORMAL = 0.1  # a table with a smaller share of normal values has had them left out

FIRST_SHUFFLES = 24
MORE_SHUFFLES = 175  # for a sample whose best rate is below `WORTH_MORE_SHUFFLES` after the first
WORTH_MORE_SHUFFLES = 0.25


@dataclass(frozen=True)
class Profiles:
    """What each disease expects of the markers that one table measures.

    A marker is the mean of its analytes, or a ratio. `weights` and `penalties` have a column for
    each marker as raised, and then one for each as lowered.
    """

    weights: sparse.csr_array  # diseases x 2 markers
    penalties: sparse.csr_array  # likewise: what it costs if the marker is normal
    numerators: sparse.csr_array  # markers x analytes; each row sums to 1
    denominators: sparse.csr_array  # likewise; only ratios have a row
    prior: Array


def lacks_normal_values(z: Array) -> Array:
    """For each sample, whether only its abnormal results seem to have been given."""
    normal, given = (np.abs(z) < ALTERED_Z).sum(axis=0), np.isfinite(z).sum(axis=0)
    return np.asarray(normal < FEWEST_NORMAL * given)


def rescaled(z: Array) -> Array:
    """A sample whose values scatter more widely than z-scores should is narrowed to fit."""
    narrowed: Array = z / np.where(lacks_normal_values(z), 1, np.fmax(1, spread_about_zero(z)))
    return narrowed


def signed_evidence(z: Array) -> Array:
    """The logarithm of each value's size, so that hundreds do not drown all else, with its sign.

    It shrinks with the value's rank in its sample, among the raised or among the lowered.
    """
    evidence = np.zeros(z.shape, np.float32)
    for sample, values in enumerate(np.nan_to_num(z).T):
        for sign in (1, -1):
            beyond = np.flatnonzero(sign * values > 1)
            sizes = sign * values[beyond]
            ranks = average_ranks(-sizes)
            evidence[beyond, sample] = sign * np.log(sizes) * ranks**-RANK_POWER
    return evidence


def _screen_size(z: Array) -> float:
    """Among how many values chance would spread one sample's evidence.

    A few results, or only abnormal ones, were picked from a larger screen. Taken as the whole,
    they would make it usual to be abnormal, and chance would cancel all support.
    """
    given = int(np.isfinite(z).sum())
    if given >= FEWEST_FOR_SPREAD and not lacks_normal_values(z):
        return given
    return max(given, int((np.abs(z) >= ALTERED_Z).sum()) / USUALLY_ALTERED)


class SampleScorer:
    """Scores one sample, and the same values shuffled among the analytes that it has."""

    def __init__(self, profiles: Profiles, z: Array, evidence: Array, is_complete: bool) -> None:
        """`is_complete` says that the unaltered analytes are among the values too."""
        self._profiles = profiles
        self._measured = np.flatnonzero(np.isfinite(z))
        self._evidence = evidence
        self._shift = np.nan_to_num(np.clip(z / ALTERED_Z, -1, 1)).astype(np.float32)

        has_value = np.isfinite(z).astype(np.float32)
        above, below = profiles.numerators @ has_value, profiles.denominators @ has_value
        self._ratios = np.flatnonzero(np.diff(profiles.denominators.indptr))
        self._ratio_scale = (RATIO_SCALE * (above * below > 0))[self._ratios, None]
        self.has_value = above > 0
        self.has_value[self._ratios] &= below[self._ratios] > 0
        # The members of a class that this sample lacks are not normal ones.
        self._class_scale = np.where(above > 0, above, 1)[:, None] ** -0.5

        self._if_normal = (profiles.penalties @ np.tile(above, 2))[:, None]
        self._baseline = profiles.prior.astype(np.float32)[:, None]
        if is_complete and len(self._measured):
            means = [np.maximum(s * evidence, 0).sum() / _screen_size(z) for s in (1, -1)]
            by_chance = profiles.weights @ np.outer(means, self.has_value).ravel()
            self._baseline = self._baseline - GAIN * by_chance[:, None]

    def marker_evidence(self) -> Array:
        """For each marker as raised, and then as lowered."""
        return self._of_markers(self._evidence[:, None])[:, 0]

    def scores(self) -> Array:
        return self._scores(self._evidence[:, None], self._shift[:, None])[:, 0]

    def significance(self, scores: Array) -> tuple[Array, Array]:
        """The p-value and the false discovery rate of each score.

        The p-value is the share of all diseases' scores, over the shuffles, that are as high.
        So it falls as the score rises. The rate is Benjamini and Hochberg's.
        """
        random = np.random.default_rng(0)
        order = np.argsort(scores)
        reached, shuffles = np.zeros(len(scores)), 0
        # The sample counts as one of its own shuffles, which keeps a p-value above zero.
        as_high = len(scores) - np.searchsorted(scores[order], scores[order])
        for count in (FIRST_SHUFFLES, MORE_SHUFFLES):
            null = np.sort(self._shuffled_scores(count, random), axis=None)
            reached += len(null) - np.searchsorted(null, scores[order] - np.float32(1e-4))
            shuffles += count
            expected = (reached + as_high) / (shuffles + 1)
            rates = np.minimum.accumulate(np.minimum(expected / as_high, 1))
            if rates[-1] > WORTH_MORE_SHUFFLES:
                break
        back = np.argsort(order)
        return expected[back] / len(scores), rates[back]

    def _shuffled_scores(self, count: int, random: np.random.Generator) -> Array:
        origins = np.tile(np.arange(len(self._evidence))[:, None], count)
        origins[self._measured] = random.permuted(origins[self._measured], axis=0)
        return self._scores(self._evidence[origins], self._shift[origins])

    def _scores(self, evidence: Array, shift: Array) -> Array:
        profiles = self._profiles
        moved = profiles.numerators @ shift
        against = self._if_normal - profiles.penalties @ np.vstack([moved, -moved])
        scores: Array = profiles.weights @ (GAIN * self._of_markers(evidence))
        scores += self._baseline
        scores -= np.minimum(against, MOST_AGAINST)
        return scores

    def _of_markers(self, evidence: Array) -> Array:
        numerators, ratios = self._profiles.numerators, self._ratios
        raised, lowered = (
            numerators @ np.maximum(sign * evidence, 0) * self._class_scale for sign in (1, -1)
        )
        if len(ratios):
            below = (self._profiles.denominators @ evidence)[ratios]
            contrast = (raised[ratios] - lowered[ratios] - below) * self._ratio_scale
            raised[ratios], lowered[ratios] = np.maximum(contrast, 0), np.maximum(-contrast, 0)
        return np.vstack([raised, lowered], dtype=np.float32)
