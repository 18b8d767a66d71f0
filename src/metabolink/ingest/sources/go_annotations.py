"""The GO terms of human genes, from GAF 2.1 or 2.2."""

import re
from collections import Counter
from pathlib import Path

import pyarrow.compute as pc

from metabolink.errors import InputError
from metabolink.formats.delimited import Layout, read_columns, uses_quotes
from metabolink.formats.stream import head_text
from metabolink.ingest.readers.columns import GO_PATTERN, keep, links, matches, nodes
from metabolink.ingest.source import Publication, ReadOptions, Source
from metabolink.store.tables import Tables

_GAF = re.compile(r'^"?!gaf-version|^([^\t\n]*\t){4}GO:\d{7}\t([^\t\n]*\t){3}[PFC]\t', re.MULTILINE)
_GAF_RELEASE = re.compile(r"!(?:date-)?generated: *(\d{4}-\d\d-\d\d)", re.IGNORECASE)
_GAF_COLUMNS = ["db", "object_id", "symbol", "qualifier", "go_id", *map(str, range(6, 18))]
_GAF_SYNONYMS = "11"  # of the gene, among them its former symbols
_GAF_TAXON = "13"  # the gene's species, and then that of any organism it acts on
_HUMAN = r"^(\w+:)?9606($|\|)"
_GAF_HEADER = re.compile(r'(?:"?!.*\n|[ \t]*\n)*')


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
    rows = read_columns(path, layout, [*_GAF_COLUMNS[:5], _GAF_SYNONYMS, _GAF_TAXON])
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
    synonyms = pc.split_pattern(pc.utf8_upper(rows[_GAF_SYNONYMS]), "|")
    name = "Gene-ANNOTATED_WITH-GOTerm"
    tables = {
        "Gene": nodes(
            "Gene", symbols, name=rows["symbol"], uniprot_id=uniprot_ids, aliases=synonyms
        ),
        "GOTerm": nodes("GOTerm", rows["go_id"]),
        name: links(name, symbols, rows["go_id"]),
    }
    left_out["repeated pair"] = len(rows) - len(tables[name])
    release = _GAF_RELEASE.search(header)  # the first stamp is the file's; others are its parts'
    return Tables(tables, count, release[1] if release else None, left_out)


SOURCE = Source(
    name="go-annotations",
    publication=Publication(
        "GO annotations of human genes",
        "https://current.geneontology.org/annotations/gaf/HUMAN-uniprot.gaf.gz",
        megabytes=15,
    ),
    licence="CC BY 4.0",
    recognise=lambda head: _GAF.search(head.text),
    lookalikes={
        r"\A#?tax_id\tGeneID\tGO_ID": "NCBI's gene2go. Load GO's human GAF file instead",
        r'\A"?!gp[ai]d?-version': "GO's GPAD or GPI format. Load GO's human GAF file instead",
    },
    read=read_annotations,
    version=3,
    supplies={"disease": ("gene annotations",)},
)
