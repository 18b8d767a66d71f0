"""The diseases or drugs that a row of a user's table names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from metabolink.names.disease_words import catalogue_id
from metabolink.names.identifiers import disease_id, mesh_id, omim_id

_SEPARATOR = re.compile(r"[;|](?![^()]*\))")  # but not that of t(9;22)
_ID_SEPARATOR = re.compile(r"[;|]|,\s*(?=\D|\d{6})")
_SYMBOL = re.compile(r"[A-Z][A-Z0-9-]{1,9}")
# The two diseases of HMDB whose names hold a semicolon, and what is left of HTML.
_WHOLE_NAMES = re.compile(
    r"(carnitine transporter defect; ?primary systemic carnitine deficiency"
    r"|&(amp|nbsp|apos|quot|#\d+);"
    r"|diabetes mellitus, congenital insulin-dependent, [^;]*; ?immunodeficiency, [^;]*)",
    re.IGNORECASE,
)
_REFERENCE = re.compile(
    r"((normal|healthy|negative|untreated) )?(normal|healthy|control|ctrl|reference|unaffected)s?"
    r"( (adult|subject|individual|volunteer|group|range|value|sample)s?)?( \(.*\))?"
    r"|none|no (disease|drug|treatment)|placebo|vehicle|untreated|baseline",
    re.IGNORECASE,
)
_UNKNOWN = re.compile(r"\W*|unknown|not available|not specified|unspecified", re.IGNORECASE)


class Target(NamedTuple):
    id: str
    name: str | None
    omim_id: str | None
    mesh_id: str | None
    alt_ids: tuple[str, ...] | None = None  # Mondo's and Orphanet's

    def completed_by(self, other: Target) -> Target:
        return Target(
            self.id,
            self.name or other.name,
            self.omim_id or other.omim_id,
            self.mesh_id or other.mesh_id,
            self.alt_ids or other.alt_ids,
        )


class UnclearTargetsError(ValueError):
    """A cell could hold one name or several."""


def is_reference(name: str) -> bool:
    """Whether this names a comparison group, such as Normal."""
    return bool(_REFERENCE.fullmatch(name))


def split_names(cell: str) -> list[str]:
    whole = _WHOLE_NAMES.sub(lambda name: name[0].replace(";", "\0"), cell)
    names = (name.strip().replace("\0", ";") for name in _SEPARATOR.split(whole))
    return [name for name in names if not _UNKNOWN.fullmatch(name)]


def diseases_of(cell: str, id_cells: Sequence[str], may_split: bool) -> tuple[list[Target], bool]:
    """A row's diseases, and whether all of its ids could be used."""
    names = split_names(cell) if may_split or not cell else [cell]
    lists = [[one.strip() for one in _ID_SEPARATOR.split(ids)] for ids in id_cells if ids]
    # OMIM writes a title and then its symbol: Phenylketonuria; PKU.
    if len(names) == 2 and _is_symbol_of(*names) and all(len(ids) == 1 for ids in lists):
        if not lists:
            raise UnclearTargetsError
        names = [cell]
    names = names or [""] * max(map(len, lists), default=0)
    aligned = [ids for ids in lists if len(ids) == len(names)]
    if len(names) > 1 and len(aligned) < len(lists):
        raise UnclearTargetsError
    found = [_disease(name, [ids[n] for ids in aligned]) for n, name in enumerate(names)]
    is_whole = len(aligned) == len(lists) and all(is_used for _, is_used in found)
    return [disease for disease, _ in found if disease], is_whole


def _is_symbol_of(name: str, symbol: str) -> bool:
    return (
        bool(_SYMBOL.fullmatch(symbol))
        and not _SYMBOL.fullmatch(name)
        and symbol[0] == name[0].upper()
    )


def _disease(name: str, ids: list[str]) -> tuple[Target | None, bool]:
    if omim_id(name) or mesh_id(name) or _alt_id(name):
        name, ids = "", [name, *ids]
    omim = next(filter(None, map(omim_id, ids)), None)
    mesh = next(filter(None, map(mesh_id, ids)), None)
    others = tuple(filter(None, map(_alt_id, ids)))
    unusable = [t for t in ids if t and not (omim_id(t) or mesh_id(t) or _alt_id(t))]
    if not (name or omim or mesh or others) and unusable and not unusable[0][0].isdigit():
        name = unusable.pop(0)  # another vocabulary's id still tells one disease from the next
    key = disease_id(name) or mesh or (omim and f"OMIM:{omim}") or next(iter(others), None)
    return Target(key, name or None, omim, mesh, others or None) if key else None, not unusable


def _alt_id(text: str) -> str | None:
    found = catalogue_id(text) or ""
    return found if found.startswith(("MONDO:", "ORPHA:")) else None
