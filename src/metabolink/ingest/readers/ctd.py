"""CTD's disease vocabulary (MEDIC), GO-disease and chemical-disease reports."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import reduce
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.errors import InputError
from metabolink.formats.delimited import Layout, batches, trimmed, uses_quotes
from metabolink.formats.stream import head_text
from metabolink.ingest.readers import ReadOptions
from metabolink.ingest.readers.columns import (
    GO_PATTERN,
    TERM_PATTERN,
    keep,
    links,
    matches,
    nodes,
    split,
    split_each,
)
from metabolink.ingest.readers.ctd_header import (
    find_header,
    require_processes,
    require_whole_report,
)
from metabolink.store.tables import Tables, table, table_of_rows


class Report:
    """One CTD file, with the count of what has been read from it and left out."""

    def __init__(self, path: Path, *kinds: str) -> None:
        head = head_text(path)
        header = find_header(head)
        if header is None or header.kind not in kinds:
            raise InputError(
                f"{path} lacks the columns of CTD's file for {kinds[0]}. Check the file and --as."
            )
        require_whole_report(header, path)
        self.path, self.release = path, header.release
        self.layout = Layout(
            columns=header.columns,
            delimiter=header.delimiter,
            is_quoted=uses_quotes(head, header.delimiter),
            comment="#",
            header_lines=header.lines,
            fewest_cells=header.columns.index("diseaseid") + 1,
        )
        self.count = 0
        self.left_out: Counter[str] = Counter()

    def batches(self, *wanted: str) -> Iterator[pa.Table]:
        """Rows as they stand. A column that this edition lacks is null."""
        present = [name for name in wanted if name in self.layout.columns]
        for batch in batches(self.path, self.layout, present):
            self.count += len(batch)
            absent = pa.nulls(len(batch), pa.string())
            yield pa.table({name: batch[name] if name in present else absent for name in wanted})

    def checked(self, parts: list[pa.Table]) -> pa.Table:
        """The batches as one trimmed table, of the rows that name a disease term."""
        if not parts:
            raise InputError(f"{self.path} holds no records. Check that it is the whole file.")
        given = pa.concat_tables(parts)
        rows = trimmed(given)
        self.count -= len(given) - len(rows)
        return self.keep(rows, matches(rows["diseaseid"], TERM_PATTERN), "no valid disease id")

    def rows(self, *wanted: str) -> pa.Table:
        return self.checked(list(self.batches(*wanted)))

    def keep(self, rows: pa.Table, wanted: pa.Array, reason: str) -> pa.Table:
        return keep(rows, wanted, self.left_out, reason)

    def result(self, tables: dict[str, pa.Table]) -> Tables:
        return Tables(tables, self.count, self.release, self.left_out)


def disease_terms(rows: pa.Table) -> pa.Table:
    return nodes("DiseaseTerm", rows["diseaseid"], name=rows["diseasename"])


def read_medic(path: Path, options: ReadOptions) -> Tables:
    report = Report(path, "medic")
    lists = {"synonyms": "synonyms", "alt_ids": "altdiseaseids", "tree_numbers": "treenumbers"}
    rows = report.rows("diseaseid", "diseasename", "definition", "parentids", *lists.values())
    terms = nodes(
        "DiseaseTerm",
        rows["diseaseid"],
        name=rows["diseasename"],
        definition=rows["definition"],
        **{
            ours: pa.array(split_each(rows[theirs].to_pylist()), pa.list_(pa.string()))
            for ours, theirs in lists.items()
        },
    )
    report.left_out["repeated term"] = len(rows) - len(terms)
    parents = dict.fromkeys(
        (term, parent)
        for term, cell in zip(
            rows["diseaseid"].to_pylist(), rows["parentids"].to_pylist(), strict=True
        )
        for parent in split(cell)
    )
    parent_rows = {"term_id": [pair[0] for pair in parents], "parent_id": [p[1] for p in parents]}
    return report.result({"DiseaseTerm": terms, "parent_rows": table("parent_rows", parent_rows)})


def read_processes(path: Path, options: ReadOptions) -> Tables:
    report = Report(path, "ctd-go")
    genes = [name for name in report.layout.columns if name.startswith("inferencegene")]
    rows = report.rows("goid", "goname", "diseaseid", "diseasename", *genes)
    rows = report.keep(rows, matches(rows["goid"], GO_PATTERN), "no valid GO id")
    # A row with no gene rests on the chemical-disease links, which no model may see.
    if genes:
        patterns = {name: "[1-9]" if name.endswith("qty") else r"\w" for name in genes}
        has_genes = reduce(pc.or_, (matches(rows[name], patterns[name]) for name in genes))
        rows = report.keep(rows, has_genes, "inferred through chemicals alone")
    elif any(name.startswith("inferencechemical") for name in report.layout.columns):
        raise InputError(f"{path} lacks the column InferenceGeneQty. Load CTD's own file.")
    processes = nodes("GOTerm", rows["goid"], name=rows["goname"])
    require_processes(set(processes["name"].drop_null().to_pylist()), path)
    name = "GOTerm-INVOLVED_IN-DiseaseTerm"
    involved = links(name, rows["goid"], rows["diseaseid"])
    report.left_out["repeated pair"] = len(rows) - len(involved)
    return report.result({"GOTerm": processes, "DiseaseTerm": disease_terms(rows), name: involved})


def read_chemicals(path: Path, options: ReadOptions) -> Tables:
    report = Report(path, "ctd-chemicals")
    wanted = ["chemicalname", "casrn", "diseaseid", "directevidence", "pubmedids"]
    curated = [
        report.keep(batch, pc.is_valid(batch["directevidence"]), "inferred, not curated")
        for batch in report.batches(*wanted, "diseasename")
    ]
    rows = report.checked(curated)
    rows = report.keep(rows, pc.is_valid(rows["directevidence"]), "inferred, not curated")
    rows = report.keep(rows, pc.is_valid(rows["chemicalname"]), "no chemical name")
    papers: dict[tuple[str, str | None, str, str], list[str | None]] = {}
    for name, cas, term, evidence, pubmed_ids in zip(
        *(rows[column].to_pylist() for column in wanted), strict=True
    ):
        for kind in split(evidence.lower()):
            papers.setdefault((name, cas, term, kind), []).append(pubmed_ids)
    chemicals = [
        {
            "name": name,
            "cas": cas,
            "term_id": term,
            "direct_evidence": kind,
            "pubmed_ids": split(*cells) or None,
        }
        for (name, cas, term, kind), cells in papers.items()
    ]
    return report.result(
        {
            "DiseaseTerm": disease_terms(rows),
            "chemical_rows": table_of_rows("chemical_rows", chemicals),
        }
    )
