"""The demo's compact tables."""

from __future__ import annotations

import csv
from importlib.resources import files

NOTICE = "A model-written illustration from textbook knowledge. Not reference data."


def facts(name: str) -> list[dict[str, str]]:
    """The rows of one of this package's TSV files."""
    text = files("metabolink.ingest.demo_files").joinpath(f"{name}.tsv").read_text("utf-8")
    _notice, *lines = text.splitlines()
    return list(csv.DictReader(lines, delimiter="\t", restval=""))


def items(cell: str) -> list[str]:
    return cell.split("|") if cell else []
