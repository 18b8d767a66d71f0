"""Lin's similarity of disease terms: 2 IC(best common ancestor) / (IC(a) + IC(b))."""

from __future__ import annotations

import numpy as np

from metabolink.graphml.data import Array, Terms
from metabolink.graphml.similarity.matrix import ratio


def lin_counts(terms: Terms) -> list[str]:
    """The ways to count a term's frequency that the loaded sources allow."""
    return ["tree", *sorted(terms.own_counts)]


def information_content(terms: Terms, count: str = "tree") -> Array:
    """-log of the share of all counts that fall on a term or, once each, on its descendants."""
    own = np.ones(len(terms.ids)) + (0 if count == "tree" else terms.own_counts[count])
    content: Array = np.log(own.sum() / (terms.ancestors.T @ own))
    return content


def lin(terms: Terms, a: Array, b: Array, count: str = "tree") -> Array:
    """Every term of `a` against every term of `b`. Position -1, for no term, scores 0."""
    result = np.zeros((len(a), len(b)), np.float32)
    in_a, in_b = np.flatnonzero(a >= 0), np.flatnonzero(b >= 0)
    if not (len(in_a) and len(in_b)):
        return result
    a, b = a[in_a], b[in_b]
    content = information_content(terms, count)
    below_a, below_b = terms.ancestors[a].tocsc(), terms.ancestors[b].tocsc()
    common = np.flatnonzero((np.diff(below_a.indptr) > 0) & (np.diff(below_b.indptr) > 0))
    best = np.zeros((len(a), len(b)))
    for ancestor in common[np.argsort(content[common])]:  # the most specific is written last
        rows = below_a.indices[below_a.indptr[ancestor] : below_a.indptr[ancestor + 1]]
        columns = below_b.indices[below_b.indptr[ancestor] : below_b.indptr[ancestor + 1]]
        best[rows[:, None], columns] = content[ancestor]
    scores = ratio(2 * best, content[a][:, None] + content[b])
    result[np.ix_(in_a, in_b)] = np.where(a[:, None] == b, 1, scores)
    return result
