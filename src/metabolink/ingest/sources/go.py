"""The Gene Ontology: its terms and their hierarchy, from OBO."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import Any

from metabolink.errors import InputError
from metabolink.formats.stream import head_text, pieces
from metabolink.ingest.readers.columns import links
from metabolink.ingest.source import Head, Publication, ReadOptions, Source
from metabolink.store.tables import Tables, table_of_rows

_OBO = re.compile(r"^(format-version:|\[Term\])", re.MULTILINE)
_OBO_LINE = re.compile(r"\n(\[|(?:id|name|namespace|alt_id|is_a|is_obsolete):) *(.*)")
_OBO_RELEASE = re.compile(r"^data-version: *(?:releases/)?(\S+)", re.MULTILINE)


def is_ontology(head: Head) -> bool:
    return bool(_OBO.search(head.text)) and "\nid: GO:" in head.text


def read_ontology(path: Path, options: ReadOptions) -> Tables:
    terms: list[dict[str, Any]] = []
    term: dict[str, Any] = {}
    has_typedefs = False
    for piece in pieces(path):
        for key, value in _OBO_LINE.findall("\n" + piece.decode()):
            if key == "[":
                term = {"obsolete": False}
                if value.startswith("Term]"):
                    terms.append(term)
                has_typedefs |= value.startswith("Typedef]")
            elif key == "is_a:":
                term.setdefault("parents", []).append(value.partition(" ")[0].strip())
            elif key == "alt_id:":
                term.setdefault("alt_ids", []).append(value.partition(" ")[0].strip())
            elif key == "is_obsolete:":
                term["obsolete"] = value.startswith("true")
            else:
                term[key[:-1]] = value.strip() or None

    by_id = {term["id"]: term for term in terms if (term.get("id") or "").startswith("GO:")}
    if terms and not by_id:
        raise InputError(f"{path} is another ontology than GO. Load go-basic.obo.")
    primary = {alt: go_id for go_id, term in by_id.items() for alt in term.get("alt_ids", ())}
    pairs = [
        (go_id, parent if parent in by_id else primary.get(parent))
        for go_id, term in by_id.items()
        for parent in term.get("parents", ())
    ]
    placed = [pair for pair in pairs if pair[1]]
    # GO ends with its [Typedef] stanzas: without them, a missing parent was cut off.
    if len(placed) < len(pairs) and not has_typedefs:
        raise InputError(f"{path} is cut off: some terms' parents are missing. Download it again.")
    left_out = Counter(
        {
            "term that is repeated or has no GO id": len(terms) - len(by_id),
            "parent that the file does not define": len(pairs) - len(placed),
        }
    )
    name = "GOTerm-IS_A-GOTerm"
    tables = {
        "GOTerm": table_of_rows("GOTerm", list(by_id.values())),
        name: links(name, [pair[0] for pair in placed], [pair[1] for pair in placed]),
    }
    release = _OBO_RELEASE.search(head_text(path))
    return Tables(tables, len(terms), release[1] if release else None, left_out)


SOURCE = Source(
    name="go",
    publication=Publication(
        "Gene Ontology", "https://purl.obolibrary.org/obo/go/go-basic.obo", megabytes=30
    ),
    licence="CC BY 4.0",
    recognise=is_ontology,
    lookalikes={
        _OBO.pattern: "another ontology than GO. Load go-basic.obo, and MEDIC as TSV or CSV"
    },
    read=read_ontology,
    supplies={"disease": ("GO ontology",)},
)
