"""What HPO's files have in common."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from metabolink.errors import InputError
from metabolink.formats.delimited import Layout, read_columns, uses_quotes
from metabolink.formats.stream import head_text
from metabolink.ingest.source import Publication

LICENCE = "Free to use; credit HPO and name its version (https://hpo.jax.org/app/license)"
DISEASE_PATTERN = r"^(OMIM|ORPHA|DECIPHER):[0-9]+$"


def publication(title: str, file_name: str, megabytes: float) -> Publication:
    releases = "https://github.com/obophenotype/human-phenotype-ontology/releases"
    return Publication(title, f"{releases}/latest/download/{file_name}", megabytes)


def header(head: str, wanted: Sequence[str]) -> tuple[int, list[str]] | None:
    """The number and the names of the line that heads these columns, if there is one."""
    for number, line in enumerate(head.split("\n", 20)[:20], start=1):
        columns = [cell.strip('#" ').lower() for cell in line.split("\t")]
        if set(wanted) <= set(columns):
            return number, columns
    return None


def read_rows(path: Path, wanted: Sequence[str]) -> pa.Table:
    head = head_text(path)
    if not (found := header(head, wanted)):
        raise InputError(f"{path} lacks one of the columns {', '.join(wanted)}. Check the file.")
    lines, columns = found
    last_wanted = max(map(columns.index, wanted))
    layout = Layout(columns, "\t", uses_quotes(head, "\t"), "#", lines, last_wanted + 1)
    return read_columns(path, layout, wanted)


def disease_row(catalogue_id: str, name: str | None) -> dict[str, Any]:
    omim = re.fullmatch(r"OMIM:(\d+)", catalogue_id)
    ids = {"omim_id": omim[1]} if omim else {"alt_ids": [catalogue_id]}
    return {"id": catalogue_id, "name": name} | ids
