"""Genes compared by their GO annotations, and gene sets by the best-match average."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Genes
from metabolink.graphml.similarity.matrix import Similarity, distinct_rows, ratio

_GENES_AT_ONCE = 128


def gene_jaccard(genes: Genes, a: Array, b: Array) -> Array:
    """Every gene of `a` against every gene of `b`. One without annotations matches only itself."""
    a, b = np.asarray(a, np.int64), np.asarray(b, np.int64)
    go_a, go_b = genes.go[a].astype(np.float32), genes.go[b].astype(np.float32)
    size_a, size_b = go_a.sum(axis=1), go_b.sum(axis=1)
    used = np.unique(go_a.indices)
    go_a, go_b = go_a[:, used], go_b[:, used]
    result = np.empty((len(a), len(b)), np.float32)
    # Most pairs share some term, so a product with dense slices beats a sparse one.
    for start in range(0, len(a), _GENES_AT_ONCE):
        part = slice(start, start + _GENES_AT_ONCE)
        shared = go_b @ go_a[part].T.toarray(order="C")
        result[part] = (shared / np.maximum(size_b[:, None] + size_a[part] - shared, 1)).T
    result[a[:, None] == b] = 1
    return result


def best_matches(sets: csr_array, similarity: Array) -> Array:
    """Sets x items: each item's highest similarity to a member of the set."""
    best = np.zeros((sets.shape[0], similarity.shape[1]), np.float32)
    for row in np.flatnonzero(np.diff(sets.indptr)):
        members = sets.indices[sets.indptr[row] : sets.indptr[row + 1]]
        similarity[members].max(axis=0, out=best[row])
    return best


def best_match_average(a: csr_array, b: csr_array, similarity: Array) -> Array:
    """Sets of `a` x sets of `b`, given a's items x b's items. An empty set scores 0."""
    from_b = b @ best_matches(a, similarity).T
    from_a = from_b if a is b else a @ best_matches(b, np.ascontiguousarray(similarity.T)).T
    return ratio(from_a + from_b.T, a.sum(axis=1)[:, None] + b.sum(axis=1))


def gene_set_similarity(genes: Genes, a: csr_array, b: csr_array | None = None) -> Similarity:
    """The gene sets in the rows of `a` against those of `b`, or against each other."""
    sets_a, groups_a, genes_a = _compact(a)
    sets_b, groups_b, genes_b = (sets_a, groups_a, genes_a) if b is None else _compact(b)
    values = best_match_average(sets_a, sets_b, gene_jaccard(genes, genes_a, genes_b))
    return Similarity(np.ascontiguousarray(values, np.float32), groups_a, groups_b, b is None)


def _compact(sets: csr_array) -> tuple[csr_array, Array, Array]:
    distinct, groups = distinct_rows(sets)
    used = np.unique(distinct.indices)
    return distinct[:, used], groups, used
