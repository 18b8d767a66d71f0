"""CTD's biological processes of diseases."""

import csv
import re
from functools import reduce
from pathlib import Path

import pyarrow.compute as pc

from metabolink.errors import InputError
from metabolink.ingest.readers.columns import GO_PATTERN, links, matches, nodes
from metabolink.ingest.readers.ctd import Report, ctd_source, disease_terms, find_header
from metabolink.ingest.source import Head, ReadOptions
from metabolink.store.tables import Tables

_SIGNATURE = {"goname", "goid", "diseaseid"}
# How most names end in the two parts of GO that are not biological processes.
_OTHER_ASPECTS = {
    "molecular functions": re.compile(r"(?!.*(regulation|activation) of).* (activity|binding)\b"),
    "cellular components": re.compile(
        r"(?!.* (to|of|from|into|across) ).*"
        r"(complex|membrane|lumen|granule|vesicle|body|some|plasm|nucleus|particle|region)$"
    ),
}


def is_process_report(head: Head) -> bool:
    if header := find_header(head.text, _SIGNATURE, head.path):
        column = header.columns.index("goname")
        rows = csv.reader(head.text.split("\n")[header.lines : -1], delimiter=header.delimiter)
        require_processes({row[column] for row in rows if len(row) > column}, head.path)
    return header is not None


def require_processes(go_names: set[str], path: Path) -> None:
    """CTD's three GO files share one header, so only the terms' names tell them apart."""
    for aspect, pattern in _OTHER_ASPECTS.items():
        if sum(bool(pattern.match(name)) for name in go_names) > max(2, len(go_names) / 2):
            raise InputError(
                f"{path} links diseases to {aspect}. Only biological processes are used: "
                "load CTD_Phenotype-Disease_biological_process_associations instead."
            )


def read_processes(path: Path, options: ReadOptions) -> Tables:
    report = Report(path, _SIGNATURE)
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


SOURCE = ctd_source(
    "ctd-go",
    "biological processes of diseases",
    "Phenotype-Disease_biological_process_associations",
    megabytes=50,
    recognise=is_process_report,
    read=read_processes,
    version=2,
    supplies={"disease": ("disease processes",)},
)
