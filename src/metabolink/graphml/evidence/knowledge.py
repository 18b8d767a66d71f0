"""What a stored model keeps of its metabolites and diseases: the part that is slow to build."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Axis, Dataset, Diseases, Metabolites, Remembering, Side
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.annotations import Annotations, fingerprints
from metabolink.graphml.evidence.block import NEW, Block
from metabolink.graphml.evidence.direct import Direct
from metabolink.graphml.evidence.kinds import KINDS
from metabolink.graphml.evidence.neighbours import Neighbourhood, Resemblance, neighbourhood
from metabolink.graphml.tasks import DISEASE
from metabolink.graphml.threads import thread_map, together

_CANDIDATES = 100  # metabolites that are kept for each disease
_SMALL_SHARE = 0.25  # of all pairs: for fewer, only their own direct features are worked out


@dataclass(eq=False)
class Knowledge:
    fitted: Annotations
    text: bool
    neighbours: dict[Axis, Neighbourhood]

    @classmethod
    def of(cls, data: Dataset, text: bool) -> Knowledge:
        rows, columns = cast(Metabolites, data.rows), cast(Diseases, data.columns)
        fitted = Annotations(rows, columns, rows, columns, _fingerprints(rows), csr_array((0, 0)))
        knowledge = cls(fitted, text, {})

        def of_columns() -> Neighbourhood:  # mostly Python's work, while the rows' is NumPy's
            fitted.candidates = _candidates(knowledge._all_direct())
            return knowledge._neighbourhood(fitted, "columns")

        knowledge.neighbours["columns"], knowledge.neighbours["rows"] = together(
            of_columns, lambda: knowledge._neighbourhood(fitted, "rows")
        )
        return knowledge

    def block(self, data: Dataset, rows: Side | Array, columns: Side | Array) -> Block:
        """As `Block.between`, with neighbours and direct features."""
        fitted = self.fitted
        if isinstance(rows, Side):
            if isinstance(columns, Side):
                return self._with_new_rows(self.block(data, np.arange(1), columns), rows)
            # Once new rows are scored against all columns, reasons and directions use that block.
            widest: list[Block] = rows.remember(("widest block", self), list)
            if widest:
                return widest[0].take(columns=columns)
            whole = replace(Block.of(data), neighbours=self.neighbours)
            block = self._with_new_rows(whole.take(columns=columns), rows)
            if block.columns is data.columns:
                widest.append(block)
            return block
        if isinstance(columns, Side):
            block = columns.remember(("block", self), lambda: self._of_new_columns(data, columns))
            return block.take(rows)
        whole = replace(Block.of(data), neighbours=self.neighbours)
        if len(rows) * len(columns) > _SMALL_SHARE * len(data.rows) * len(data.columns):
            return replace(whole, direct=self._all_direct()).take(rows, columns)
        block = whole.take(rows, columns)
        asked = replace(fitted, rows=block.metabolites, columns=block.diseases)
        asked.fingerprints = fitted.fingerprints[rows]
        return replace(block, direct=self._direct(asked))

    def _with_new_rows(self, block: Block, rows: Side) -> Block:
        block = replace(block, rows=rows, row_positions=np.full(len(rows), NEW))
        asked = replace(self.fitted, rows=block.metabolites, columns=block.diseases)
        asked.fingerprints = _fingerprints(block.metabolites)
        near = dict(block.neighbours)
        near["rows"] = self._neighbourhood(asked, "rows")
        return replace(block, neighbours=near, direct=self._direct(asked))

    def _of_new_columns(self, data: Dataset, columns: Side) -> Block:
        asked = replace(self.fitted, columns=cast(Diseases, columns))
        direct = self._direct(asked)
        asked.candidates = _candidates(direct)
        near = dict(self.neighbours)
        near["columns"] = self._neighbourhood(asked, "columns")
        block = replace(Block.of(data, columns=columns), neighbours=near, direct=direct)
        block.of_rows = data.remember(("of all rows", self), Remembering)  # for every new column
        return block

    def by_structure_alone(self, block: Block) -> Block:
        """The same metabolites, as if only their SMILES were given."""
        kept = {way.name for way in self._resemblances("rows") if way.of_structure}
        near = {
            name: matrix if name in kept else csr_array(matrix.shape)
            for name, matrix in block.neighbours["rows"].by_resemblance.items()
        }
        neighbours = dict(block.neighbours)
        neighbours["rows"] = neighbourhood(near, self.neighbours["rows"])
        direct = block.direct.only(lambda kind: kind.of_structure)
        return replace(block, neighbours=neighbours, direct=direct)

    def _resemblances(self, axis: Axis) -> list[Resemblance]:
        ways = [
            way
            for kind in KINDS[DISEASE.name]
            for way in (kind.row_resemblances if axis == "rows" else kind.column_resemblances)
            if (self.text or not way.reads_text) and way.applies(self.fitted)
        ]
        return sorted(ways, key=lambda way: (way.reads_others, way.reads_text))

    def _neighbourhood(self, asked: Annotations, axis: Axis) -> Neighbourhood:
        near: dict[str, csr_array] = {}
        for way in self._resemblances(axis):
            near[way.name] = way.nearest(asked, self.fitted, near)
        return neighbourhood(near, self.neighbours.get(axis))

    def _all_direct(self) -> Direct:
        key = ("direct", self.fitted.columns, self.text)
        return self.fitted.rows.remember(key, lambda: self._direct(self.fitted))

    def _direct(self, asked: Annotations) -> Direct:
        kinds = [kind for kind in KINDS[DISEASE.name] if self.text or not kind.reads_text]
        found = thread_map(lambda kind: kind.direct(asked), kinds)
        features = {
            (kind, name): values
            for kind, own in zip(kinds, found, strict=True)
            for name, values in own.items()
        }
        return Direct.of(features, (len(asked.rows), len(asked.columns)))


def _fingerprints(side: Metabolites) -> csr_array:
    return side.remember("fingerprints", lambda: fingerprints(side.smiles))


def _candidates(direct: Direct) -> csr_array:
    """Diseases x metabolites: those that the direct evidence points at."""
    total = sum(
        kind.points_at(partial(direct.matrix, kind))
        for kind in dict.fromkeys(kind for kind, _ in direct.keys)
        if kind.points_at
    )
    return sparse.strongest(np.ascontiguousarray(np.transpose(total)), _CANDIDATES)
