"""Sparse vectors of traits, one row for each entity, and who is nearest to whom."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from metabolink.graphml.data import Array
from metabolink.graphml.similarity.matrix import Similarity, ratio

BUCKETS = 262_139  # a prime; texts and fragments are hashed, so no vocabulary has to be stored
_RUN = 4
_AT_ONCE = 256


def ones(rows: Array, columns: Array, shape: tuple[int, int]) -> csr_array:
    places = (np.asarray(rows, np.int32), np.asarray(columns, np.int32))
    matrix = csr_array((np.ones(len(rows), np.float32), places), shape=shape)
    matrix.data[:] = 1
    return matrix


def plain_words(text: str) -> str:
    """Small letters and spaces alone. "Lactic acid" is read as "lactate"."""
    return re.sub("[^a-z]+", " ", text.lower()).replace("ic acid", "ate").strip()


def letter_runs(texts: Sequence[str]) -> csr_array:
    """Which runs of four letters each text has."""
    joined = "".join(f" {plain_words(text)} \n" for text in texts) + "\n" * _RUN
    letters = np.frombuffer(joined.encode(), np.uint8)
    line = np.cumsum(letters == ord("\n"))
    starts = np.flatnonzero(np.append(0, line[:-_RUN]) == line[_RUN - 1 :])
    runs = sum(letters[starts + i].astype(np.int64) * 131**i for i in range(_RUN))
    return ones(line[starts], np.asarray(runs) % BUCKETS, (len(texts), BUCKETS))


def holders(traits: csr_array) -> Array:
    """How many entities have each trait."""
    return np.bincount(traits.indices, minlength=traits.shape[1]).astype(np.float32)


def rarity(traits: csr_array) -> Array:
    """Inverse document frequency."""
    weights: Array = np.log((traits.shape[0] + 1) / (holders(traits) + 0.5))
    return weights


def by_column(matrix: csr_array, weights: Array) -> csr_array:
    return with_values(matrix, matrix.data * weights[matrix.indices])


def by_row(matrix: csr_array, weights: Array) -> csr_array:
    return with_values(matrix, matrix.data * np.repeat(weights, np.diff(matrix.indptr)))


def powered(matrix: csr_array, exponent: float) -> csr_array:
    return with_values(matrix, matrix.data**exponent)


def with_values(matrix: csr_array, values: Array) -> csr_array:
    parts = (values.astype(np.float32), matrix.indices.copy(), matrix.indptr.copy())
    return csr_array(parts, shape=matrix.shape)


def unit(matrix: csr_array) -> csr_array:
    """Rows of length 1."""
    return by_row(matrix, ratio(np.ones(1), np.sqrt(powered(matrix, 2).sum(axis=1))))


def shares(matrix: csr_array) -> csr_array:
    """Rows that sum to 1."""
    return by_row(matrix, ratio(np.ones(1), matrix.sum(axis=1)))


def products(a: csr_array, b: csr_array) -> Array:
    """Every row of `a` times every row of `b`."""
    result = np.zeros((a.shape[0], b.shape[0]), np.float32)
    # Most pairs share some trait, so a product with dense slices beats a sparse one.
    for start in range(0, a.shape[0], _AT_ONCE):
        part = a[start : start + _AT_ONCE]
        used = np.unique(part.indices)
        result[start : start + _AT_ONCE] = (b[:, used] @ part[:, used].T.toarray(order="C")).T
    return result


def strongest(values: Array, count: int) -> csr_array:
    """Only the highest few of each row."""
    near = Similarity.of(values, square=False).nearest(count)
    return near.matrix(near.scores)


def nearest(asked: csr_array, fitted: csr_array, count: int, *, same: bool) -> csr_array:
    """Asked x fitted: the products with the nearest few. If `same`, none is its own neighbour."""
    parts = []
    for start in range(0, max(asked.shape[0], 1), _AT_ONCE):
        values = products(asked[start : start + _AT_ONCE], fitted)
        if same:
            np.fill_diagonal(values[:, start:], 0)
        parts.append(strongest(values, count))
    return csr_array(vstack(parts))
