"""A similarity matrix that stores each distinct row and column once, and its nearest neighbours.

Tens of thousands of metabolites have only a few thousand distinct gene sets, so the full
matrix is never needed.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Remembering

_ROWS_AT_ONCE = 512


@dataclass(eq=False)
class Neighbours:
    """Each entity's nearest neighbours, best first. A score of 0 marks an empty place."""

    indices: Array
    scores: Array
    population: int  # how many entities the indices count among

    def matrix(self, weights: Array) -> csr_array:
        """Entities x population, holding these weights at the neighbours' positions."""
        rows, places = np.nonzero(self.scores)
        return csr_array(
            (weights[rows, places].astype(np.float32), (rows, self.indices[rows, places])),
            shape=(len(self.indices), self.population),
        )


@dataclass(eq=False)
class Similarity(Remembering):
    """Entity i on the left resembles j on the right by `values[left[i], right[j]]`, from 0 to 1."""

    values: Array
    left: Array
    right: Array
    square: bool  # both sides list the same entities

    @classmethod
    def of(cls, matrix: Array, *, square: bool = True) -> Similarity:
        rows, columns = matrix.shape
        return cls(matrix.astype(np.float32), np.arange(rows), np.arange(columns), square)

    def take(self, positions: Array) -> Similarity:
        """A square similarity among some of its entities."""
        groups, members = np.unique(self.left[positions], return_inverse=True)
        return Similarity(self.values[np.ix_(groups, groups)], members, members, square=True)

    def at(self, left: Array, right: Array) -> Array:
        """The similarity of each pair of positions; the two arrays broadcast."""
        values: Array = self.values[self.left[left], self.right[right]]
        return np.where(left == right, np.float32(1), values) if self.square else values

    def dense(self) -> Array:
        matrix: Array = self.values[:, self.right][self.left]
        if self.square:
            np.fill_diagonal(matrix, 1)
        return matrix

    def nearest(self, k: int, among: Array | None = None) -> Neighbours:
        """The k nearest on the right, of those where `among` is true. Ties go to the first."""
        candidates = np.arange(len(self.right)) if among is None else np.flatnonzero(among)
        wanted = k + self.square  # one may be the entity itself
        candidates = candidates[_place_in_group(self.right[candidates]) < wanted]
        indices = np.zeros((len(self.values), wanted), np.int64)
        scores = np.zeros(indices.shape, np.float32)
        found = min(wanted, len(candidates))
        for start in range(0, len(self.values) if found else 0, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            block = self.values[rows].take(self.right[candidates], axis=1)
            best = _best_first(block, found)
            indices[rows, :found] = candidates[best]
            scores[rows, :found] = np.take_along_axis(block, best, axis=1)
        indices, scores = indices[self.left], scores[self.left]
        if self.square:
            scores[indices == np.arange(len(indices))[:, None]] = 0
            others = np.argsort(scores == 0, axis=1, kind="stable")[:, :k]
            indices = np.take_along_axis(indices, others, axis=1)
            scores = np.take_along_axis(scores, others, axis=1)
        return Neighbours(indices, scores, len(self.right))


def distinct_rows(sets: csr_array) -> tuple[csr_array, Array]:
    """The distinct rows of a matrix of ones, and which of them each row is."""
    sets = sets if sets.has_sorted_indices else sets.sorted_indices()
    numbers: dict[bytes, int] = {}
    bounds = sets.indptr.tolist()
    groups = np.array(
        [
            numbers.setdefault(sets.indices[bounds[i] : bounds[i + 1]].tobytes(), len(numbers))
            for i in range(sets.shape[0])
        ],
        dtype=np.int64,
    )
    return sets[np.unique(groups, return_index=True)[1]].astype(np.float32), groups


def ratio(top: Array, bottom: Array) -> Array:
    """top / bottom for a bottom that is never negative, and 0 where both are 0."""
    quotient: Array = top / np.where(bottom > 0, bottom, 1)
    return quotient


def _place_in_group(groups: Array) -> Array:
    order = np.argsort(groups, kind="stable")
    places = np.empty(len(groups), np.int64)
    places[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return places


def _best_first(block: Array, k: int) -> Array:
    # Non-negative floats order as their bits do. With the position in the low bits, one quick
    # partition does the work of a stable sort.
    keys = np.arange(block.shape[1]) - (block.view(np.int32).astype(np.int64) << 32)
    keys.partition(k - 1, axis=1)
    best: Array = np.sort(keys[:, :k], axis=1) & 0xFFFFFFFF
    return best
