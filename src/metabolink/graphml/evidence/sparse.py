"""Sparse vectors of traits, one row for each entity, and who is nearest to whom."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array, vstack

from metabolink.graphml.data import Array
from metabolink.graphml.similarity.matrix import Neighbours, Similarity, ratio
from metabolink.graphml.threads import thread_map

BUCKETS = 262_139  # a prime; texts and fragments are hashed, so no vocabulary has to be stored
NGRAM = 4
ROWS_AT_ONCE = 256
_FEW_ROWS = 16
_PAIRS_AT_ONCE = 2000
_GROUPS_FOR_EACH_KEPT = 4
_HASH_BASE = 131
_NO_LETTERS = re.compile("[^a-z]+")


def ones(rows: Array, columns: Array, shape: tuple[int, int]) -> csr_array:
    places = (np.asarray(rows, np.int32), np.asarray(columns, np.int32))
    matrix = csr_array((np.ones(len(rows), np.float32), places), shape=shape)
    matrix.data[:] = 1
    return matrix


def from_cells(values: Mapping[tuple[int, int], float], shape: tuple[int, int]) -> csr_array:
    rows, columns = np.array([*values], np.int32).reshape(-1, 2).T
    return csr_array((np.array([*values.values()], np.float32), (rows, columns)), shape=shape)


def hashed(traits: Iterable[Iterable[str]]) -> csr_array:
    """Entities x their named traits. An empty name is none."""
    buckets = [[crc32(name.encode()) % BUCKETS for name in own if name] for own in traits]
    return from_lists(buckets, BUCKETS)


def from_lists(columns: Sequence[Collection[int]], width: int) -> csr_array:
    """A row of ones for each list of columns."""
    rows = np.repeat(np.arange(len(columns)), [len(own) for own in columns])
    return ones(rows, np.fromiter(chain.from_iterable(columns), int), (len(columns), width))


def letters(text: str) -> str:
    """Small letters and spaces alone."""
    return _NO_LETTERS.sub(" ", text.lower())


def plain_words(text: str) -> str:
    """Its `letters`. "Lactic acid" is read as "lactate"."""
    return letters(text).replace("ic acid", "ate").strip()


def char_ngrams(texts: Sequence[str]) -> csr_array:
    """Texts x hashed n-grams of letters."""
    joined = "".join(f" {plain_words(text)} \n" for text in texts) + "\n" * NGRAM
    letters = np.frombuffer(joined.encode(), np.uint8)
    line = np.cumsum(letters == ord("\n"))
    starts = np.flatnonzero(np.append(0, line[:-NGRAM]) == line[NGRAM - 1 :])
    hashes = sum(letters[starts + i].astype(np.int64) * _HASH_BASE**i for i in range(NGRAM))
    return ones(line[starts], np.asarray(hashes) % BUCKETS, (len(texts), BUCKETS))


def document_frequency(traits: csr_array) -> Array:
    """How many entities have each trait."""
    return np.bincount(traits.indices, minlength=traits.shape[1]).astype(np.float32)


def holder_counts(traits: csr_array) -> Array:
    """The document frequency, but at least 1, to divide by."""
    return np.maximum(document_frequency(traits), 1)


def idf(traits: csr_array) -> Array:
    """Inverse document frequency."""
    weights: Array = np.log((traits.shape[0] + 1) / (document_frequency(traits) + 0.5))
    return weights


def scale_columns(matrix: csr_array, weights: Array) -> csr_array:
    return with_values(matrix, matrix.data * weights[matrix.indices])


def scale_rows(matrix: csr_array, weights: Array) -> csr_array:
    return with_values(matrix, matrix.data * np.repeat(weights, np.diff(matrix.indptr)))


def powered(matrix: csr_array, exponent: float) -> csr_array:
    return with_values(matrix, matrix.data**exponent)


def with_values(matrix: csr_array, values: Array) -> csr_array:
    parts = (values.astype(np.float32, copy=False), matrix.indices.copy(), matrix.indptr.copy())
    return csr_array(parts, shape=matrix.shape)


def l2_normalize(matrix: csr_array) -> csr_array:
    """Rows of length 1."""
    return scale_rows(matrix, ratio(np.ones(1), np.sqrt(powered(matrix, 2).sum(axis=1))))


def l1_normalize(matrix: csr_array) -> csr_array:
    """Rows that sum to 1."""
    return scale_rows(matrix, ratio(np.ones(1), matrix.sum(axis=1)))


def tf_idf(matrix: csr_array, weights: Array) -> csr_array:
    return l2_normalize(scale_columns(matrix, weights))


def dense_product(left: csr_array, right: csr_array) -> Array:
    """`left @ right` as an array. It is quickest if the rows of `right` are the longer ones."""
    terms = right[left.indices]
    terms.data *= np.repeat(left.data, np.diff(terms.indptr))
    # Each row now lists the terms of its sums, and toarray adds up those in one place.
    parts = (terms.data, terms.indices, terms.indptr[left.indptr])
    return np.asarray(csr_array(parts, shape=(left.shape[0], right.shape[1])).toarray())


def root(values: Array, degree: int = 2) -> Array:
    """It spreads out the many small values. The degree's only factors are 2 and 3."""
    while degree > 1:  # a general power takes twenty times as long
        factor = 3 if degree % 3 == 0 else 2
        values, degree = (np.cbrt if factor == 3 else np.sqrt)(values, order="C"), degree // factor
    return values


def signed_root(values: Array) -> Array:
    values = np.ascontiguousarray(values)
    return np.asarray(np.copysign(np.sqrt(np.abs(values)), values))


def members(matrix: csr_array, row: int) -> Array:
    return np.asarray(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]])


def in_both(matrix: csr_array, row: int, other: int) -> Array:
    return np.intersect1d(members(matrix, row), members(matrix, other), assume_unique=True)


def products(a: csr_array, b: csr_array) -> Array:
    """Every row of `a` times every row of `b`."""
    if b.shape[0] <= _FEW_ROWS and a.shape[0] > ROWS_AT_ONCE:  # one pass over `a` will do
        return np.ascontiguousarray(products(b, a).T)
    result = np.zeros((a.shape[0], b.shape[0]), np.float32)

    def fill(start: int) -> None:
        # Most pairs share some trait, so a product with dense slices beats a sparse one.
        part = a[start : start + ROWS_AT_ONCE]
        used = np.unique(part.indices)
        result[start : start + ROWS_AT_ONCE] = (b[:, used] @ part[:, used].T.toarray(order="C")).T

    thread_map(fill, range(0, a.shape[0], ROWS_AT_ONCE))
    return result


def strongest(values: Array, count: int) -> csr_array:
    """Only the highest few of each row. Ties go to the first."""
    height, width = values.shape
    least = np.full(height, np.finfo(np.float32).tiny)
    if width > (groups := _GROUPS_FOR_EACH_KEPT * count):
        # So many groups of columns reach this value, so nothing below it can be among the highest.
        peaks = values[:, : width - width % groups].reshape(height, width // groups, groups)
        least = np.maximum(np.sort(peaks.max(axis=1), axis=1)[:, -count], least)
    rows, columns = np.divmod(np.flatnonzero(values >= least[:, None]), width)
    parts = values[rows, columns], columns.astype(np.int32), rows.searchsorted(range(height + 1))
    close = highest(csr_array(parts, shape=values.shape), count)
    found = close.matrix(close.scores)
    found.indices, found.indptr = found.indices.astype(np.int32), found.indptr.astype(np.int32)
    return found


def highest(matrix: csr_array, count: int) -> Neighbours:
    """Each row's highest entries. Only the stored ones are compared, moved into a narrow array."""
    lengths, matrix = np.diff(matrix.indptr), matrix.sorted_indices()
    is_entry = np.arange(lengths.max(initial=1)) < lengths[:, None]
    values, indices = np.zeros(is_entry.shape, np.float32), np.zeros(is_entry.shape, np.int32)
    values[is_entry], indices[is_entry] = matrix.data, matrix.indices
    close = Similarity.of(values, square=False).nearest(count)
    at = np.take_along_axis(indices, close.indices, axis=1)
    return Neighbours(at, close.scores, matrix.shape[1])


def nearest(asked: csr_array, fitted: csr_array, count: int, *, same: bool) -> csr_array:
    """Asked x fitted: the products with the nearest few. If `same`, none is its own neighbour."""

    def of_some(start: int) -> csr_array:
        values = products(asked[start : start + ROWS_AT_ONCE], fitted)
        if same:
            np.fill_diagonal(values[:, start:], 0)
        return strongest(values, count)

    return csr_array(vstack(thread_map(of_some, range(0, max(asked.shape[0], 1), ROWS_AT_ONCE))))


def best_between(
    left: csr_array, rows: Array, right: csr_array, columns: Array, barred: Array | None = None
) -> tuple[Array, Array, Array]:
    """The pairs for which some k has left[row, k] * right[column, k] > 0; the best k; its product.

    `barred` names, for each pair, a k that does not count.
    """
    found = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        both = (left[rows[part]] * right[columns[part]]).tocoo()
        pair, middle, value = both.row + start, both.col, both.data
        order = np.lexsort((middle, -value, pair))
        order = order[value[order] > 0]
        if barred is not None:
            order = order[middle[order] != barred[pair[order]]]
        best = order[np.unique(pair[order], return_index=True)[1]]
        found.append((pair[best], middle[best], value[best]))
    pairs, middles, values = (np.concatenate(parts) for parts in zip(*found, strict=True))
    return pairs, middles, values
