"""A user's own table of metabolite-disease or drug-measure links.

Every row becomes a link row or is counted as left out. One that names several diseases counts
once for each.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

import pyarrow as pa

from metabolink.errors import InputError
from metabolink.formats.cells import heading_key
from metabolink.formats.grid import TableSource
from metabolink.formats.sheet import Row, Sheet, read_sheet
from metabolink.formats.where import columns_named, select
from metabolink.ingest.readers import headings, naming
from metabolink.ingest.readers.labels import Labels
from metabolink.ingest.readers.sign_columns import Finding, SignColumns
from metabolink.ingest.readers.targets import (
    Target,
    UnclearTargetsError,
    diseases_of,
    is_reference,
    split_names,
)
from metabolink.ingest.source import ReadOptions
from metabolink.store.tables import Tables, table, table_of_rows
from metabolink.wording import counted, on_lines, option, quoted

_ATLAS_DRUG = re.compile(r"[A-Z]_\S")


def read_links(source: TableSource, options: ReadOptions) -> Tables:
    named = [name for name in (options.metabolite_column, options.target_column) if name]
    sheet = read_sheet(source, [*named, *headings.ALL], options.sheet, columns_named(options.where))
    links = _LinkTable(sheet, options)
    tables = links.tables()
    left_out = Counter({reason: len(lines) for reason, lines in links.left_out.items()})
    if sheet.rows and not any(len(found) for found in tables.values()):
        raise InputError(
            f"{source} has no row with a link: {left_out.most_common(1)[0][0]}. Check the columns, "
            f"or name them with {option('metabolite_column')} and {option('target_column')}."
        )
    return Tables(tables, len(sheet.rows) + links.added_rows, None, left_out, links.notes())


class _LinkTable:
    def __init__(self, sheet: Sheet, options: ReadOptions) -> None:
        self._sheet, self._where = sheet, options.where
        self._target = _target_column(sheet, options.target_column)
        self._metabolites = _metabolite_columns(sheet, options.metabolite_column, self._target)
        self._has_drugs = _holds_drugs(sheet, self._target, self._metabolites[0])
        found = () if self._has_drugs else map(sheet.find, headings.DISEASE_IDS)
        self._ids = sorted({column for column in found if column is not None})
        self._id_prefixes = [naming.id_prefix(sheet, column) for column in self._ids]
        self._named = [*self._metabolites, self._target, *self._ids]
        naming.check_lengths(sheet, self._named)
        self._selection = select(sheet, options.where)
        self._signs = SignColumns(sheet, self._named)
        self._labels = Labels(sheet, [*self._named, *self._signs.columns], self._selection.columns)
        # An export has one target a row, whatever its name holds.
        self._may_split = sheet.find("target id") is None
        self._cached_targets = cache(self._targets)
        self.left_out: dict[str, list[int]] = defaultdict(list)  # reason -> lines
        self.added_rows = 0
        self._split_lines: list[int] = []
        self._unused_id_lines: list[int] = []

    def tables(self) -> dict[str, pa.Table]:
        lines, firsts, seconds, keys, findings = [], [], [], [], []
        targets: dict[str, Target] = {}
        seen: dict[str, set[tuple[str, Finding]]] = defaultdict(set)
        for row, given, target in self._links():
            if (known := targets.setdefault(target.id, target)) != target:
                targets[target.id] = known.completed_by(target)
            new = [f for f in self._signs.findings(row) if (given[0], f) not in seen[target.id]]
            if not new:
                self.left_out["repeated link"].append(row.line)
            for finding in new:
                seen[target.id].add((given[0], finding))
                lines.append(row.line)
                firsts.append(given[0])
                seconds.append(given[-1] if len(given) > 1 else None)
                keys.append(target.id)
                findings.append(finding)
        signs = dict(zip(Finding._fields, zip(*findings, strict=True), strict=False))
        if self._has_drugs:
            columns = {"line": lines, "measure": firsts, "drug": keys} | signs
            return {"drug_link_rows": table("drug_link_rows", columns)}
        columns = {"line": lines, "metabolite": firsts, "name": seconds, "disease_id": keys}
        return {
            "Disease": table_of_rows("Disease", [one._asdict() for one in targets.values()]),
            "disease_link_rows": table("disease_link_rows", columns | signs),
        }

    def notes(self) -> list[str]:
        used = {*self._named, *self._signs.columns, *self._labels.columns, *self._selection.columns}
        notes = [*self._sheet.notes, *self._sheet.unused_note(used), *self._selection.notes]
        if self._split_lines:
            notes.append(
                f"Several {'drugs' if self._has_drugs else 'diseases'} in a cell, read as a row "
                f"for each ({counted(self.added_rows, 'more record')}): "
                f"{on_lines(self._split_lines)}."
            )
        if self._unused_id_lines:
            lines = on_lines(self._unused_id_lines)
            notes.append(
                f"Disease ids not used, as they are not one id of a known catalogue: {lines}."
            )
        return notes + [f"Left out, {why}: {on_lines(on)}." for why, on in self.left_out.items()]

    def _links(self) -> Iterator[tuple[Row, list[str], Target]]:
        """Each link's row, its metabolite's ids and name, and its target."""
        prefixes = {column: naming.id_prefix(self._sheet, column) for column in self._metabolites}
        with_prefix = cache(naming.with_prefix)
        chosen = None if self._where is None else {row.line for row in self._selection.rows}
        for row in self._sheet.rows:
            line, cells = row
            if chosen is not None and line not in chosen:
                self.left_out[f"not meeting {self._where!r}"].append(line)
                continue
            given = [with_prefix(cells[c], prefix) for c, prefix in prefixes.items() if cells[c]]
            for target in self._row_targets(row, given):
                if is_reference(target.name or ""):
                    self.left_out[f"in the reference group {target.name!r}"].append(line)
                else:
                    yield row, given, target

    def _row_targets(self, row: Row, given: list[str]) -> list[Target]:
        """Nothing, once it has been counted, for a row that is no link."""
        line, cells = row
        name = "" if self._target in self._ids else cells[self._target]
        try:
            targets, has_used_ids = self._cached_targets(name, *(cells[c] for c in self._ids))
        except UnclearTargetsError:
            raise InputError(
                f"{self._sheet.name}, line {line}: {quoted([cells[self._target]])} could be one "
                "disease or several. Give each a row of its own, or one id for each name."
            ) from None
        reason: str | None
        if any(map(naming.is_totals, (*given, name))):
            reason = "row of totals"
        elif not given:
            reason = "no measure" if self._has_drugs else "no metabolite"
        elif not targets:
            reason = "no drug" if self._has_drugs else "no disease"
        else:
            reason = self._labels.why_no_link(row) or self._signs.why_no_link(row)
        if reason:
            self.left_out[reason].append(line)
            return []
        if not has_used_ids:
            self._unused_id_lines.append(line)
        if len(targets) > 1:
            self._split_lines.append(line)
            self.added_rows += len(targets) - 1
        return targets

    def _targets(self, name: str, *ids: str) -> tuple[list[Target], bool]:
        if not self._has_drugs:
            return diseases_of(
                name, list(map(naming.with_prefix, ids, self._id_prefixes)), self._may_split
            )
        drugs = split_names(name) if self._may_split or not name else [name]
        return [Target(drug, drug, None, None) for drug in drugs], True


def _target_column(sheet: Sheet, named: str | None) -> int:
    if named:
        return sheet.column(named)
    disease = sheet.find(*headings.DISEASES, *headings.DISEASE_IDS)
    drug = sheet.find(*headings.DRUGS)
    if disease is not None and drug is not None:
        raise InputError(
            f"{sheet.name} has both {sheet.header[disease]!r} and {sheet.header[drug]!r}. "
            f"Choose one with {option('target_column')}."
        )
    column = sheet.find(
        *headings.DISEASES, *headings.DRUGS, *headings.TARGETS, *headings.DISEASE_IDS
    )
    if column is None:
        raise InputError(
            f"{sheet.name} has no column of diseases or drugs. {sheet.describe_columns()}\n"
            f"Head one 'disease' or 'drug', or name it with {option('target_column')}."
        )
    return sheet.without_twin(column, "target_column")


def _metabolite_columns(sheet: Sheet, named: str | None, target: int) -> list[int]:
    """The columns that identify a row's metabolite, best first."""
    if named:
        columns = [sheet.column(named)]
    else:
        found = [sheet.find(heading) for heading in ("measure id", *headings.METABOLITE_IDS)]
        found.append(sheet.find(*headings.METABOLITE_NAMES))
        columns = [
            sheet.without_twin(column, "metabolite_column")
            for column in dict.fromkeys(found)
            if column is not None
        ]
    columns = [column for column in columns if column != target]
    if not columns:
        raise InputError(
            f"{sheet.name} has no column of metabolites. {sheet.describe_columns()}\n"
            f"Head one 'metabolite' or 'measure', or name it with {option('metabolite_column')}."
        )
    usable = [column for column in columns if naming.can_name(sheet, column)]
    return usable or [naming.require_names(sheet, columns[0])]


def _holds_drugs(sheet: Sheet, target: int, metabolite: int) -> bool:
    if sheet.is_under(target, [*headings.DISEASES, *headings.DISEASE_IDS]):
        return False
    if "drug" in heading_key(sheet.header[target]) or sheet.is_under(target, headings.DRUGS):
        return True
    ids = sheet.find("target id")
    labels = sheet.cells(target if ids is None else ids)
    return sheet.is_under(metabolite, headings.MEASURES) or all(map(_ATLAS_DRUG.match, labels))
