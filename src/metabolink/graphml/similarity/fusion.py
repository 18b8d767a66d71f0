"""clusDCA: several networks over the same entities become one feature vector for each."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from metabolink.graphml.data import Array
from metabolink.graphml.similarity.matrix import ratio
from metabolink.graphml.threads import one_blas_thread


def diffusion(network: Array, restart: float) -> Array:
    """Column j is the walk that restarts at j, so row i holds the walks that arrive at i.

    An isolated node loops on itself.
    """
    from scipy.linalg import inv  # slow to import, and a stored model does not need it

    steps = np.abs(network).astype(np.float32)
    isolated = np.flatnonzero(~steps.any(axis=0))
    steps[isolated, isolated] = 1
    steps *= (restart - 1) / steps.sum(axis=0)
    steps[np.diag_indices_from(steps)] += 1
    states: Array = restart * inv(steps, overwrite_a=True, check_finite=False)
    return np.maximum(states, 0, out=states)


def clusdca(networks: Iterable[Array], dimensions: int, restart: float = 0.5) -> Array:
    """Entities x dimensions, strongest first."""
    from scipy.linalg import eigh

    # After the import, which brings a BLAS of its own.
    with one_blas_thread():
        states = (np.log1p(len(network) * diffusion(network, restart)) for network in networks)
        gram = np.asarray(sum(state @ state.T for state in states))
        size = len(gram)
        values, vectors = eigh(gram, subset_by_index=(max(size - dimensions, 0), size - 1))
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))])
    features = vectors * np.maximum(values, 0) ** 0.25
    return np.ascontiguousarray(features[:, ::-1], np.float32)


def absolute_cosine(features: Array) -> Array:
    return np.abs(_cosine(features))


def positive_cosine(features: Array) -> Array:
    """Entities that point away from each other are no neighbours."""
    return np.maximum(_cosine(features), 0)


def _cosine(features: Array) -> Array:
    unit = ratio(features, np.linalg.norm(features, axis=1, keepdims=True))
    cosine: Array = np.clip(unit @ unit.T, -1, 1)
    return cosine
