"""Twins: diseases that are one disease under several names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Twins = dict[str, tuple[str, ...]]  # for each disease that has any, all its ids, sorted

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


def find_twins(diseases: Sequence[Identity]) -> Twins:
    """Twins have one concept or one OMIM id, or both stand for one term. So do a twin's twins."""
    sharing: dict[tuple[str, str], list[Identity]] = defaultdict(list)
    for one in diseases:
        keys = {"concept": one.twin_of or one.id, "omim": one.omim_id, "term": one.term}
        for kind, key in keys.items():
            if key:
                sharing[kind, key].append(one)
    twins: Twins = {}
    for (kind, _), same in sharing.items():
        if len(same) > 1:
            _join(twins, _standing_for_term(same) if kind == "term" else same)
    return twins


def _join(twins: Twins, diseases: Iterable[Identity]) -> None:
    group = tuple(sorted({name for one in diseases for name in twins.get(one.id, [one.id])}))
    if len(group) > 1:
        twins.update(dict.fromkeys(group, group))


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
