"""Which source a file is, told from its first bytes."""

from __future__ import annotations

import csv
import re
from pathlib import Path

from metabolink.errors import InputError
from metabolink.formats.cells import heading_keys
from metabolink.formats.stream import first_bytes, head_text, is_binary
from metabolink.formats.text_table import find_delimiter
from metabolink.formats.workbook import is_workbook
from metabolink.formats.xml_records import root_tag
from metabolink.ingest.readers import UnknownFileError, headings
from metabolink.ingest.readers.ctd_header import (
    Header,
    find_header,
    require_processes,
    require_whole_report,
)

TREE_LINE = re.compile(r'(.+);[ "]*([A-Z][0-9]{2}(?:\.[0-9]{3})*)"?')

_XML_ROOTS = {
    "hmdb": "hmdb",
    "metabolite": "hmdb",
    "DescriptorRecordSet": "mesh-descriptors",
    "DescriptorRecord": "mesh-descriptors",
    "SupplementalRecordSet": "mesh-supplements",
    "SupplementalRecord": "mesh-supplements",
}
_HTML = re.compile(r"<(!doctype html|html|head|body|script|meta|title|h1|div)\b", re.IGNORECASE)
_GAF = re.compile(r'^"?!gaf-version|^([^\t\n]*\t){4}GO:\d{7}\t([^\t\n]*\t){3}[PFC]\t', re.MULTILINE)
_OBO = re.compile(r"^(format-version:|\[Term\])", re.MULTILINE)
# Files that are easily fetched in place of the right one: how to tell, what it is, what to do.
_NEAR_MISSES = [
    (r"\A#?tax_id\tGeneID\tGO_ID", "NCBI's gene2go", "Load GO's human GAF file instead"),
    (r"\A\*NEWRECORD", "MeSH in its ASCII format", "Load MeSH's XML instead"),
    (r'^"?# Fields:', "a CTD report that is not used", "See `metabolink download --help`"),
    (r'\A"?!gp[ai]d?-version', "GO's GPAD or GPI format", "Load GO's human GAF file instead"),
]
_WHAT_LOADS = "HMDB, CTD, MeSH, GO, the atlas, or a table of links"


def kind_of(path: Path) -> str:
    if is_workbook(path):
        return "links"
    start = first_bytes(path)
    if start.startswith(b"MATLAB"):
        return "atlas"
    if is_binary(start):
        raise _unknown(path)
    head = head_text(path).lstrip()
    if not head:
        raise InputError(f"{path} is empty. Download or save it again.")
    if head.startswith("<"):
        return _xml_kind(head, path)
    if header := find_header(head):
        require_whole_report(header, path)
        if header.kind == "ctd-go":
            require_processes(_go_names(head, header), path)
        return header.kind
    if _GAF.search(head):
        return "go-annotations"
    if _OBO.search(head):
        if "\nid: GO:" not in head:
            raise InputError(
                f"{path} is another ontology than GO. Load go-basic.obo, and MEDIC as TSV or CSV."
            )
        return "go"
    if all(TREE_LINE.fullmatch(line.strip()) for line in head.split("\n", 3)[:3] if line.strip()):
        return "mesh-trees"
    for pattern, what, advice in _NEAR_MISSES:
        if re.search(pattern, head, re.MULTILINE):
            raise InputError(f"{path} is {what}. {advice}.")
    is_json = head.startswith(("{", "["))
    if not is_json and find_delimiter(head.split("\n"), heading_keys(headings.ALL)):
        return "links"
    raise _unknown(path)


def _unknown(path: Path) -> UnknownFileError:
    return UnknownFileError(f"{path} is not a known kind of file. Give {_WHAT_LOADS}.")


def _xml_kind(head: str, path: Path) -> str:
    prefix, root = root_tag(head)
    if root == "protein" or (root == "hmdb" and f"<{prefix}accession>HMDBP" in head):
        raise InputError(f"{path} holds HMDB's proteins. Load its metabolites file instead.")
    if root in _XML_ROOTS:
        return _XML_ROOTS[root]
    if _HTML.search(head):
        raise InputError(
            f"{path} is a web page, not data: the site sent it in place of the file. "
            "Download the file again in a browser."
        )
    if "<Row>" in head:
        raise InputError(f"{path} is a CTD report in XML. Load its TSV or CSV edition instead.")
    raise _unknown(path)


def _go_names(head: str, header: Header) -> set[str]:
    column = header.columns.index("goname")
    rows = csv.reader(head.split("\n")[header.lines : -1], delimiter=header.delimiter)
    return {row[column] for row in rows if len(row) > column}
