"""DTINet (Luo et al. 2017): squared-loss inductive matrix completion on clusDCA features."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from metabolink.graphml.data import Array, Dataset
from metabolink.graphml.models.base import setting
from metabolink.graphml.models.ilmf import DISEASE_SIZES, InductiveModel
from metabolink.graphml.similarity import Similarity


@dataclass(eq=False, kw_only=True)
class Dtinet(InductiveModel):
    """Minimises |Y - X W H' Z'|^2 + l2 (|W|^2 + |H|^2) by exact alternating steps."""

    name = "dtinet"
    task_defaults: ClassVar = {"disease": DISEASE_SIZES}
    grids = ({"l2": (1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0), "rank": (5, 12, 25, 50)},)

    rank: int = setting(12, low=1)
    l2: float = setting(8.0, low=1e-6)
    rounds: int = setting(30, low=1)

    def _factorise(
        self, data: Dataset, rows: Similarity, columns: Similarity
    ) -> tuple[Array, Array]:
        x, z = (features.astype(np.float64) for features in self.features_.values())
        target = x.T @ (data.links @ z)
        h = np.random.default_rng(self.seed).standard_normal((z.shape[1], self.rank))
        for _ in range(self.rounds):
            w = self._best_projection(x, z @ h, target @ h)
            h = self._best_projection(z, x @ w, target.T @ w)
        return (x @ w).astype(np.float32), (z @ h).astype(np.float32)

    def _best_projection(self, features: Array, others: Array, target: Array) -> Array:
        """Solves F'F P O'O + l2 P = target. clusDCA's F'F is diagonal."""
        values, basis = np.linalg.eigh(others.T @ others)
        scales = (features * features).sum(axis=0)[:, None] * values + self.l2
        projection: Array = (target @ basis / scales) @ basis.T
        return projection
