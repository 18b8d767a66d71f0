"""MeSH's diseases (branch C) and mental disorders (F03): descriptors, supplements and trees."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from metabolink.errors import InputError
from metabolink.formats.stream import head_text, pieces
from metabolink.formats.xml_records import Element, records, text_at, texts
from metabolink.ingest.readers import ReadOptions
from metabolink.ingest.readers.formats import TREE_LINE
from metabolink.store.schema import ROOT_TERM
from metabolink.store.tables import Tables, table_of_rows

_BRANCHES = ("C", "F03")
_OUTSIDE = "not a disease"
_DISEASE_CLASS = "3"
_UNREAD = ("AllowableQualifiersList", "ConceptRelationList", "SourceList", "ThesaurusIDlist")
_EDITION = re.compile(r"recordset_(\d{4})\d{4}\.dtd")


def read_descriptors(path: Path, options: ReadOptions) -> Tables:
    terms: list[dict[str, Any]] = []
    count = 0
    for record in records(path, "DescriptorRecordSet", "DescriptorRecord", _UNREAD):
        count += 1
        numbers = [n for n in texts(record.find("TreeNumberList")) if n.startswith(_BRANCHES)]
        if numbers:
            term = _term(record, "DescriptorUI", "DescriptorName", path)
            terms.append(term | {"tree_numbers": numbers})
    owners = {number: term["id"] for term in terms for number in term["tree_numbers"]}
    parents = [(term_id, _parent(number, owners)) for number, term_id in owners.items()]
    root = {"id": ROOT_TERM, "name": "Diseases", "tree_numbers": ["C"]}
    return _result(path, [root, *terms], parents, count, count - len(terms))


def _parent(number: str, owners: dict[str, str]) -> str:
    """The nearest position above that the file has, which in a whole file is the next one."""
    while number := number.rpartition(".")[0]:
        if number in owners:
            return owners[number]
    return ROOT_TERM


def read_supplements(path: Path, options: ReadOptions) -> Tables:
    terms, parents, count = [], [], 0
    for record in records(path, "SupplementalRecordSet", "SupplementalRecord", _UNREAD):
        count += 1
        if record.get("SCRClass") != _DISEASE_CLASS:
            continue
        term = _term(record, "SupplementalRecordUI", "SupplementalRecordName", path)
        terms.append(term | {"definition": _prose(text_at(record, "Note"))})
        for heading in record.iterfind("HeadingMappedToList/HeadingMappedTo"):
            if descriptor := text_at(heading, "DescriptorReferredTo/DescriptorUI"):
                parents.append((term["id"], "MESH:" + descriptor.lstrip("*")))
    return _result(path, terms, parents, count, count - len(terms))


def _term(record: Element, id_element: str, name_element: str, path: Path) -> dict[str, Any]:
    name = _prose(text_at(record, f"{name_element}/String"))
    if not text_at(record, id_element):
        raise InputError(f"{path}: the record {name!r} has no {id_element}. Download it again.")
    strings = record.iterfind("ConceptList/Concept/TermList/Term/String")
    synonyms = dict.fromkeys(_prose(entry.text or "") for entry in strings)
    definition = text_at(record, "ConceptList/Concept[@PreferredConceptYN='Y']/ScopeNote")
    return {
        "id": "MESH:" + text_at(record, id_element),
        "name": name,
        "synonyms": [synonym for synonym in synonyms if synonym and synonym != name] or None,
        "definition": _prose(definition),
    }


def _prose(text: str) -> str | None:
    return " ".join(text.split()) or None


def _result(
    path: Path,
    terms: list[dict[str, Any]],
    parents: Iterable[tuple[str, str]],
    count: int,
    outside: int,
) -> Tables:
    distinct = list({term["id"]: term for term in terms}.values())
    parent_rows = [
        {"term_id": term, "parent_id": parent}
        for term, parent in dict.fromkeys(parents)
        if term != parent
    ]
    tables = {
        "DiseaseTerm": table_of_rows("DiseaseTerm", distinct),
        "parent_rows": table_of_rows("parent_rows", parent_rows),
    }
    edition = _EDITION.search(head_text(path))
    left_out = Counter({_OUTSIDE: outside, "repeated term": len(terms) - len(distinct)})
    return Tables(tables, count, edition[1] if edition else None, left_out)


def _lines(path: Path) -> Iterator[str]:
    for piece in pieces(path):
        yield from piece.decode().splitlines()


def read_trees(path: Path, options: ReadOptions) -> Tables:
    positions, count = [], 0
    for number, line in enumerate(_lines(path), 1):
        if not line.strip():
            continue
        match = TREE_LINE.fullmatch(line.strip())
        if not match:
            raise InputError(
                f"{path}, line {number}: expected 'Heading;TreeNumber'. "
                "The file is cut off or corrupt; download or copy it again."
            )
        count += 1
        if match[2].startswith(_BRANCHES):
            positions.append((match[1].strip('" '), match[2]))
    rows = [{"heading": heading, "tree_number": n} for heading, n in dict.fromkeys(positions)]
    left_out = Counter({_OUTSIDE: count - len(positions), "repeated": len(positions) - len(rows)})
    return Tables({"tree_rows": table_of_rows("tree_rows", rows)}, count, None, left_out)
