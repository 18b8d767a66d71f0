"""Three functions of `scipy.stats`, whose import takes longer than ranking a short list."""

from __future__ import annotations

import numpy as np
from scipy.special import gammaln

from metabolink.graphml.data import Array


def false_discovery_rates(p_values: Array) -> Array:
    """Benjamini and Hochberg's."""
    descending, rates = np.argsort(-p_values), np.empty(len(p_values))
    scaled = p_values[descending] * (len(rates) / np.arange(len(rates), 0, -1))
    rates[descending] = np.minimum.accumulate(scaled)
    return rates


def average_ranks(values: Array) -> Array:
    """From 1 for the lowest. Ties share the mean of their ranks."""
    ordered = np.sort(values)
    return np.asarray(
        (ordered.searchsorted(values) + ordered.searchsorted(values, "right") + 1) / 2
    )


def hypergeometric_tail(found: Array, total: Array, size: Array, drawn: Array) -> Array:
    """The chance that `drawn` of `total` items include at least `found` of a set of `size`."""
    log_factorials = gammaln(np.arange(total.max() + 1) + 1.0)

    def log_choose(n: Array, k: Array) -> Array:
        return np.asarray(log_factorials[n] - log_factorials[k] - log_factorials[n - k])

    tail, fewest = np.zeros(len(found)), drawn - (total - size)
    for hits in range(found.min(), np.minimum(size, drawn).max() + 1):
        at = (found <= hits) & (fewest <= hits) & (hits <= size) & (hits <= drawn)
        ways = log_choose(size[at], np.array(hits)) + log_choose(
            (total - size)[at], drawn[at] - hits
        )
        tail[at] += np.exp(ways - log_choose(total[at], drawn[at]))
    return np.where(found <= fewest, 1, tail.clip(0, 1))
