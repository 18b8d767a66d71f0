"""Similarities of link profiles. They depend on the links, so each fold builds its own."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.similarity.matrix import Similarity, distinct_rows, ratio

_KSNS_RIDGE = 1.0
_KSNS_ROUNDS = 50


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


def ksns(profiles: Array, k: int) -> Array:
    """Kernel neighbourhood similarity, made symmetric.

    A profile's weights are non-negative, sum to 1, and best rebuild it in kernel space from its
    k nearest profiles.
    """
    kernel = gaussian_kernel(profiles, profiles, float((profiles * profiles).sum(axis=1).mean()))
    near = Similarity.of(kernel).nearest(k)
    among = kernel[near.indices[:, :, None], near.indices[:, None, :]]
    weights = (near.scores > 0) / np.float32(k)
    for _ in range(_KSNS_ROUNDS):
        # The multiplicative step keeps signs. Its fixed points are the optima on the simplex.
        rebuilt = (among @ weights[:, :, None])[:, :, 0] + _KSNS_RIDGE * weights
        weights *= ratio(
            near.scores + (weights * rebuilt).sum(axis=1, keepdims=True),
            rebuilt + (weights * near.scores).sum(axis=1, keepdims=True),
        )
        weights = ratio(weights, weights.sum(axis=1, keepdims=True))
    matrix = near.matrix(weights)
    symmetric: Array = ((matrix + matrix.T) / 2).toarray()
    return symmetric
