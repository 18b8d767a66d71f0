"""Platt scaling of a network's log-odds, fitted on examples that it was not trained on."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from metabolink.graphml.data import Array
from metabolink.graphml.evidence.network import Examples, Network

_PARTS = 4
_ENOUGH_LINKS = 2000  # hidden ones, after which further parts would only cost time
# Standard deviations of a normal prior around no change. They matter only with few links.
_SLOPE_SPREAD, _SHIFT_SPREAD = 0.25, 1.0
_LEAST_SLOPE = 0.1  # a positive slope keeps the ranking


def held_out(
    examples: Examples, learn: Callable[[Examples], Network], random: np.random.Generator
) -> tuple[Array, Examples]:
    """Some examples, with their log-odds by a network that `learn` makes of others.

    One part of the pairs after another is set aside, and scored by a network that has the rest.
    """
    distinct, pair_of_example = np.unique_inverse(examples.pairs)
    parts = (random.permutation(len(distinct)) % _PARTS)[pair_of_example]
    log_odds, scored = np.zeros(len(parts)), np.zeros(len(parts), bool)
    for part in np.unique(parts):
        aside = parts == part
        log_odds[aside] = learn(examples.take(~aside)).log_odds(examples.features[aside])
        scored |= aside
        if examples.hidden[scored].sum() >= _ENOUGH_LINKS:
            break
    return log_odds[scored], examples.take(scored)


def platt_scaling(log_odds: Array, examples: Examples) -> tuple[float, float]:
    """The slope and shift under which the examples' labels are likeliest."""
    from scipy.optimize import minimize  # slow to import, and a stored model does not need it

    offsets = examples.offsets + math.log(examples.hidden_to_missing or 1)

    def loss(guess: Array) -> float:
        slope, shift = guess
        scaled = slope * log_odds + shift
        # An untested pair with the label 0 may be a missing link. A tested one is not.
        of_label = np.where(examples.tested, scaled, -np.logaddexp(0, -scaled)) + offsets
        prior = ((slope - 1) / _SLOPE_SPREAD) ** 2 + (shift / _SHIFT_SPREAD) ** 2
        return float((np.logaddexp(0, of_label) - examples.hidden * of_label).sum() + prior / 2)

    slope, shift = minimize(loss, (1.0, 0.0), bounds=((_LEAST_SLOPE, None), (None, None))).x
    return float(slope), float(shift)
