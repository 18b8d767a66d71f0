"""IMCMDA (Chen et al. 2018): non-negative inductive completion, with similarities as features."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from metabolink.graphml.data import Array, Axis, Dataset
from metabolink.graphml.models.base import DENSE_LIMIT, setting
from metabolink.graphml.models.factors import POWERS_OF_TWO, FactorModel, multiplicative_step
from metabolink.graphml.similarity import Similarity, gip


@dataclass(eq=False, kw_only=True)
class Imcmda(FactorModel):
    """Minimises |Y - A W H' B'|^2 + l2 (|W|^2 + |H|^2) over W, H >= 0."""

    name = "imcmda"
    most_entities = DENSE_LIMIT
    grids = ({"l2": POWERS_OF_TWO, "rank": (12, 25, 50, 100)},)

    rank: int = setting(100, low=1)
    l2: float = setting(1.0)
    rounds: int = setting(999, low=1)

    def _factorise(
        self, data: Dataset, rows: Similarity, columns: Similarity
    ) -> tuple[Array, Array]:
        a, b = _integrated(data, "rows", rows), _integrated(data, "columns", columns)
        random = np.random.default_rng(self.seed)
        w, h = (random.random((len(side), self.rank), np.float32) / len(side) for side in (a, b))
        target, a_squared, b_squared = a @ (data.links @ b), a @ a, b @ b
        bbh = b_squared @ h
        for _ in range(self.rounds):
            multiplicative_step(w, target @ h, a_squared @ w @ (h.T @ bbh) + self.l2 * w)
            aw = a @ w
            multiplicative_step(h, target.T @ w, bbh @ (aw.T @ aw) + self.l2 * h)
            bbh = b_squared @ h
        return a @ w, b @ h


def _integrated(data: Dataset, axis: Axis, similarity: Similarity) -> Array:
    """The given similarity, and the GIP kernel for pairs that have none."""
    given = similarity.dense()
    return np.where(given > 0, given, gip(data.profiles(axis)).dense())
