"""What every model offers, and the part of it that they all share."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Protocol, Self, TypeVar

import numpy as np

from metabolink.errors import InputError, NotReadyError
from metabolink.graphml.data import Array, Dataset, Resembling, Side
from metabolink.graphml.models.crowds import core_rows, only_links, spread
from metabolink.graphml.signs import Directions
from metabolink.wording import option

DENSE_LIMIT = 10_000  # entities, for a model that holds matrices of all rows by all rows

Grid = Mapping[str, Sequence[Any]]
Number = TypeVar("Number", int, float)


class Scorer(Protocol):
    """All that `evaluate` needs, and so all that a user's own model has to offer."""

    def fit(self, data: Dataset) -> object: ...

    def scores(self) -> Array: ...


def setting(default: Number, low: float = 0, high: float = math.inf) -> Number:
    """A model's number, with the closed range that it must lie in."""
    return field(default=default, metadata={"range": (low, high)})


@dataclass(eq=False, kw_only=True)
class Model(ABC):
    """A built-in model. Its fields are its settings, and what it learns ends in `_`.

    A subclass writes the four methods that start with `_`. They see only `core_`: the data
    without the bulk of any crowd (see crowds.py).
    """

    name: ClassVar[str]
    tasks: ClassVar[tuple[str, ...]] = ("disease", "drug")
    task_defaults: ClassVar[Mapping[str, Mapping[str, Any]]] = {}  # where they differ by task
    grids: ClassVar[Sequence[Grid]] = ()  # what `tune` tries unless told otherwise
    most_entities: ClassVar[float] = math.inf  # on either side of the core
    most_pairs: ClassVar[float] = math.inf
    reads_reactions: ClassVar[bool] = False  # if so, it is trained with unlinked candidates

    seed: int = setting(0)

    def __post_init__(self) -> None:
        for entry in fields(self):
            low, high = entry.metadata.get("range", (None, None))
            value = getattr(self, entry.name)
            if low is not None and not (low <= value <= high and math.isfinite(value)):
                allowed = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
                raise InputError(f"{self.name}: {entry.name} must be {allowed}, not {value}.")

    @property
    def settings(self) -> dict[str, Any]:
        return {e.name: getattr(self, e.name) for e in fields(self) if e.init and e.name != "seed"}

    def fit(self, data: Dataset) -> Self:
        if not data.links.nnz:
            raise NotReadyError(f"There are no {data.task} links to train on. Ingest some first.")
        self.data_ = data
        self.core_rows_ = core_rows(data.links, data.candidates if self.reads_reactions else None)
        whole = len(self.core_rows_) == len(data.rows)
        self.core_ = data if whole else data.take_rows(self.core_rows_)
        height, width = self.core_.links.shape
        for size, limit, what in (
            (max(height, width), self.most_entities, "entities on one side"),
            (height * width, self.most_pairs, "pairs"),
        ):
            if size > limit:
                raise InputError(
                    f"{self.name} would be fitted on {size:,} {what}, and its limit is {limit:,}.\n"
                    f"Choose fewer {option('links')}, or {option('model', 'lmflnc')}."
                )
        self._fit(self.core_)
        return self

    def scores(self) -> Array:
        """Rows x columns; higher is likelier."""
        scores = self._for_all_rows(self._scores())
        left_out = self.data_.degrees("rows") == 0
        left_out[self.core_rows_] = False
        if left_out.any():
            scores[left_out] = self._score_left_out(np.flatnonzero(left_out))
        return scores

    def score_new_rows(self, new: Side, columns: Array | None = None) -> Array:
        """New rows x the fitted columns at these positions, or all of them."""
        if isinstance(new, Resembling) and self.core_ is not self.data_:
            new = replace(new, similarity=self._onto_core(new.similarity))
        scores = self._score_new_rows(new) if columns is None else self._score_some(new, columns)
        return np.asarray(scores, np.float32)

    def score_new_columns(self, new: Side) -> Array:
        """Fitted rows x new columns."""
        return self._for_all_rows(self._score_new_columns(new))

    def score_new_pairs(self, rows: Side, columns: Side) -> Array:
        """New rows x new columns."""
        raise InputError(
            f"Neither {rows.names[0]} nor {columns.names[0]} has a link in this run, so "
            f"{self.name} has no score for the pair. Ask about one of them alone."
        )

    def directions(self, rows: Side | Array, columns: Side | Array) -> Directions | None:
        """Rows x columns, each new entities or positions in the core. Most models cannot tell."""
        return None

    @abstractmethod
    def _fit(self, data: Dataset) -> None: ...

    @abstractmethod
    def _scores(self) -> Array: ...

    @abstractmethod
    def _score_new_rows(self, new: Side) -> Array: ...

    @abstractmethod
    def _score_new_columns(self, new: Side) -> Array: ...

    def _score_some(self, new: Side, columns: Array) -> Array:
        """A model that pays for each pair can do better than scoring every column."""
        return self._score_new_rows(new)[:, columns]

    def _score_left_out(self, rows: Array) -> Array:
        """Scores of unlinked rows outside the core, which are as good as new."""
        return self._score_new_rows(self.data_.rows.take(rows))

    def _for_all_rows(self, scores: Array) -> Array:
        return spread(np.asarray(scores, np.float32), self.data_.links, self.core_rows_)

    def _onto_core(self, similarity: Array) -> Array:
        """Resembling a row that was left out counts as resembling the first of its crowd."""
        only = only_links(self.data_.links)
        result: Array = np.abs(similarity[:, self.core_rows_])
        for crowd in np.unique(np.delete(only, self.core_rows_)):
            first = np.argmax(only[self.core_rows_] == crowd)
            result[:, first] = np.abs(similarity[:, only == crowd]).max(axis=1)
        return result
