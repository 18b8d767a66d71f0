"""HPO's table of genes: which genes cause each rare disease."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import pyarrow.compute as pc

from metabolink.ingest.readers import hpo_files
from metabolink.ingest.readers.columns import keep, links, matches, nodes
from metabolink.ingest.source import ReadOptions, Source
from metabolink.store.tables import Tables, table_of_rows

LINKS = "Gene-IMPLICATED_IN-Disease"
COLUMNS = ("ncbi_gene_id", "gene_symbol", "disease_id")


def read(path: Path, options: ReadOptions) -> Tables:
    rows = hpo_files.read_rows(path, COLUMNS)
    count, left_out = len(rows), Counter[str]()
    # The file repeats a pair for each phenotype of the disease.
    rows = rows.group_by(list(COLUMNS), use_threads=False).aggregate([])
    rows = rows.sort_by([(column, "ascending") for column in COLUMNS])
    has_disease = matches(rows["disease_id"], hpo_files.DISEASE_PATTERN)
    rows = keep(rows, has_disease, left_out, "no valid disease id")
    rows = keep(rows, matches(rows["gene_symbol"], r"^\w"), left_out, "no gene symbol")
    symbols = pc.utf8_upper(rows["gene_symbol"])
    diseases = [hpo_files.disease_row(d, None) for d in pc.unique(rows["disease_id"]).to_pylist()]
    tables = {
        "Gene": nodes("Gene", symbols, name=rows["gene_symbol"], ncbi_id=rows["ncbi_gene_id"]),
        "Disease": table_of_rows("Disease", diseases),
        LINKS: links(LINKS, symbols, rows["disease_id"]),
    }
    return Tables(tables, count, None, left_out)


SOURCE = Source(
    name="hpo-genes",
    publication=hpo_files.publication("HPO's genes of diseases", "genes_to_phenotype.txt", 20),
    licence=hpo_files.LICENCE,
    recognise=lambda head: hpo_files.header(head.text, COLUMNS),
    read=read,
    supplies={"disease": ("rare diseases' genes",)},
)
