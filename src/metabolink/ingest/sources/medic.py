"""MEDIC, CTD's vocabulary of diseases, with its hierarchy."""

from __future__ import annotations

from pathlib import Path

import pyarrow as pa

from metabolink.ingest.readers.columns import (
    nodes,
    split,
    split_each,
)
from metabolink.ingest.readers.ctd import Report, ctd_source, find_header
from metabolink.ingest.source import ReadOptions
from metabolink.store.schema import VOCABULARY
from metabolink.store.tables import Tables, table

_SIGNATURE = {"diseasename", "diseaseid", "parentids"}


def read_medic(path: Path, options: ReadOptions) -> Tables:
    report = Report(path, _SIGNATURE)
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


SOURCE = ctd_source(
    "medic",
    "disease vocabulary (MEDIC)",
    "diseases",
    megabytes=2,
    recognise=lambda head: find_header(head.text, _SIGNATURE, head.path),
    read=read_medic,
    supplies={"disease": (VOCABULARY,)},
)
