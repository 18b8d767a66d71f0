"""How well each target accounts for a panel of altered rows. It takes arrays only."""

from __future__ import annotations

import numpy as np

from metabolink.graphml.data import Array

PREDICTED_MASS = 1.0  # of all predicted links together, for each known link
SIGNAL = 0.6  # the share of a panel that is put down to the target
DOUBT = 0.5  # links' worth of background that every target's profile starts from


def link_weights(known: Array, scores: Array, core: Array, rows: Array) -> Array:
    """Of these rows: 1 for a known link and less for a predicted one, on any model's scale."""
    in_core, wanted = (np.where(known[at], 0, np.maximum(scores[at], 0)) for at in (core, rows))
    scale = PREDICTED_MASS * known[core].sum() / max(in_core.sum(), 1e-12)
    weights: Array = np.minimum(wanted * np.float32(scale) + known[rows], 1)
    return weights


def support(weights: Array, altered: Array) -> Array:
    """Altered rows x targets: the log-likelihood ratio of the target against the background.

    `weights` holds the rows that could have been altered. Under a target, an altered row is drawn
    from its links or is noise. Noise favours the rows that are linked to much.
    """
    background = weights.sum(axis=1, dtype=np.float64)[:, None] + 1e-6
    background /= background.sum()
    profile = (weights[altered] + DOUBT * background[altered]) / (weights.sum(axis=0) + DOUBT)
    ratios: Array = np.log(SIGNAL * profile / background[altered] + 1 - SIGNAL)
    return ratios


def enrichment(hits: Array, listed: Array, altered: int, measured: int) -> Array:
    """The hypergeometric chance of so many hits or more, for each target.

    Of the `measured` rows, `listed` are linked to the target and `altered` were drawn.
    """
    from scipy.stats import hypergeom  # slow to import, and needed only with a background

    return np.asarray(hypergeom.sf(hits - 1, measured, listed, altered))


def false_discovery_rates(p_values: Array, tested: Array) -> Array:
    """Benjamini and Hochberg's, over the targets that are `tested`. The others get 1."""
    from scipy.stats import false_discovery_control

    rates = np.ones(len(p_values))
    rates[tested] = false_discovery_control(p_values[tested])
    return rates
