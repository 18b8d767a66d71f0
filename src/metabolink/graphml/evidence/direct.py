"""The features that need no link. All folds and parts read one copy of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Remembering

Kind = Any  # kind.py's, which is built on this module
Key = tuple[Kind, str]
_NOTHING = np.zeros((1, 1), np.float32)


@dataclass(eq=False)
class _Values(Remembering):
    dense: dict[Key, Array]  # each broadcasts to rows x columns
    # Most pairs have none of the sparse features. Their slot is 0, which holds zeros.
    sparse: dict[Key, Array]  # by slot
    slots: Array  # rows x columns


@dataclass(eq=False)
class Direct:
    """A view of some rows and columns."""

    values: _Values = field(default_factory=lambda: _Values({}, {}, _NOTHING))
    rows: Array = field(default_factory=lambda: np.zeros(0, int))
    columns: Array = field(default_factory=lambda: np.zeros(0, int))

    @classmethod
    def of(cls, features: dict[Key, Array | csr_array], shape: tuple[int, int]) -> Direct:
        dense = {k: v for k, v in features.items() if isinstance(v, np.ndarray)}
        entries = {k: csr_array(v).tocoo() for k, v in features.items() if k not in dense}
        slots = np.zeros(shape, np.int32)
        for one in entries.values():
            slots[one.coords] = 1
        filled = np.flatnonzero(slots)
        slots.flat[filled] = np.arange(1, len(filled) + 1)
        sparse = {key: np.zeros(len(filled) + 1, np.float32) for key in entries}
        for key, one in entries.items():
            sparse[key][slots[one.coords]] = one.data
        dense = {key: np.ascontiguousarray(values, np.float32) for key, values in dense.items()}
        return cls(_Values(dense, sparse, slots), np.arange(shape[0]), np.arange(shape[1]))

    @property
    def keys(self) -> list[Key]:
        return [*self.values.dense, *self.values.sparse]

    def take(self, rows: Array | None, columns: Array | None) -> Direct:
        """None stands for all."""
        if not self.keys:
            return self
        rows = self.rows if rows is None else self.rows[rows]
        return Direct(self.values, rows, self.columns if columns is None else self.columns[columns])

    def only(self, is_kept: Callable[[Kind], bool]) -> Direct:
        """With zeros for the other kinds, but for what describes columns alone."""
        dense = {
            key: values if is_kept(key[0]) or len(values) == 1 else _NOTHING
            for key, values in self.values.dense.items()
        }
        sparse = {key: values * is_kept(key[0]) for key, values in self.values.sparse.items()}
        return replace(self, values=_Values(dense, sparse, self.values.slots))

    def matrix(self, kind: Kind, name: str) -> Array:
        """It broadcasts to rows x columns. A feature whose source is not loaded is zero."""
        if (by_slot := self.values.sparse.get((kind, name))) is not None:
            return np.asarray(by_slot.take(self._cut(self.values.slots)))
        return self._cut(self.values.dense.get((kind, name), _NOTHING))

    def any_of(self, kind: Kind, rows: Array, columns: Array) -> Array:
        """Whether these pairs have any feature of this kind."""
        lines = np.empty((len(self.keys), len(rows)), np.float32)
        self.fill(lines, rows, columns)
        return np.asarray(lines[[of is kind for of, _ in self.keys]].any(axis=0))

    def evidence(self) -> Array:
        """The sum of the features that speak for single pairs."""
        values = self.values

        def add_up() -> Array:
            total = np.zeros(values.slots.shape, np.float32)
            if counted := [v.clip(0) for (kind, _), v in values.sparse.items() if kind.reasons]:
                total += np.sum(counted, axis=0)[values.slots]
            for (kind, _), one in values.dense.items():
                if kind.reasons and one.shape == total.shape:
                    total += one.clip(0)
            return total

        return self._cut(values.remember("evidence", add_up))

    def fill(self, lines: Array, rows: Array, columns: Array) -> None:
        """Writes these pairs' values into `lines`, features x pairs."""
        if not self.keys:
            return
        dense, sparse = self.values.dense.values(), self.values.sparse.values()
        slots, outputs = np.empty(len(rows), np.int32), [*lines[: len(dense)]]
        at = self.rows[rows], self.columns[columns]
        gather([*dense, self.values.slots], *at, [*outputs, slots])
        places = slots.astype(np.intp)
        for line, by_slot in zip(lines[len(dense) :], sparse, strict=True):
            by_slot.take(places, out=line, mode="clip")

    def _cut(self, values: Array) -> Array:
        for axis, positions in enumerate((self.rows, self.columns)):
            if values.shape[axis] > 1:  # an axis of length 1 is broadcast, and stays
                values = values.take(positions, axis)
        return values


def gather(matrices: list[Array], rows: Array, columns: Array, lines: Sequence[Array]) -> None:
    """Writes each matrix's values for these pairs into its line."""
    cells: dict[tuple[int, ...], Array] = {}  # by shape, since some matrices are broadcast
    for line, values in zip(lines, matrices, strict=True):
        if (shape := values.shape) not in cells:
            cells[shape] = rows * (shape[0] > 1) * shape[1] + columns * (shape[1] > 1)
        values.take(cells[shape], out=line, mode="clip")  # the default mode works on a copy
