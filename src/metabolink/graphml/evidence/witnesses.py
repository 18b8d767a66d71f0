"""For each kind of reason, the gene, marker or disease that bears it out best."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Dataset, Diseases, Side
from metabolink.graphml.evidence.traits import Near
from metabolink.graphml.evidence.vectors import by_row
from metabolink.graphml.paths import Node, Path
from metabolink.graphml.tasks import TASKS

LINKED_TO, LINKED_FROM = "-[:ASSOCIATED_WITH]->", "<-[:ASSOCIATED_WITH]-"

_PAIRS_AT_ONCE = 2000


@dataclass(frozen=True)
class Reason:
    kind: str
    sentence: str
    paths: tuple[Path, ...]
    weak: bool = False


# A finder takes a scene and pairs in it, and yields the pairs' numbers with their reasons.
Found = Iterator[tuple[int, Reason]]


@dataclass(eq=False)
class Scene:
    """The entities that are asked about, beside the data that the model was fitted on."""

    data: Dataset
    rows: Side
    columns: Side
    row_places: Array  # positions in the data; -1 for a new entity, as in the next
    column_places: Array
    near_rows: Near  # the model's own neighbours, if it has any
    near_columns: Near

    @cached_property
    def markers(self) -> csr_array:
        """Asked columns x fitted rows: the known links."""
        return by_row(self.data.profiles("columns")[self.column_places], self.column_places >= 0)

    @cached_property
    def targets(self) -> csr_array:
        """Asked rows x fitted columns: the known links."""
        return by_row(self.data.links[self.row_places], self.row_places >= 0)

    def row(self, position: int) -> Node:
        return self._node(TASKS[self.data.task].row_label, self.rows, position)

    def column(self, position: int) -> Node:
        side = self.columns
        is_term = isinstance(side, Diseases) and (term := side.terms[position]) >= 0
        if (
            isinstance(side, Diseases)
            and is_term
            and side.ids[position] == side.all_terms.ids[term]
        ):
            return self._node("DiseaseTerm", side, position)
        return self._node(TASKS[self.data.task].target_label, side, position)

    def fitted_row(self, position: int) -> Node:
        return self._node(TASKS[self.data.task].row_label, self.data.rows, position)

    def fitted_column(self, position: int) -> Node:
        return self._node(TASKS[self.data.task].target_label, self.data.columns, position)

    @staticmethod
    def _node(label: str, side: Side, position: int) -> Node:
        return Node(label, side.ids[position], side.names[position])


def best_between(
    left: csr_array, rows: Array, right: csr_array, columns: Array, barred: Array | None = None
) -> tuple[Array, Array, Array]:
    """The pairs for which some k has left[row, k] * right[column, k] > 0; the best k; its product.

    `barred` names, for each pair, a k that does not count.
    """
    found = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        both = (left[rows[part]] * right[columns[part]]).tocoo()
        pair, middle, value = both.row + start, both.col, both.data
        order = np.lexsort((middle, -value, pair))
        order = order[value[order] > 0]
        if barred is not None:
            order = order[middle[order] != barred[pair[order]]]
        best = order[np.unique(pair[order], return_index=True)[1]]
        found.append((pair[best], middle[best], value[best]))
    pairs, middles, values = (np.concatenate(parts) for parts in zip(*found, strict=True))
    return pairs, middles, values
