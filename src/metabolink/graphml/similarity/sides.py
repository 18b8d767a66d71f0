"""Which networks describe each kind of entity, and the one similarity that they amount to.

Nothing here reads the links, so each side computes its share once for all folds.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from metabolink.errors import InputError
from metabolink.graphml.data import Array, Correlated, Diseases, Metabolites, Resembling, Side
from metabolink.graphml.similarity.fusion import absolute_cosine, clusdca
from metabolink.graphml.similarity.genes import gene_set_similarity
from metabolink.graphml.similarity.lin import lin, lin_counts
from metabolink.graphml.similarity.matrix import Similarity

FUSED_DIMENSIONS = 100


def networks(side: Side) -> dict[str, Callable[[], Array]]:
    """The side's square networks by kind. Each is built when it is called."""
    if isinstance(side, Metabolites):
        return {"gene-go": lambda: side_similarity(side).dense()}
    if isinstance(side, Diseases):
        counts = lin_counts(side.all_terms)
        return {f"lin-{count}": partial(_lin_network, side, count) for count in counts}
    if isinstance(side, Correlated):
        return {kind: matrix.copy for kind, matrix in side.networks.items()}
    return {}


def similarity_kind(side: Side) -> str:
    """What `side_similarity` measures on this side."""
    if isinstance(side, Metabolites):
        return "gene-go"
    return "fused" if isinstance(side, Diseases) else "correlation"


def side_similarity(side: Side) -> Similarity:
    """Gene-GO for metabolites, fused Lin for diseases, absolute correlation in the atlas."""
    return side.remember("similarity", lambda: _similarity(side))


def similarity_of_new(new: Side, fitted: Side) -> Similarity:
    """New entities against the fitted ones."""
    if isinstance(new, Resembling):
        return Similarity.of(np.abs(new.similarity), square=False)
    if isinstance(new, Metabolites) and isinstance(fitted, Metabolites):
        return gene_set_similarity(fitted.all_genes, new.genes, fitted.genes)
    if isinstance(new, Diseases) and isinstance(fitted, Diseases):
        # clusDCA places only the diseases that it saw, so the networks are averaged instead.
        terms, counts = fitted.all_terms, lin_counts(fitted.all_terms)
        total = sum(lin(terms, new.terms, fitted.terms, count) for count in counts)
        return Similarity.of(np.asarray(total) / len(counts), square=False)
    raise InputError(
        f"{type(new).__name__} cannot be compared with the fitted {type(fitted).__name__}. "
        "Give their similarities to the fitted ones instead."
    )


def _similarity(side: Side) -> Similarity:
    if side.origin:
        whole, positions = side.origin
        return side_similarity(whole).take(positions)
    if isinstance(side, Metabolites):
        return gene_set_similarity(side.all_genes, side.genes)
    if isinstance(side, Diseases):
        return Similarity.of(_fused_lin(side))
    if isinstance(side, Correlated) and "correlation" in side.networks:
        return Similarity.of(np.abs(side.networks["correlation"]))
    alike = np.zeros(len(side), np.int64)
    return Similarity(np.zeros((1, 1), np.float32), alike, alike, square=True)


def _lin_network(side: Diseases, count: str) -> Array:
    def build() -> Array:
        matrix = lin(side.all_terms, side.terms, side.terms, count)
        np.fill_diagonal(matrix, 1)
        return matrix

    return side.remember(("lin", count), build)


def _fused_lin(side: Diseases) -> Array:
    # A disease that resembles no other has only rounding noise for features, so it stays out.
    fused = np.eye(len(side), dtype=np.float32)
    placed = np.flatnonzero(np.count_nonzero(_lin_network(side, "tree"), axis=1) > 1)
    if len(placed):
        block = np.ix_(placed, placed)
        parts = (network()[block] for network in networks(side).values())
        fused[block] = absolute_cosine(clusdca(parts, FUSED_DIMENSIONS))
    return fused
