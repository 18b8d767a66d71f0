"""Estimates of an entity from its nearest neighbours."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.similarity.matrix import Neighbours, Similarity, ratio


def votes(near: Neighbours, decay: float) -> csr_array:
    """WKNNP's weights: decay^(j-1) s_j / sum(s_j) for the j-th nearest."""
    return near.matrix(ratio(_decayed(near, decay), near.scores.sum(axis=1, keepdims=True)))


def borrow(near: Neighbours, decay: float, vectors: Array, linked: Array) -> Array:
    """The weighted mean of the neighbours' vectors, or with no neighbour, of all linked ones."""
    weights = _decayed(near, decay)
    total = weights.sum(axis=1, keepdims=True)
    borrowed: Array = near.matrix(ratio(weights, total)) @ vectors
    borrowed[total[:, 0] == 0] = vectors[linked].mean(axis=0)
    return borrowed


def neighbour_estimate(
    links: csr_array, rows: Similarity, columns: Similarity, k: int = 10, decay: float = 0.9
) -> csr_array:
    """The mean of each pair's estimates from the nearest rows and the nearest columns."""
    by_rows = votes(_voters(rows, k, links.sum(axis=1) > 0), decay) @ links
    by_columns = links @ votes(_voters(columns, k, links.sum(axis=0) > 0), decay).T
    return csr_array((by_rows + by_columns) * np.float32(0.5))


def wknnp(
    links: csr_array, rows: Similarity, columns: Similarity, k: int = 10, decay: float = 0.9
) -> csr_array:
    """The links, with each unknown pair raised to its neighbours' estimate."""
    return csr_array(links.maximum(neighbour_estimate(links, rows, columns, k, decay)))


def _voters(similarity: Similarity, k: int, linked: Array) -> Neighbours:
    """The k nearest. As in MN-LMF's code, only an unlinked entity passes over unlinked ones."""
    near = similarity.nearest(k)
    if not linked.all():
        among_linked = similarity.nearest(k, linked)
        near.indices[~linked] = among_linked.indices[~linked]
        near.scores[~linked] = among_linked.scores[~linked]
    return near


def _decayed(near: Neighbours, decay: float) -> Array:
    weights: Array = near.scores * decay ** np.arange(near.scores.shape[1])
    return weights
