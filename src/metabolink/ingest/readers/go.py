"""The Gene Ontology (OBO) and its annotations (GAF 2.1 and 2.2)."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from metabolink.errors import InputError
from metabolink.formats.delimited import Layout, read_columns, uses_quotes
from metabolink.formats.stream import head_text, pieces
from metabolink.ingest.readers import ReadOptions
from metabolink.ingest.readers.columns import GO_PATTERN, keep, links, matches, nodes
from metabolink.store.tables import Tables, table_of_rows

_OBO_LINE = re.compile(r"\n(\[|(?:id|name|namespace|alt_id|is_a|is_obsolete):) *(.*)")
_OBO_RELEASE = re.compile(r"^data-version: *(?:releases/)?(\S+)", re.MULTILINE)
_GAF_RELEASE = re.compile(r"!(?:date-)?generated: *(\d{4}-\d\d-\d\d)", re.IGNORECASE)
_GAF_COLUMNS = ["db", "object_id", "symbol", "qualifier", "go_id", *map(str, range(6, 18))]
_GAF_TAXON = "13"  # the gene's species, and then that of any organism it acts on
_HUMAN = r"^(\w+:)?9606($|\|)"
_GAF_HEADER = re.compile(r'(?:"?!.*\n|[ \t]*\n)*')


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


def read_annotations(path: Path, options: ReadOptions) -> Tables:
    head = head_text(path)
    header = "".join(_GAF_HEADER.findall(head)[:1])
    layout = Layout(
        columns=_GAF_COLUMNS,
        delimiter="\t",
        is_quoted=uses_quotes(head, "\t"),
        comment="!",
        header_lines=header.count("\n"),
        fewest_cells=15,
    )
    rows = read_columns(path, layout, [*_GAF_COLUMNS[:5], _GAF_TAXON])
    count, left_out = len(rows), Counter[str]()
    taxa = rows[_GAF_TAXON]
    is_human = pc.or_(matches(taxa, _HUMAN), pc.invert(matches(taxa, r"\d")))
    rows = keep(rows, is_human, left_out, "gene of another species")
    if count and not len(rows):
        raise InputError(
            f"{path} annotates another species ({taxa[0]}), not humans. Load GO's human GAF file."
        )
    rows = keep(rows, matches(rows["go_id"], GO_PATTERN), left_out, "no valid GO id")
    rows = keep(rows, pc.is_valid(rows["symbol"]), left_out, "no gene symbol")
    is_negated = matches(rows["qualifier"], r"(?i)(^|\|)NOT($|\|)")
    rows = keep(rows, pc.invert(is_negated), left_out, "NOT annotation")

    symbols = pc.utf8_upper(rows["symbol"])
    uniprot_ids = pc.if_else(pc.equal(rows["db"], "UniProtKB"), rows["object_id"], None)
    name = "Gene-ANNOTATED_WITH-GOTerm"
    tables = {
        "Gene": nodes("Gene", symbols, name=rows["symbol"], uniprot_id=uniprot_ids),
        "GOTerm": nodes("GOTerm", rows["go_id"]),
        name: links(name, symbols, rows["go_id"]),
    }
    left_out["repeated pair"] = len(rows) - len(tables[name])
    release = _GAF_RELEASE.search(header)  # the first stamp is the file's; others are its parts'
    return Tables(tables, count, release[1] if release else None, left_out)
