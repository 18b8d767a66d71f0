"""Similarities between metabolites, diseases, measures and drugs. They take arrays only."""

from __future__ import annotations

from collections.abc import Callable

from metabolink.graphml.data import Array, Axis, Correlated, Dataset
from metabolink.graphml.similarity.fusion import clusdca, positive_cosine
from metabolink.graphml.similarity.genes import gene_jaccard, gene_set_similarity
from metabolink.graphml.similarity.lin import information_content, lin, lin_counts
from metabolink.graphml.similarity.matrix import Neighbours, Similarity
from metabolink.graphml.similarity.profiles import gip
from metabolink.graphml.similarity.sides import (
    networks,
    side_similarity,
    similarity_kind,
    similarity_of_new,
)

__all__ = [
    "ATLAS_DIMENSIONS",
    "Neighbours",
    "Similarity",
    "fused_features",
    "gene_jaccard",
    "gene_set_similarity",
    "gip",
    "information_content",
    "lin",
    "lin_counts",
    "model_similarity",
    "nearest_neighbours",
    "side_similarity",
    "similarities",
    "similarity_of_new",
]

ATLAS_DIMENSIONS = {"rows": 45, "columns": 12}  # the ILMF paper's k2 and k1


def model_similarity(data: Dataset, axis: Axis) -> Similarity:
    """The similarity that models use unless their paper prescribes another."""
    given = side_similarity(data.side(axis))
    if data.task == "drug" and axis == "columns":
        # Few drugs are correlated at all, so their training links have to help.
        return Similarity.of((given.dense() + gip(data.profiles(axis)).dense()) / 2)
    return given


def fused_features(data: Dataset, axis: Axis, dimensions: int) -> Array:
    """clusDCA of the side's networks and the GIP kernel of the links, as in the ILMF paper."""
    parts = [*networks(data.side(axis)).values(), gip(data.profiles(axis)).dense]
    return clusdca((network() for network in parts), dimensions)


def similarities(data: Dataset, axis: Axis) -> dict[str, Callable[[], Array]]:
    """Every square matrix of one side, by kind. Each is built when it is called."""
    side = data.side(axis)
    kinds = {**networks(side), "gip": lambda: gip(data.profiles(axis)).dense()}
    if isinstance(side, Correlated):
        kinds["fused"] = lambda: positive_cosine(fused_features(data, axis, ATLAS_DIMENSIONS[axis]))
    elif similarity_kind(side) == "fused":
        kinds["fused"] = lambda: side_similarity(side).dense()
    return kinds


def nearest_neighbours(data: Dataset, axis: Axis, k: int) -> tuple[str, Array, Array]:
    """The kind of similarity, then indices and scores, entities x k. Score 0 is no neighbour."""
    side = data.side(axis)
    near = side_similarity(side).nearest(k)
    return similarity_kind(side), near.indices, near.scores
