"""What CTD's reports share: their header, their terms and how their rows are read."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.errors import InputError
from metabolink.formats.delimited import Layout, batches, trimmed, uses_quotes
from metabolink.formats.stream import head_text
from metabolink.ingest.readers.columns import TERM_PATTERN, keep, matches, nodes
from metabolink.ingest.source import Publication, Source
from metabolink.store.tables import Tables
from metabolink.wording import option

_CREATED = re.compile(r"Report created: \w+ (\w{3}) +(\d+) [\d:]+ \S+ (\d{4})")
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_MAX_HEADER_LINES = 100


def ctd_source(
    name: str, title: str, report: str, megabytes: float, by_default: bool = True, **rest: Any
) -> Source:
    address = f"https://ctdbase.org/reports/CTD_{report}.tsv.gz"
    return Source(
        name=name,
        publication=Publication(f"CTD {title}", address, megabytes, by_default),
        licence="All rights reserved; cite and notify CTD (https://ctdbase.org/about/legal.jsp)",
        limits_sharing=True,
        lookalikes={
            r'^"?# Fields:': "a CTD report that is not used",
            r"\A<(?s:.*)<Row>": "a CTD report in XML. Load its TSV or CSV edition instead",
        },
        **rest,
    )


@dataclass(frozen=True)
class Header:
    columns: list[str]  # in lower case
    delimiter: str
    lines: int  # before the first row
    release: str | None


def find_header(head: str, signature: set[str], path: Path) -> Header | None:
    """The line with all the `signature`'s columns: after `# Fields:`, or bare if saved again."""
    lines = head.split("\n", _MAX_HEADER_LINES)[:_MAX_HEADER_LINES]
    for number, line in enumerate(lines):
        delimiter = max("\t,;", key=line.count)
        columns = [cell.strip('#" ').lower() for cell in line.split(delimiter)]
        if not signature <= set(columns):
            continue
        if "input" in columns:  # the batch query adds this column to a report's
            raise InputError(
                f"{path} is an export from CTD's batch query, which holds only what was asked for. "
                "Load CTD's whole file instead."
            )
        end = number + 1
        while end < len(lines) and lines[end].lstrip('"').startswith("#"):
            end += 1
        return Header(columns, delimiter, end, _release("\n".join(lines[:end])))
    return None


def _release(header: str) -> str | None:
    match = _CREATED.search(header)
    if not match or match[1] not in _MONTHS:
        return None
    return f"{match[3]}-{_MONTHS.index(match[1]) + 1:02}-{match[2]:0>2}"


class Report:
    """One CTD file, with the count of what has been read from it and left out."""

    def __init__(self, path: Path, signature: set[str]) -> None:
        head = head_text(path)
        if (header := find_header(head, signature, path)) is None:
            raise InputError(
                f"{path} lacks the columns of that CTD report ({', '.join(sorted(signature))}). "
                f"Check the file and {option('source')}."
            )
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

    def curated_rows(self, *wanted: str) -> pa.Table:
        """Those with direct evidence. Most of a full file has none, and is never held at once."""

        def curated(rows: pa.Table) -> pa.Table:
            return self.keep(rows, pc.is_valid(rows["directevidence"]), "inferred, not curated")

        return self.checked([curated(batch) for batch in self.batches(*wanted)])

    def keep(self, rows: pa.Table, wanted: pa.Array, reason: str) -> pa.Table:
        return keep(rows, wanted, self.left_out, reason)

    def result(self, tables: dict[str, pa.Table]) -> Tables:
        return Tables(tables, self.count, self.release, self.left_out)


def disease_terms(rows: pa.Table) -> pa.Table:
    return nodes("DiseaseTerm", rows["diseaseid"], name=rows["diseasename"])
