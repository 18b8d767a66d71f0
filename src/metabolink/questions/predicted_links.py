"""The links that are stored with a fitted model, as tables."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from metabolink.errors import InputError
from metabolink.graphml.data import Array, Axis, Dataset
from metabolink.graphml.evidence.reasons import best_reasons
from metabolink.graphml.models.base import Model
from metabolink.graphml.ranking import best_of_both, cells_of, rounded
from metabolink.graphml.scoring import ScoredPairs, score_pairs
from metabolink.graphml.similarity import nearest_neighbours
from metabolink.store.links import Neighbours


@dataclass(frozen=True)
class BestPairs:
    pairs: ScoredPairs
    rows: Array
    columns: Array
    ranks: Array

    @classmethod
    def of(
        cls, model: Model, top: int, metabolite_top: int, rejected: set[tuple[str, str]]
    ) -> BestPairs:
        pairs = score_pairs(model)
        if not np.isfinite(pairs.scores).all():
            raise InputError(f"{model.name} diverged with these settings. Nothing was changed.")
        settled = pairs.known | cells_of(model.data_, rejected)
        return cls(pairs, *best_of_both(pairs.scores, settled, top, metabolite_top))

    def parts(self) -> list[BestPairs]:
        """Those of crowds come first: they are many, and their reasons take no time."""
        in_crowd = self.pairs.in_crowd(self.rows)
        return [
            BestPairs(self.pairs, self.rows[some], self.columns[some], self.ranks[some])
            for some in (in_crowd, ~in_crowd)
            if some.any()
        ]

    def table(self) -> pa.Table:
        pairs, rows, columns = self.pairs, self.rows, self.columns
        directions = pairs.directions(rows, columns)
        return pa.table(
            {
                "start": pa.array(pairs.rows.ids).take(rows),
                "end": pa.array(pairs.columns.ids).take(columns),
                "score": rounded(pairs.scores[rows, columns]),
                "rank": self.ranks,
                "reason": pa.array(best_reasons(pairs, rows, columns), pa.string()),
                "basis": pa.array(pairs.bases(rows), pa.string()),
                "direction": directions["direction"].cast(pa.string()),
                "direction_score": directions["direction_score"],
            }
        )


def neighbours(data: Dataset, axis: Axis, count: int) -> Neighbours:
    kind, indices, scores = nearest_neighbours(data, axis, count)
    own, place = np.nonzero(scores > 0)
    ids = pa.array(data.side(axis).ids)
    ends = {"start": ids.take(own), "end": ids.take(indices[own, place])}
    return kind, pa.table(ends | {"score": rounded(scores[own, place])})
