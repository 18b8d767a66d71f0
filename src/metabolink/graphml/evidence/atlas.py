"""Gaussian process estimates for the atlas, where correlated measures respond to the same drugs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metabolink.graphml.data import Array, Correlated, Side
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features

_MEASURE_SHARPNESS, _DRUG_SHARPNESS = 4, 3  # how fast the kernels fall from 1
_LEVEL_VARIANCE = 0.3  # each column has a level of its own
TINY = 1e-9


@dataclass(eq=False)
class Atlas:
    """Arrays over all fitted measures and drugs."""

    links: Array
    correlations: Array  # of the measures

    @classmethod
    def of(cls, block: Block) -> "Atlas":
        known, measures = block.links, correlations(block.data.rows)
        return known.remember(
            "atlas", lambda: cls(known.matrix.toarray().astype(np.float64), measures)
        )

    def from_measures(self, kernel: Array, values: Array, noise: float = 1.0) -> Array:
        return estimates(kernel, values, self.links.sum(axis=1) > 0, noise)

    def from_drugs(self, kernel: Array, values: Array, noise: float = 1.0) -> Array:
        return estimates(kernel, values.T, self.links.sum(axis=0) > 0, noise).T

    @cached_property
    def smoothed(self) -> Array:
        return self.from_measures(np.exp(_MEASURE_SHARPNESS * (self.correlations - 1)), self.links)

    @cached_property
    def filled(self) -> Array:
        """The links, with those that seem to be missing."""
        return np.asarray(np.maximum(self.links, np.clip(self.smoothed, 0, 1) ** 2))

    @cached_property
    def drug_kernel(self) -> Array:
        """How far two drugs affect the same measures."""
        unit = self.filled.T / (np.linalg.norm(self.filled.T, axis=1, keepdims=True) + TINY)
        return np.asarray(np.exp(_DRUG_SHARPNESS * (unit @ unit.T - 1)))


def correlations(side: Side) -> Array:
    networks = side.networks if isinstance(side, Correlated) else {}
    return networks.get("correlation", np.eye(len(side)))


def cut_to(block: Block, features: Features) -> Features:
    """The block's part of features that cover the whole atlas."""
    part, shape = np.ix_(block.row_positions, block.column_positions), block.data.links.shape
    return {n: np.broadcast_to(v, shape)[part].astype(np.float32) for n, v in features.items()}


def estimates(kernel: Array, values: Array, linked: Array, noise: float = 1.0) -> Array:
    """Each row's values as a Gaussian process expects them from the other linked rows."""
    kernel = kernel + _LEVEL_VARIANCE
    precision = np.linalg.inv(kernel[linked][:, linked] + noise * np.eye(linked.sum()))
    solved = precision @ values[linked]
    result: Array = kernel[:, linked] @ solved
    result[linked] = values[linked] - solved / np.diag(precision)[:, None]
    return result
