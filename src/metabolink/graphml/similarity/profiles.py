"""Similarities of link profiles. They depend on the links, so each fold builds its own."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.similarity.matrix import Neighbours, Similarity, distinct_rows, ratio

# As in MN-LMF's code.
_KSNS_RIDGE = 1.0
_KSNS_STRANGER_PENALTY = 1.0
_KSNS_ROUNDS = 99
_KSNS_BALANCING_ROUNDS = 10
_SMALLEST_WEIGHT = 1e-12  # denormal floats are very slow


def gaussian_kernel(a: Array, b: Array, bandwidth: float) -> Array:
    distances = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * (a @ b.T)
    kernel: Array = np.exp(np.maximum(distances, 0) / np.float32(-bandwidth or -1))
    return kernel


def gip(profiles: csr_array, new: csr_array | None = None) -> Similarity:
    """The Gaussian interaction profile kernel among profiles, or from new ones to them."""
    distinct, groups = distinct_rows(profiles)
    new_distinct, new_groups = (distinct, groups) if new is None else distinct_rows(new)
    mean_links = profiles.nnz / profiles.shape[0]
    values = gaussian_kernel(new_distinct.toarray(), distinct.toarray(), mean_links)
    return Similarity(values, new_groups, groups, square=new is None)


def ksns(profiles: Array, near: Neighbours) -> Array:
    """Kernel soft-neighbourhood similarity: `ksns_weights`, scaled so that rows sum to about 1."""
    weights = ksns_weights(profiles, near)
    for _ in range(_KSNS_BALANCING_ROUNDS):
        sums = weights.sum(axis=1)
        scales = ratio(np.ones_like(sums), np.sqrt(sums))
        weights *= np.outer(scales, scales)
    return weights


def ksns_weights(profiles: Array, near: Neighbours, rounds: int = _KSNS_ROUNDS) -> Array:
    """Row i: the non-negative weights that best rebuild profile i from the others in kernel space.

    Every squared weight is penalised, and that of a profile outside `near` once more.
    """
    kernel = gaussian_kernel(profiles, profiles, float((profiles * profiles).sum(axis=1).mean()))
    np.maximum(kernel, _SMALLEST_WEIGHT, out=kernel)
    relief = _KSNS_STRANGER_PENALTY * near.matrix(np.ones_like(near.scores)).toarray()
    weights = np.full_like(kernel, 1 / len(kernel))
    np.fill_diagonal(weights, 0)
    for _ in range(rounds):
        falling = weights @ kernel + (_KSNS_RIDGE + _KSNS_STRANGER_PENALTY) * weights
        weights *= ratio(kernel + relief * weights, falling)
        np.maximum(weights, _SMALLEST_WEIGHT, out=weights)
        np.fill_diagonal(weights, 0)
    return weights
