"""Sparse positive semidefinite matrices M, for which tr(U' M U) is small if neighbours agree."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array, diags_array

from metabolink.graphml.similarity.matrix import Similarity, ratio


def laplacian(similarity: Similarity, k: int) -> csr_array:
    """The Laplacian of the graph from each entity to its k nearest, made symmetric as in NRLMF."""

    def build() -> csr_array:
        near = similarity.nearest(k)
        edges = near.matrix(near.scores)
        edges = (edges + edges.T) / 2
        return csr_array(diags_array(edges.sum(axis=1)) - edges)

    return similarity.remember(("laplacian", k), build)


def vicus(similarity: Similarity, k: int = 15, alpha: float = 0.9) -> csr_array:
    """(I - B)'(I - B), where row i of B rebuilds i by label diffusion among its k nearest."""

    def build() -> csr_array:
        near = similarity.nearest(k)
        size = len(near.indices)
        members = np.column_stack([near.indices, np.arange(size)])
        present = np.column_stack([near.scores > 0, np.ones(size, bool)])
        local = similarity.at(members[:, :, None], members[:, None, :]).astype(np.float64)
        local *= present[:, :, None] & present[:, None, :]
        system = np.eye(k + 1) - alpha * ratio(local, local.sum(axis=2, keepdims=True))
        # The last row of the inverse, without the entity's own share.
        beta = np.linalg.solve(system.transpose(0, 2, 1), np.eye(k + 1)[k])[:, :k]
        rebuild = near.matrix(ratio(beta, beta.sum(axis=1, keepdims=True)))
        error = diags_array(present[:, 0].astype(np.float32)) - rebuild
        return csr_array(error.T @ error)

    return similarity.remember(("vicus", k, alpha), build)
