"""The header of a CTD report: which report it is, its columns and its release."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from metabolink.errors import InputError

# The columns that tell each report. The first kind that fits is taken.
_SIGNATURES = {
    "medic": ["DiseaseName", "DiseaseID", "ParentIDs"],
    "ctd-chemicals": ["ChemicalName", "ChemicalID", "DiseaseID", "DirectEvidence"],
    "ctd-genes-full": ["GeneSymbol", "DiseaseID", "DirectEvidence", "InferenceScore"],
    "ctd-genes-curated": ["GeneSymbol", "DiseaseID", "DirectEvidence"],
    "ctd-go": ["GOName", "GOID", "DiseaseID"],
}
_CREATED = re.compile(r"Report created: \w+ (\w{3}) +(\d+) [\d:]+ \S+ (\d{4})")
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_MAX_HEADER_LINES = 100

# How most names end in the two parts of GO that are not biological processes.
_OTHER_ASPECTS = {
    "molecular functions": re.compile(r"(?!.*(regulation|activation) of).* (activity|binding)\b"),
    "cellular components": re.compile(
        r"(?!.* (to|of|from|into|across) ).*"
        r"(complex|membrane|lumen|granule|vesicle|body|some|plasm|nucleus|particle|region)$"
    ),
}


@dataclass(frozen=True)
class Header:
    kind: str
    columns: list[str]  # in lower case
    delimiter: str
    lines: int  # before the first row
    release: str | None


def find_header(head: str) -> Header | None:
    """Look for the column names: after `# Fields:` as published, or bare as saved again."""
    lines = head.split("\n", _MAX_HEADER_LINES)[:_MAX_HEADER_LINES]
    for number, line in enumerate(lines):
        delimiter = max("\t,;", key=line.count)
        columns = [cell.strip('#" ').lower() for cell in line.split(delimiter)]
        for kind, signature in _SIGNATURES.items():
            if all(name.lower() in columns for name in signature):
                end = number + 1
                while end < len(lines) and lines[end].lstrip('"').startswith("#"):
                    end += 1
                return Header(kind, columns, delimiter, end, _release("\n".join(lines[:end])))
    return None


def _release(header: str) -> str | None:
    match = _CREATED.search(header)
    if not match or match[1] not in _MONTHS:
        return None
    return f"{match[3]}-{_MONTHS.index(match[1]) + 1:02}-{match[2]:0>2}"


def require_whole_report(header: Header, path: Path) -> None:
    """The batch query answers in the reports' columns, with one more for what was asked."""
    if "input" in header.columns:
        raise InputError(
            f"{path} is an export from CTD's batch query, which holds only what was asked for. "
            f"Load CTD's whole file for {header.kind} instead."
        )


def require_processes(go_names: set[str], path: Path) -> None:
    """CTD's three GO files share one header, so only the terms' names tell them apart."""
    for aspect, pattern in _OTHER_ASPECTS.items():
        if sum(bool(pattern.match(name)) for name in go_names) > max(2, len(go_names) / 2):
            raise InputError(
                f"{path} links diseases to {aspect}. Only biological processes are used: "
                "load CTD_Phenotype-Disease_biological_process_associations instead."
            )
