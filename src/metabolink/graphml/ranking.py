"""Which pairs are new, and how they rank."""

from __future__ import annotations

import numpy as np

from metabolink.graphml.data import Array, Dataset
from metabolink.graphml.twins import column_twins, under_any_name


def known_pairs(data: Dataset) -> Array:
    """Rows x columns: whether the pair was trained on, under this target or a twin of it."""
    return under_any_name(data.links, column_twins(data))


def ranks(scores: Array, known: Array) -> Array:
    """Each new pair's place in its column, from 1, with ties in row order. Known pairs get 0."""
    result = np.zeros(scores.shape, np.int32, order="F")
    for column in range(scores.shape[1]):
        new = np.flatnonzero(~known[:, column])
        order = np.argsort(-scores[new, column], kind="stable")
        result[new[order], column] = np.arange(1, len(new) + 1)
    return result


def best_in_rows(scores: Array, known: Array, count: int) -> Array:
    """Rows x columns: whether the pair is among its row's `count` best new ones."""
    left = np.where(known, -np.inf, scores)
    best = np.zeros(scores.shape, bool)
    rows = np.arange(len(scores))
    for _ in range(min(count, scores.shape[1])):
        columns = left.argmax(axis=1)
        best[rows, columns] = True
        left[rows, columns] = -np.inf
    return np.asarray(best & ~known)


def rounded(scores: Array) -> Array:
    """Float32 scores as float64 with six significant digits: what every output shows."""
    values = np.asarray(scores, np.float64)
    scale = 10.0 ** (5 - np.floor(np.log10(np.maximum(np.abs(values), 1e-15))))
    return np.asarray(np.round(values * scale) / scale)


def best_pairs(scores: Array, wanted: Array, count: int | None = None) -> tuple[Array, Array]:
    """Rows and columns of the `count` best pairs where `wanted` is true, or of all, best first."""
    chosen = np.flatnonzero(wanted)
    values = scores.ravel()[chosen]
    if count and len(chosen) > count:  # only the best few need sorting
        good = values >= np.partition(values, -count)[-count]
        chosen, values = chosen[good], values[good]
    rows, columns = np.divmod(chosen[np.argsort(-values, kind="stable")[:count]], scores.shape[1])
    return rows, columns
