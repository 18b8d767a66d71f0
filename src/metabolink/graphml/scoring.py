"""The one way from a fitted model to scored pairs, whether their ends are fitted or new."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from metabolink.graphml.data import Array, Side
from metabolink.graphml.models.base import Model
from metabolink.graphml.ranking import known_pairs, ranks


@dataclass(eq=False)
class ScoredPairs:
    """Its arrays are rows x columns. The rows are all fitted ones, or all new."""

    model: Model
    basis: Literal["links", "new_metabolite", "new_target"]
    rows: Side
    columns: Side
    column_positions: Array  # among the fitted columns; -1 for a new one
    scores: Array
    known: Array
    tested: Array  # by a study, so that a pair that is not known is a negative result

    def ranks(self, rows: Array, columns: Array) -> Array:
        """These pairs' places in their columns. 0 if known, and for a new row on its own."""
        if self.basis == "new_metabolite" and len(self.rows) == 1:
            return np.zeros(len(rows), int)
        result, new = np.zeros(len(rows), int), ~self.known[rows, columns]
        used, places = np.unique_inverse(columns[new])
        result[new] = ranks(self.scores[:, used], self.known[:, used])[rows[new], places]
        return result


def score_pairs(
    model: Model, new_rows: Side | None = None, columns: Side | Array | None = None
) -> ScoredPairs:
    """`columns` is new ones, or positions among the fitted. Only one side may be new."""
    data = model.data_
    if isinstance(columns, Side):
        scores, nowhere = model.score_new_columns(columns), np.full(len(columns), -1)
        none = np.zeros(scores.shape, bool)
        return ScoredPairs(model, "new_target", data.rows, columns, nowhere, scores, none, none)
    positions = np.arange(len(data.columns)) if columns is None else columns
    fitted = data.columns.take(positions)
    if new_rows is not None:
        scores = model.score_new_rows(new_rows, positions)
        none = np.zeros(scores.shape, bool)
        return ScoredPairs(model, "new_metabolite", new_rows, fitted, positions, scores, none, none)
    tested = np.broadcast_to(False if data.tested is None else data.tested, data.links.shape)
    at = slice(None) if columns is None else columns  # a slice copies nothing
    scores, known, tested = (whole[:, at] for whole in (model.scores(), known_pairs(data), tested))
    return ScoredPairs(model, "links", data.rows, fitted, positions, scores, known, tested)
