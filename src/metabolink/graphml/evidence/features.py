"""Asks every kind of evidence for its features.

A new row is never described by links of its own, nor is a new column, so their features do not
even show whether they have any.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from metabolink.graphml.data import Array
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features, Kind, marker_votes, target_votes
from metabolink.graphml.evidence.kinds import KINDS

Case = Literal["warm", "new row", "new column"]
AllFeatures = dict[tuple[Kind, str], Array]


def describe(block: Block, case: Case) -> AllFeatures:
    stages: list[Callable[[Kind], Features]] = [lambda kind: kind.from_neighbours(block)]
    if case != "new column":
        stages += [lambda kind: kind.from_markers(block), lambda kind: _marker_votes(kind, block)]
    if case != "new row":
        stages += [lambda kind: kind.from_targets(block), lambda kind: _target_votes(kind, block)]
    if case == "warm":
        stages.append(lambda kind: kind.from_both(block))
    return block.direct | {
        (kind, name): values
        for stage in stages
        for kind in KINDS[block.data.task]
        for name, values in stage(kind).items()
    }


def feature_names(features: AllFeatures) -> list[str]:
    return [f"{kind.name}/{name}" for kind, name in features]


def table(features: AllFeatures, rows: Array, columns: Array) -> Array:
    """Pairs x features."""
    result = np.empty((len(features), len(rows)), np.float32)
    flat: dict[tuple[int, ...], Array] = {}  # by shape, since some features are broadcast
    for line, values in zip(result, features.values(), strict=True):
        if (shape := values.shape) not in flat:
            flat[shape] = rows * (shape[0] > 1) * shape[1] + columns * (shape[1] > 1)
        line[:] = values.take(flat[shape])
    return result.T


def _marker_votes(kind: Kind, block: Block) -> Features:
    features: Features = {}
    for way in kind.row_resemblances:
        if (near := block.neighbours["rows"].by_resemblance.get(way.name)) is not None:
            features |= marker_votes(block, way.name, near)
    return features | kind.more_marker_votes(block)


def _target_votes(kind: Kind, block: Block) -> Features:
    features: Features = {}
    for way in kind.column_resemblances:
        if (near := block.neighbours["columns"].by_resemblance.get(way.name)) is not None:
            features |= target_votes(block, way.name, near)
    return features | kind.more_target_votes(block)
