"""How links and folds treat twins, which `names.twins` finds."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Dataset, Diseases


def column_twins(data: Dataset) -> Array:
    """A number for each column, which twins share. Drugs have none."""
    columns = data.columns
    return columns.twins if isinstance(columns, Diseases) else np.arange(len(columns))


def column_groups(data: Dataset) -> Array:
    """A number for each column. Those that share it are never parted by a fold.

    They are twins, or on one term however broad: keeping two subtypes together costs nothing,
    whereas parting two names of one disease gives its links away.
    """
    columns = data.columns
    if not isinstance(columns, Diseases):
        return column_twins(data)
    return _joined(list(columns.twins), [term if term >= 0 else None for term in columns.terms])


def link_groups(data: Dataset, rows: Array, columns: Array) -> Array:
    """A number for each of these links, shared by those from one row to one group of columns."""
    return np.asarray(rows.astype(np.int64) * len(data.columns) + column_groups(data)[columns])


def under_any_name(links: csr_array, groups: Array) -> Array:
    """Rows x columns: whether the row is linked to any column that has this one's number."""
    _, groups = np.unique_inverse(groups)
    members = csr_array((np.ones(len(groups), np.float32), (np.arange(len(groups)), groups)))
    linked: Array = (links @ members @ members.T).astype(bool).toarray()
    return linked


def _joined(*keys: Sequence[Hashable]) -> Array:
    """Numbers for the entities, equal where a chain of shared keys joins them. None is no key."""
    from scipy.sparse.csgraph import connected_components  # slow to import

    size = len(keys[0])
    first: dict[Hashable, int] = {}
    ends = [
        entity if key is None else first.setdefault((kind, key), entity)
        for kind, of_kind in enumerate(keys)
        for entity, key in enumerate(of_kind)
    ]
    starts = np.tile(np.arange(size), len(keys))
    edges = csr_array((np.ones(len(ends)), (starts, ends)), shape=(size, size))
    return np.asarray(connected_components(edges, directed=False)[1], np.int64)
