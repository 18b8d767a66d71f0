"""All that is known of a block of pairs, apart from the links."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from metabolink.errors import InputError
from metabolink.graphml.data import Array, Dataset, Diseases, Metabolites, Side
from metabolink.graphml.evidence import traits
from metabolink.graphml.evidence.direct import Features, direct_features, suspects
from metabolink.graphml.evidence.traits import Near

_CELLS_AT_ONCE = 600_000


@dataclass(eq=False)
class Clues:
    rows: Array  # positions among the fitted; -1 for a new entity, as in the next
    columns: Array
    near_rows: Near
    near_columns: Near
    direct: Features

    def take(self, rows: Array | None = None, columns: Array | None = None) -> Clues:
        part = self
        if rows is not None:
            near = {kind: matrix[rows] for kind, matrix in part.near_rows.items()}
            direct = {name: v[rows] if len(v) > 1 else v for name, v in part.direct.items()}
            part = replace(part, rows=part.rows[rows], near_rows=near, direct=direct)
        if columns is not None:
            near = {kind: matrix[columns] for kind, matrix in part.near_columns.items()}
            direct = {n: v[:, columns] if v.shape[1] > 1 else v for n, v in part.direct.items()}
            part = replace(part, columns=part.columns[columns], near_columns=near, direct=direct)
        return part

    def parts(self) -> Iterator[tuple[Array, Clues]]:
        """Some columns at a time, so that their features fit in memory."""
        width = len(self.columns)
        count = min(len(self.rows) * width // _CELLS_AT_ONCE + 1, max(width, 1))
        for columns in np.array_split(np.arange(width), count):
            yield columns, self if count == 1 else self.take(columns=columns)

    def by_structure_alone(self) -> Clues:
        """The same metabolites, as if only their SMILES were given."""
        near = {
            kind: matrix if kind in ("structure", "fragments") else csr_array(matrix.shape)
            for kind, matrix in self.near_rows.items()
            if kind not in ("all", "regression")
        }
        near = traits.combined(near, self.near_rows)
        direct = {
            name: values if name.startswith(_NOT_OF_THE_RECORD) else np.zeros((1, 1), np.float32)
            for name, values in self.direct.items()
        }
        return replace(self, near_rows=near, direct=direct)


_NOT_OF_THE_RECORD = ("background/disease", "background/size")


@dataclass(eq=False)
class Knowledge:
    """What a stored model keeps of its metabolites and diseases: the part that is slow to build."""

    rows: Metabolites
    columns: Diseases
    text: bool
    structures: csr_array
    suspects: csr_array
    near_rows: Near
    near_columns: Near

    @classmethod
    def of(cls, data: Dataset, text: bool) -> Knowledge:
        rows, columns = _metabolites(data.rows), _diseases(data.columns)
        structures = rows.remember("fragments", lambda: traits.fragments(rows.smiles))
        knowledge = cls(rows, columns, text, structures, csr_array((0, 0)), {}, {})
        knowledge.suspects = suspects(knowledge._all_direct())
        of_rows = traits.metabolite_traits(rows, structures, text)
        knowledge.near_rows = traits.combined(traits.near_metabolites(of_rows, of_rows))
        of_columns = traits.disease_traits(columns, rows.all_genes, knowledge.suspects, text)
        knowledge.near_columns = traits.combined(
            traits.near_diseases(of_columns, of_columns, columns.twins)
        )
        return knowledge

    def clues(self, rows: Array, columns: Array) -> Clues:
        """Of fitted entities. For a few pairs, only their own direct evidence is worked out."""
        if len(rows) * len(columns) * 4 > len(self.rows) * len(self.columns):
            return self._clues(self._all_direct()).take(rows, columns)
        direct = self._direct(
            self.rows.take(rows), self.columns.take(columns), self.structures[rows]
        )
        return replace(self._clues({}).take(rows, columns), direct=direct)

    def clues_of_new_rows(self, new: Side, columns: Array) -> Clues:
        new = _metabolites(new)
        structures = new.remember("fragments", lambda: traits.fragments(new.smiles))
        near = traits.near_metabolites(
            traits.metabolite_traits(new, structures, self.text),
            traits.metabolite_traits(self.rows, self.structures, self.text),
        )
        near = traits.combined(near, self.near_rows)
        direct = self._direct(new, self.columns.take(columns), structures)
        fitted = self._clues({}).take(columns=columns)
        return replace(fitted, rows=np.full(len(new), -1), near_rows=near, direct=direct)

    def clues_of_new_columns(self, new: Side) -> Clues:
        new, genes = _diseases(new), self.rows.all_genes
        direct = self._direct(self.rows, new, self.structures)
        near = traits.near_diseases(
            traits.disease_traits(new, genes, suspects(direct), self.text),
            traits.disease_traits(self.columns, genes, self.suspects, self.text),
        )
        near = traits.combined(near, self.near_columns)
        return replace(self._clues(direct), columns=np.full(len(new), -1), near_columns=near)

    def _clues(self, direct: Features) -> Clues:
        positions = np.arange(len(self.rows)), np.arange(len(self.columns))
        return Clues(*positions, self.near_rows, self.near_columns, direct)

    def _all_direct(self) -> Features:
        return self.rows.remember(
            ("direct", self.columns, self.text),
            lambda: self._direct(self.rows, self.columns, self.structures),
        )

    def _direct(self, rows: Metabolites, columns: Diseases, structures: csr_array) -> Features:
        size = np.log1p(structures.sum(axis=1))[:, None]
        direct = direct_features(rows, columns, (self.rows, self.columns), self.text)
        return direct | {"background/size": size}


def _metabolites(side: Side) -> Metabolites:
    if not isinstance(side, Metabolites):
        raise InputError(f"evidence needs metabolites as rows, not a {type(side).__name__}.")
    return side


def _diseases(side: Side) -> Diseases:
    if not isinstance(side, Diseases):
        raise InputError(f"evidence needs diseases as columns, not a {type(side).__name__}.")
    return side
