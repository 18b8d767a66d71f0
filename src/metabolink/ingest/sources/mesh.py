"""MeSH's diseases (branch C) and mental disorders (F03): descriptors, supplements and trees."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.errors import InputError
from metabolink.formats.stream import head_text, pieces
from metabolink.formats.xml_records import Element, records, root_tag, text_at, texts
from metabolink.ingest.source import Head, Publication, ReadOptions, Source, Step
from metabolink.names.entities import term_resolver
from metabolink.names.identifiers import ROOT_TERM, parent_term
from metabolink.store.schema import HIERARCHY, TEXT, VOCABULARY, needs
from metabolink.store.source_tables import Key, Store
from metabolink.store.tables import Tables, table_of_rows, tuples

_BRANCHES = ("C", "F03")
_OUTSIDE = "not a disease"
_DISEASE_CLASS = "3"
_UNREAD = ("AllowableQualifiersList", "ConceptRelationList", "SourceList", "ThesaurusIDlist")
TREE_LINE = re.compile(r'(.+);[ "]*([A-Z][0-9]{2}(?:\.[0-9]{3})*)"?')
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
    parents = [(term_id, parent_term(number, owners)) for number, term_id in owners.items()]
    root = {"id": ROOT_TERM, "name": "Diseases", "tree_numbers": ["C"]}
    return _result(path, [root, *terms], parents, count, count - len(terms))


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


def is_tree_file(head: Head) -> bool:
    lines = [line.strip() for line in head.text.split("\n", 3)[:3] if line.strip()]
    return bool(lines) and all(map(TREE_LINE.fullmatch, lines))


def place_trees(store: Store) -> dict[Key, pa.Table]:
    """mtrees has no ids, and tree numbers move between years, so headings are matched by name."""
    numbers = defaultdict(list)
    for heading, number in tuples(store.table("mesh-trees", "tree_rows")):
        numbers[heading].append(number)
    terms = store.nodes("DiseaseTerm", needs("disease")[VOCABULARY])
    descriptors = terms.filter(pc.starts_with(terms["id"], "MESH:D"))
    matches = term_resolver(descriptors).match_all(numbers).values()
    term_at: dict[str, str] = {}
    taken: set[str] = set()
    unplaced = []
    # A renamed heading is found by synonym, unless the term still has a heading of its own.
    for match in sorted(matches, key=lambda match: (match.tier != "name", match.text)):
        if len(match.entities) == 1 and match.entities[0].id not in taken:
            taken.add(match.entities[0].id)
            term_at |= dict.fromkeys(numbers[match.text], match.entities[0].id)
        else:
            reason = "no descriptor of this name in MEDIC or MeSH's XML"
            unplaced.append({"value": match.text, "reason": reason})
    pairs = sorted({(term, parent_term(number, term_at)) for number, term in term_at.items()})
    parents = [{"term_id": term, "parent_id": parent} for term, parent in pairs]
    return {
        ("mesh-trees", "parent_rows"): table_of_rows("parent_rows", parents),
        ("mesh-trees", "unplaced_rows"): table_of_rows("unplaced_rows", unplaced),
    }


_SITE = "https://nlmpubs.nlm.nih.gov/projects/mesh"
_LICENCE = "Free to use; credit the U.S. National Library of Medicine"

# The XML files are saved without their year, so that a new edition replaces the last.
DESCRIPTORS = Source(
    name="mesh-descriptors",
    publication=Publication(
        "MeSH descriptors",
        _SITE + "/MESH_FILES/xmlmesh/desc{year}.gz",
        save_as="mesh_descriptors.xml.gz",
        megabytes=20,
    ),
    licence=_LICENCE,
    recognise=lambda head: root_tag(head.xml)[1] in ("DescriptorRecordSet", "DescriptorRecord"),
    lookalikes={r"\A\*NEWRECORD": "MeSH in its ASCII format. Load MeSH's XML instead"},
    read=read_descriptors,
    supplies={"disease": (VOCABULARY, HIERARCHY)},
)
SUPPLEMENTS = Source(
    name="mesh-supplements",
    publication=Publication(
        "MeSH supplements",
        _SITE + "/MESH_FILES/xmlmesh/supp{year}.gz",
        save_as="mesh_supplements.xml.gz",
        megabytes=50,
    ),
    licence=_LICENCE,
    recognise=lambda head: root_tag(head.xml)[1] in ("SupplementalRecordSet", "SupplementalRecord"),
    read=read_supplements,
    supplies={"disease": (VOCABULARY,)},
)
TREES = Source(
    name="mesh-trees",
    # The descriptors hold the same hierarchy, and the text edition ends with 2025.
    publication=Publication(
        "MeSH trees",
        _SITE + "/2025/meshtrees/mtrees2025.bin",
        megabytes=3,
        by_default=False,
    ),
    licence=_LICENCE,
    recognise=is_tree_file,
    read=read_trees,
    tables={"tree_rows": {"heading": TEXT, "tree_number": TEXT}},
    steps=(Step("trees", place_trees, {"DiseaseTerm", "parent_rows", "tree_rows"}),),
    supplies={"disease": (HIERARCHY,)},
)
