"""Twins: diseases that are one disease under several names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Dataset, Diseases

# The other ways to a term are by its id, its name or the user's word, and count as 0.
_INDIRECTNESS = {"synonym": 1, "mondo": 1, "omim": 2}


class Identity(NamedTuple):
    """What says which disease a name stands for."""

    id: str
    omim_id: str | None
    term: str | None
    method: str | None  # how it was mapped to the term
    in_hmdb: bool
    twin_of: str | None = None  # the first name of its concept in Mondo
    mondo_id: str | None = None

    @property
    def key(self) -> str:
        return self.mondo_id or self.omim_id or self.id

    @property
    def is_specific(self) -> bool:
        """More is known of it than a user's name."""
        return bool(self.mondo_id or self.omim_id or self.in_hmdb)

    @property
    def indirectness(self) -> int:
        return _INDIRECTNESS.get(self.method or "", 0)


def twin_numbers(diseases: Sequence[Identity]) -> Array:
    """Twins share a number: they have one concept or OMIM id, or both stand for one term."""
    by_term = defaultdict(list)
    for disease in diseases:
        by_term[disease.term].append(disease)
    standing = {one for on_term in by_term.values() for one in _standing_for_term(on_term)}
    return _joined(
        [disease.twin_of or disease.id for disease in diseases],
        [disease.omim_id for disease in diseases],
        [disease.term if disease in standing else None for disease in diseases],
    )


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


def _standing_for_term(diseases: list[Identity]) -> list[Identity]:
    """Of the diseases on one term, those that mean the term itself and not a subtype.

    MeSH often lists subtypes as synonyms. That shows where the diseases differ in Mondo or OMIM
    id, or HMDB keeps two synonyms apart. The term then means the one that is mapped to it most
    directly, as it does when a user asks for it, and so does a user's name that has neither id.
    """
    omim_ids = {one.omim_id for one in diseases if one.omim_id}
    mondo_ids = {one.mondo_id for one in diseases if one.mondo_id}
    hmdb_synonyms = {one.key for one in diseases if one.in_hmdb and one.method == "synonym"}
    if len(omim_ids) <= 1 and len(mondo_ids) <= 1 and len(hmdb_synonyms) <= 1:
        return diseases
    specific = [one for one in diseases if one.is_specific]
    least = min(one.indirectness for one in specific)
    closest = [one for one in specific if one.indirectness == least]
    if len({one.key for one in closest}) > 1:
        return []
    return closest + [one for one in diseases if not one.is_specific]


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
