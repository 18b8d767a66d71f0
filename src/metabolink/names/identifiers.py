"""Ids in the one form that the graph stores. Each parser returns None for anything else."""

from __future__ import annotations

import re
from collections.abc import Mapping

ROOT_TERM = "MESH:C"

_ACCESSION = re.compile(r"(?:HMDB[:_ ]*){1,2}0*([0-9]{1,7})", re.IGNORECASE)
# A spreadsheet may have turned the id into 201910.0 or 201,910.
_OMIM = re.compile(r"(?:O?MIM)?[:#_ ]*([1-9][0-9]{2})[,. ']?([0-9]{3})(?:[.,]0+)?", re.IGNORECASE)
_MESH = re.compile(r"(?:MESH[:_ ]*)?([CD](?:[0-9]{6}|[0-9]{9}))", re.IGNORECASE)


def hmdb_accession(text: str) -> str | None:
    """HMDB00063 -> HMDB0000063"""
    match = _ACCESSION.fullmatch(text.strip())
    return f"HMDB{match[1]:0>7}" if match else None


def omim_id(text: str) -> str | None:
    """OMIM:201910 -> 201910"""
    match = _OMIM.fullmatch(text.strip())
    return match[1] + match[2] if match else None


def mesh_id(text: str) -> str | None:
    """D000312 -> MESH:D000312"""
    match = _MESH.fullmatch(text.strip())
    return f"MESH:{match[1].upper()}" if match else None


def disease_id(name: str) -> str:
    return " ".join(name.split()).casefold()


def parent_term(tree_number: str, term_at: Mapping[str, str]) -> str:
    """The term at the nearest position above this one. In all of MeSH, that is the next one up."""
    while tree_number := tree_number.rpartition(".")[0]:
        if tree_number in term_at:
            return term_at[tree_number]
    return ROOT_TERM
