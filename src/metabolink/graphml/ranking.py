"""Which pairs are new, and how they rank."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from metabolink.graphml.data import Array, Dataset
from metabolink.graphml.threads import thread_map
from metabolink.graphml.twins import column_twins, under_any_name

_COLUMNS_AT_ONCE, _ROWS_AT_ONCE = 32, 256  # so that they stay in the processor's cache
_GROUPS_FOR_EACH_KEPT = 4


def known_pairs(data: Dataset) -> Array:
    """Rows x columns: whether the pair was trained on, under this target or a twin of it."""
    return under_any_name(data.links, column_twins(data))


def cells_of(data: Dataset, pairs: Iterable[tuple[str, str]]) -> Array:
    """Rows x columns: whether the pair of ids is one of these."""
    row_at, column_at = ({i: n for n, i in enumerate(s.ids)} for s in (data.rows, data.columns))
    cells = np.zeros(data.links.shape, bool)
    for row, column in pairs:
        if row in row_at and column in column_at:
            cells[row_at[row], column_at[column]] = True
    return cells


def ranks(scores: Array, known: Array) -> Array:
    """Each new pair's place in its column, from 1, with ties in row order. Known pairs get 0."""
    result = np.zeros(scores.shape, np.int32, order="F")

    def rank(start: int) -> None:
        some = slice(start, start + _COLUMNS_AT_ONCE)
        for values, is_new, places in zip(
            -scores[:, some].T.copy(), ~known[:, some].T.copy(), result.T[some], strict=True
        ):
            new = np.flatnonzero(is_new)
            places[new[np.argsort(values[new], kind="stable")]] = np.arange(1, len(new) + 1)

    thread_map(rank, range(0, scores.shape[1], _COLUMNS_AT_ONCE))
    return result


def best_of_both(
    scores: Array, known: Array, of_column: int, of_row: int
) -> tuple[Array, Array, Array]:
    """Rows, columns and `ranks` of each column's and each row's best new pairs, in row order."""
    best = _best_in_rows(scores, known, of_row)
    # Only pairs that score at least as well as a listed one of their column need sorting.
    floor = _reached_by(of_column, scores, known)
    rows, columns = np.divmod(np.flatnonzero(best), len(floor))
    np.minimum.at(floor, columns, scores[rows, columns])
    places = ranks(scores, known | (scores < floor))
    columns, rows = np.divmod(np.flatnonzero(places.T), len(scores))
    kept = (places[rows, columns] <= of_column) | best[rows, columns]
    rows, columns = np.divmod(np.sort(rows[kept] * len(floor) + columns[kept]), len(floor))
    return rows, columns, places[rows, columns]


def _reached_by(count: int, scores: Array, known: Array) -> Array:
    """For each column, a score that at least so many of its new pairs reach, or minus infinity."""
    height = _GROUPS_FOR_EACH_KEPT * count
    peaks = np.full((min(height, len(scores)), scores.shape[1]), -np.inf, scores.dtype)
    if count > len(peaks):
        return np.asarray(peaks[0])
    for start in range(0, len(scores), height):
        new = np.where(known[start : start + height], -np.inf, scores[start : start + height])
        np.maximum(peaks[: len(new)], new, out=peaks[: len(new)])
    return np.asarray(np.sort(peaks, axis=0)[-count])


def _best_in_rows(scores: Array, known: Array, count: int) -> Array:
    """Rows x columns: whether the pair is among its row's `count` best new ones."""
    best = np.zeros(scores.shape, bool)
    for start in range(0, len(scores), _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        left = np.where(known[some], -np.inf, scores[some])
        rows = np.arange(len(left))
        for _ in range(min(count, scores.shape[1])):
            columns = left.argmax(axis=1)
            best[start + rows, columns] = True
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
