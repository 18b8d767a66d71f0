"""The one way from a fitted model to scored pairs, whether their ends are fitted or new."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from metabolink.graphml.data import Array, Resembling, Side
from metabolink.graphml.models.base import Model
from metabolink.graphml.ranking import known_pairs, ranks
from metabolink.graphml.signs import DOWN, UP, WORDS, Directions, listed_directions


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
        if self.has_new_rows and len(self.rows) == 1:
            return np.zeros(len(rows), int)
        result, new = np.zeros(len(rows), int), ~self.known[rows, columns]
        used, places = np.unique_inverse(columns[new])
        result[new] = ranks(self.scores[:, used], self.known[:, used])[rows[new], places]
        return result

    @property
    def has_new_rows(self) -> bool:
        return self.rows is not self.model.data_.rows

    def bases(self, rows: Array) -> Array:
        """The basis of each pair in these rows. A candidate from the reactions has no link."""
        candidates = self.model.data_.candidates
        if self.basis != "links" or candidates is None:
            return np.full(len(rows), self.basis, object)
        return np.where(candidates[rows], "new_metabolite", self.basis).astype(object)

    def in_crowd(self, rows: Array) -> Array:
        """Whether each row was left out of the model's core."""
        return np.asarray(~np.isin(rows, self.model.core_rows_) & (not self.has_new_rows))

    def in_model(self, rows: Array, columns: Array) -> tuple[Side | Array, Side | Array]:
        """These distinct, ordered rows and columns as new entities, or as positions in the core."""
        of_rows: Side | Array = self.model.core_rows_.searchsorted(rows)
        of_columns: Side | Array = self.column_positions[columns]
        if self.has_new_rows:  # a side remembers what was worked out for it
            of_rows = self.rows if len(rows) == len(self.rows) else self.rows.take(rows)
        if self.basis == "new_target":
            is_all = len(columns) == len(self.columns)
            of_columns = self.columns if is_all else self.columns.take(columns)
        return of_rows, of_columns

    def predicted_directions(self, rows: Array, columns: Array) -> Directions:
        result, asked = Directions.unknown(len(rows)), ~self.in_crowd(rows)
        if not asked.any() or any(isinstance(s, Resembling) for s in (self.rows, self.columns)):
            return result
        used_rows, row_places = np.unique_inverse(rows[asked])
        used_columns, column_places = np.unique_inverse(columns[asked])
        if found := self.model.directions(*self.in_model(used_rows, used_columns)):
            for whole, part in zip(result, found, strict=True):
                whole[asked] = part[row_places, column_places]
        return result

    def directions(self, rows: Array, columns: Array) -> dict[str, pa.Array]:
        """The columns `direction` and `direction_score`, the chance of up.

        A known link has its sources' direction or none, as a guess would pass for theirs. It has a
        score only where they give none.
        """
        signs, chances = self.predicted_directions(rows, columns)
        ways = np.array([0, UP, DOWN], np.int8)[signs]
        known = np.flatnonzero(self.known[rows, columns])
        fitted = self.column_positions[columns[known]]
        listed = listed_directions(self.model.data_, rows[known], fitted)
        ways[known], chances[known[listed > 0]] = listed, np.nan
        return {
            "direction": pa.DictionaryArray.from_arrays(ways - 1, WORDS, mask=ways == 0),
            "direction_score": pa.array(chances.astype(np.float64).round(3), from_pandas=True),
        }


def score_pairs(
    model: Model, new_rows: Side | None = None, columns: Side | Array | None = None
) -> ScoredPairs:
    """`columns` is new ones, or positions among the fitted."""
    data = model.data_
    if isinstance(columns, Side):
        if new_rows is None:
            rows, scores = data.rows, model.score_new_columns(columns)
        else:
            rows, scores = new_rows, model.score_new_pairs(new_rows, columns)
        nowhere, none = np.full(len(columns), -1), np.zeros(scores.shape, bool)
        return ScoredPairs(model, "new_target", rows, columns, nowhere, scores, none, none)
    if new_rows is not None:
        positions = np.arange(len(data.columns)) if columns is None else columns
        fitted = data.columns.take(positions)
        scores = model.score_new_rows(new_rows, positions)
        none = np.zeros(scores.shape, bool)
        return ScoredPairs(model, "new_metabolite", new_rows, fitted, positions, scores, none, none)
    return fitted_pairs(model, model.scores(), columns)


def fitted_pairs(model: Model, scores: Array, columns: Array | None = None) -> ScoredPairs:
    """From all of the model's scores, those of these columns."""
    data = model.data_
    positions = np.arange(len(data.columns)) if columns is None else columns
    tested = np.broadcast_to(False if data.tested is None else data.tested, data.links.shape)
    at = slice(None) if columns is None else columns  # a slice copies nothing
    scores, known, tested = (whole[:, at] for whole in (scores, known_pairs(data), tested))
    return ScoredPairs(
        model, "links", data.rows, data.columns.take(positions), positions, scores, known, tested
    )
