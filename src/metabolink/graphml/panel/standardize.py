"""From measured values to z-scores: a sample against controls, or one group against another.

Arrays are compounds x samples, with NaN where there is no value.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import special

from metabolink.graphml.data import Array
from metabolink.graphml.panel.statistics import false_discovery_rates

FEWEST_VALUES = 3  # from which a mean or a spread is taken
FEWEST_FOR_SPREAD = 30  # compounds; in a shorter table most may truly be altered
MAD_TO_SD = 1.4826
SPREAD_PRIOR_SAMPLES = 3  # the weight of the typical spread beside a compound's own
USUAL_LOG2_SPREAD = 0.5  # where the controls give none
DETECTED_Z = 3.0  # of a compound that is found in a sample, and in hardly any control


@dataclass(frozen=True)
class Comparison:
    """One value for each compound; NaN where a group has too few."""

    difference: Array  # of the groups' means
    t: Array
    p_value: Array
    fdr: Array


def log2_values(raw: Array) -> Array:
    """Zero stands for "not detected", so it has no logarithm and becomes NaN."""
    logs: Array = np.log2(np.where(raw > 0, raw, np.nan))
    return logs


def nanmedian(values: Array, axis: int) -> Array:
    """NumPy's, without its warning for a slice that has no value."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        medians: Array = np.nanmedian(values, axis=axis)
    return medians


def spread_about_zero(values: Array) -> Array:
    """Each column's robust standard deviation, or NaN where it has too few values."""
    enough = np.isfinite(values).sum(axis=0) >= FEWEST_FOR_SPREAD
    return np.where(enough, MAD_TO_SD * nanmedian(np.abs(values), axis=0), np.nan)


def against_controls(logs: Array, is_control: Array, undetected: Array) -> Array:
    """Robust z-scores, from the controls' median and median absolute deviation.

    A few controls can agree by chance, so each spread is drawn towards the typical one.
    """
    controls = logs[:, is_control]
    counts = np.isfinite(controls).sum(axis=1)
    usable = counts >= FEWEST_VALUES
    centre = nanmedian(controls, axis=1)
    spread = MAD_TO_SD * nanmedian(np.abs(controls - centre[:, None]), axis=1)
    varied = usable & (spread > 0)
    typical = np.median(spread[varied]) if varied.any() else USUAL_LOG2_SPREAD
    freedom = np.where(varied, counts - 1, 0)
    variance = freedom * np.nan_to_num(spread) ** 2 + SPREAD_PRIOR_SAMPLES * typical**2
    spread = np.sqrt(variance / (freedom + SPREAD_PRIOR_SAMPLES))
    z = np.where(usable[:, None], (logs - centre[:, None]) / spread[:, None], np.nan)

    # Many markers are absent in health. The least value seen stands in for the detection limit.
    absent = ~usable & (undetected[:, is_control].sum(axis=1) >= np.maximum(FEWEST_VALUES, counts))
    least = np.fmin.reduce(logs[absent], axis=1, keepdims=True)
    z[absent] = DETECTED_Z * (counts[absent, None] == 0) + (logs[absent] - least) / typical
    return z


def compare_groups(cases: Array, controls: Array) -> Comparison:
    """Welch's t-test for each compound, with Benjamini and Hochberg's rate over those tested."""
    tested = np.ones(len(cases), bool)
    for group in (cases, controls):
        tested &= np.isfinite(group).sum(axis=1) >= FEWEST_VALUES
    first, second = cases[tested], controls[tested]
    sizes = [np.isfinite(group).sum(axis=1) for group in (first, second)]
    errors = [np.nanvar(g, axis=1, ddof=1) / n for g, n in zip((first, second), sizes, strict=True)]
    error = np.where(errors[0] + errors[1] > 0, errors[0] + errors[1], np.nan)
    freedom = error**2 / (errors[0] ** 2 / (sizes[0] - 1) + errors[1] ** 2 / (sizes[1] - 1))

    difference, t, p_value, fdr = np.full((4, len(cases)), np.nan)
    difference[tested] = np.nanmean(first, axis=1) - np.nanmean(second, axis=1)
    t[tested] = difference[tested] / np.sqrt(error)
    p_value[tested] = 2 * special.stdtr(freedom, -np.abs(t[tested]))
    if (has_p := np.isfinite(p_value)).any():
        fdr[has_p] = false_discovery_rates(p_value[has_p])
    return Comparison(difference, t, p_value, fdr)
