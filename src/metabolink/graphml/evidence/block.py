"""Some rows by some columns, with all that is known of them. Features and reasons both read it."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import TypeVar, cast

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import (
    Array,
    Axis,
    Dataset,
    Diseases,
    Metabolites,
    Remembering,
    Side,
    remembered,
)
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.direct import Direct
from metabolink.graphml.evidence.links import KnownLinks, rows_at
from metabolink.graphml.evidence.neighbours import Neighbourhood
from metabolink.graphml.paths import IMPLICATED, MAPPED_FROM, Node, Path
from metabolink.graphml.similarity.matrix import ratio
from metabolink.graphml.tasks import TASKS
from metabolink.graphml.threads import thread_map

NEW = -1  # the position of an entity that the model was not fitted on
_CELLS_AT_ONCE = 600_000

Result = TypeVar("Result")


@dataclass(eq=False)
class Block(Remembering):
    data: Dataset  # what the model was fitted on
    links: KnownLinks  # those of its links that may be seen
    rows: Side
    columns: Side
    row_positions: Array  # in the data, or NEW, as in the next
    column_positions: Array
    neighbours: dict[Axis, Neighbourhood] = field(default_factory=dict)
    direct: Direct = field(default_factory=Direct)
    # What depends on the rows and links alone. The parts of a block share it.
    of_rows: Remembering = field(default_factory=Remembering, init=False)

    @classmethod
    def of(cls, data: Dataset, rows: Side | None = None, columns: Side | None = None) -> Block:
        """The new entities that are given, and otherwise all fitted ones."""
        at_rows, at_columns = (
            np.arange(len(fitted)) if new is None else np.full(len(new), NEW)
            for new, fitted in ((rows, data.rows), (columns, data.columns))
        )
        links = data.remember("known links", lambda: KnownLinks(data.links))
        return cls(data, links, rows or data.rows, columns or data.columns, at_rows, at_columns)

    @classmethod
    def between(cls, data: Dataset, rows: Side | Array, columns: Side | Array) -> Block:
        """Each of `rows` and `columns` is new entities, or positions among the fitted ones."""
        block = cls.of(data, *(one if isinstance(one, Side) else None for one in (rows, columns)))
        return block.take(*(None if isinstance(one, Side) else one for one in (rows, columns)))

    def take(self, rows: Array | None = None, columns: Array | None = None) -> Block:
        if rows is not None and np.array_equal(rows, np.arange(len(self.rows))):
            rows = None
        if columns is not None and np.array_equal(columns, np.arange(len(self.columns))):
            columns = None
        part = replace(self, neighbours=dict(self.neighbours))
        if rows is None:
            part.of_rows = self.of_rows
        else:
            part.rows, part.row_positions = self.rows.take(rows), self.row_positions[rows]
        if columns is not None:
            part.columns = self.columns.take(columns)
            part.column_positions = self.column_positions[columns]
        part.direct = self.direct.take(rows, columns)
        for axis, near in self.neighbours.items():
            if (positions := rows if axis == "rows" else columns) is not None:
                part.neighbours[axis] = near.take(positions)
        return part

    def parts(self) -> list[Array]:
        """The columns, in groups whose features fit in memory."""
        width = len(self.columns)
        count = min(len(self.rows) * width // _CELLS_AT_ONCE + 1, max(width, 1))
        return np.array_split(np.arange(width), count)

    def map_parts(self, work: Callable[[Array, Block], Result]) -> list[Result]:
        """On all cores. `work` gets a part's columns, and the part."""
        return thread_map(lambda columns: work(columns, self.take(columns=columns)), self.parts())

    @property
    def metabolites(self) -> Metabolites:
        return cast(Metabolites, self.rows)

    @property
    def diseases(self) -> Diseases:
        return cast(Diseases, self.columns)

    @property
    def fitted_metabolites(self) -> Metabolites:
        return cast(Metabolites, self.data.rows)

    @property
    def fitted_diseases(self) -> Diseases:
        return cast(Diseases, self.data.columns)

    def of_columns(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """What depends on the columns and links alone. For all columns, each new row reuses it."""
        is_kept = self.columns is self.data.columns and self.row_positions.max(initial=NEW) == NEW
        return self.links.remember(key, compute) if is_kept else compute()

    @remembered
    def markers(self) -> csr_array:
        """Columns x fitted rows: the known links."""
        return rows_at(self.links.by_target, self.column_positions)

    @property
    def targets(self) -> csr_array:
        """Rows x fitted columns: the known links."""
        links = self.links.matrix
        return self.of_rows.remember("targets", lambda: rows_at(links, self.row_positions))

    @property
    def damped_targets(self) -> csr_array:
        links = self.links.damped
        return self.of_rows.remember("damped", lambda: rows_at(links, self.row_positions))

    @remembered
    def marker_cosine(self) -> Array:
        """Columns x fitted columns: how far they have the same markers."""
        return self.links.marker_cosine(self.column_positions)

    def mean_of_neighbours(self, values: Array | csr_array) -> Array:
        """For each row, over its linked neighbours, of which the nearest count most.

        `values` has one row for each fitted one, which is zero where that has no link.
        """
        near = self.neighbours["rows"]
        weights = near.remember("squared", lambda: sparse.powered(near.overall, 2))
        linked = (self.links.row_degrees > 0).astype(np.float32)
        totals = self.of_rows.remember("totals", lambda: weights @ linked)
        if isinstance(values, np.ndarray):
            return ratio(weights @ values, totals)
        return ratio(sparse.dense_product(csr_array(values.T), near.transposed(weights)), totals).T

    @property
    def neighbours_targets(self) -> Array:
        """Rows x fitted columns: the mean of the neighbours' links."""
        links = self.links.damped
        return self.of_rows.remember("neighbours", lambda: self.mean_of_neighbours(links))

    def row(self, position: int, *, fitted: bool = False) -> Node:
        side = self.data.rows if fitted else self.rows
        return Node(TASKS[self.data.task].row_label, side.ids[position], side.names[position])

    def column(self, position: int, *, fitted: bool = False) -> Node:
        side = self.data.columns if fitted else self.columns
        label = side.label if isinstance(side, Diseases) else TASKS[self.data.task].target_label
        return Node(label, side.ids[position], side.names[position])

    def gene(self, position: int) -> Node:
        symbol = self.metabolites.all_genes.ids[position]
        return Node("Gene", symbol, symbol)

    def pathway(self, position: int) -> Node:
        side = self.metabolites
        return Node("Pathway", side.pathway_ids[position], side.pathway_names[position])

    def term(self, position: int) -> Node:
        terms = self.diseases.all_terms
        return Node("DiseaseTerm", terms.ids[position], terms.names[position])

    def from_gene(self, gene: int, column: int) -> Path:
        """The way from one of a disease's own genes to the disease."""
        if self.diseases.label == "Gene":
            return (self.gene(gene),)
        if gene in sparse.members(self.diseases.genes, column):
            return (self.gene(gene), IMPLICATED, self.column(column))
        return (self.gene(gene), IMPLICATED, *self.from_term(column))

    def from_term(self, column: int) -> Path:
        """The way from a disease's term to the disease, as far as both are there."""
        target, term = self.column(column), self.diseases.terms[column]
        is_alone = target.label == "DiseaseTerm" or term < 0
        return (target,) if is_alone else (self.term(term), MAPPED_FROM, target)
