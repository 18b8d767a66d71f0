"""MEDIC, CTD's vocabulary of diseases, with its hierarchy."""

from pathlib import Path

import pyarrow as pa

from metabolink.ingest.readers.columns import nodes, split
from metabolink.ingest.readers.ctd import Report, ctd_source, find_header
from metabolink.ingest.source import ReadOptions
from metabolink.store.schema import TEXTS, VOCABULARY
from metabolink.store.tables import Tables, table, tuples

_SIGNATURE = {"diseasename", "diseaseid", "parentids"}


def read_medic(path: Path, options: ReadOptions) -> Tables:
    report = Report(path, _SIGNATURE)
    columns = {"synonyms": "synonyms", "alt_ids": "altdiseaseids", "tree_numbers": "treenumbers"}
    rows = report.rows("diseaseid", "diseasename", "definition", "parentids", *columns.values())
    lists = {
        name: pa.array([split(cell) or None for cell in rows[column].to_pylist()], TEXTS)
        for name, column in columns.items()
    }
    texts = {"name": rows["diseasename"], "definition": rows["definition"]}
    terms = nodes("DiseaseTerm", rows["diseaseid"], **texts, **lists)
    report.left_out["repeated term"] = len(rows) - len(terms)
    listed = tuples(rows, "diseaseid", "parentids")
    parents = dict.fromkeys((term, parent) for term, cell in listed for parent in split(cell))
    parent_rows = {"term_id": [pair[0] for pair in parents], "parent_id": [p[1] for p in parents]}
    return report.result({"DiseaseTerm": terms, "parent_rows": table("parent_rows", parent_rows)})


SOURCE = ctd_source(
    "medic",
    "disease vocabulary (MEDIC)",
    "diseases",
    megabytes=2,
    recognise=lambda head: find_header(head.text, _SIGNATURE, head.path),
    read=read_medic,
    supplies={"disease": (VOCABULARY,)},
)
