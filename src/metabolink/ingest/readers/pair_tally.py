"""Tallies over a stream of numbered (term, gene) pairs, in any order and in bounded memory."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Codes = NDArray[np.int64]
Scores = NDArray[np.float64]

MAX_CELLS = 4_000_000_000  # terms times genes; CTD has about a tenth of that
PRUNE_AFTER_ROWS = 1_000_000


class DistinctPairs:
    """One bit for each possible pair, so memory does not grow with the number of rows."""

    def __init__(self) -> None:
        self._bits = np.zeros((0, 0), np.uint8)

    def add(self, terms: Codes, genes: Codes) -> None:
        needed = (int(terms.max(initial=0)) + 1, int(genes.max(initial=0)) // 8 + 1)
        growth = [
            (0, need + need // 2 - have if need > have else 0)
            for need, have in zip(needed, self._bits.shape, strict=True)
        ]
        if any(more for _, more in growth):
            self._bits = np.pad(self._bits, growth)
        cells = terms * self._bits.shape[1] + (genes >> 3)
        np.bitwise_or.at(self._bits.reshape(-1), cells, (1 << (genes & 7)).astype(np.uint8))

    def counts(self, term_count: int) -> Codes:
        counts: Codes = np.bitwise_count(self._bits).sum(axis=1, dtype=np.int64)
        return np.pad(counts, (0, term_count))[:term_count]


class BestPairs:
    """Each term's `limit` best genes, by a pair's highest score and then by gene symbol."""

    def __init__(self, limit: int | None, symbols: Callable[[], pa.Array]) -> None:
        self._limit, self._symbols = limit, symbols
        self._parts = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))]
        self._added = 0
        self._floors = np.zeros(0)  # by term: the score that a row must reach to matter

    def add(self, terms: Codes, genes: Codes, scores: Scores) -> None:
        if self._limit == 0:
            return
        new_terms = max(0, int(terms.max(initial=0)) + 1 - len(self._floors))
        self._floors = np.pad(self._floors, (0, new_terms), constant_values=-np.inf)
        matters = scores >= self._floors[terms]
        self._parts.append((terms[matters], genes[matters], scores[matters]))
        self._added += int(matters.sum())
        if self._added > max(PRUNE_AFTER_ROWS, len(self._parts[0][0])):
            self._parts, self._added = [self.result()], 0

    def result(self) -> tuple[Codes, Codes, Scores]:
        """Terms, genes and scores: term by term, best first."""
        terms, genes, scores = (np.concatenate(part) for part in zip(*self._parts, strict=True))
        alphabetical = pc.rank(self._symbols()).to_numpy()[genes]
        order = np.lexsort((alphabetical, -scores, terms))
        _, firsts = np.unique((terms[order] << 32) | genes[order], return_index=True)
        order = order[np.sort(firsts)]
        if self._limit is not None:
            places = np.arange(len(order)) - np.searchsorted(terms[order], terms[order])
            last_kept = order[places == self._limit - 1]
            self._floors[terms[last_kept]] = scores[last_kept]
            order = order[places < self._limit]
        return terms[order], genes[order], scores[order]
