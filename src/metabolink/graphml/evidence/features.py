"""Asks every kind of evidence for its features.

A new row is never described by links of its own, nor is a new column, so their features do not
even show whether they have any.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from metabolink.graphml.data import Array
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.direct import Direct, Key, gather
from metabolink.graphml.evidence.kind import Features, Kind, marker_votes, target_votes
from metabolink.graphml.evidence.kinds import KINDS

Case = Literal["warm", "new row", "new column"]


@dataclass(eq=False)
class Description:
    """All features of a block's pairs."""

    direct: Direct
    of_links: dict[Key, Array]  # each broadcasts to rows x columns

    @property
    def kinds(self) -> list[Kind]:
        return [kind for kind, _ in (*self.direct.keys, *self.of_links)]

    @property
    def names(self) -> list[str]:
        return [f"{kind.name}/{name}" for kind, name in (*self.direct.keys, *self.of_links)]

    def table(self, rows: Array, columns: Array) -> Array:
        """Pairs x features."""
        count = len(self.direct.keys)
        lines = np.empty((count + len(self.of_links), len(rows)), np.float32)
        self.direct.fill(lines[:count], rows, columns)
        gather([*self.of_links.values()], rows, columns, [*lines[count:]])
        return lines.T


def describe(block: Block, case: Case) -> Description:
    stages: list[Callable[[Kind], Features]] = [lambda kind: kind.from_neighbours(block)]
    if case != "new column":
        stages += [lambda kind: kind.from_markers(block), lambda kind: _marker_votes(kind, block)]
    if case != "new row":
        stages += [lambda kind: kind.from_targets(block), lambda kind: _target_votes(kind, block)]
    if case == "warm":
        stages.append(lambda kind: kind.from_both(block))
    of_links = {
        (kind, name): np.ascontiguousarray(values, np.float32)
        for stage in stages
        for kind in KINDS[block.data.task]
        for name, values in stage(kind).items()
    }
    return Description(block.direct, of_links)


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
