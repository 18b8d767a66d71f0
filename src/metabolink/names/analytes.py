"""What a row of a lab's file measured: all the records that it stands for, and its classes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.names import acyls, compound_classes
from metabolink.names.compounds import CompoundResolver, ShorthandMatch
from metabolink.names.resolver import Entity, Match
from metabolink.names.spelling import hand

_ID = r"(?:hmdb[:_]?)+\d+|[cd]\d{5}|\d{2,7}-\d\d-\d|(?:cid|pubchem|chebi|kegg|cas):[\w-]+"
_IDS = re.compile(rf"(?:{_ID})(?:[;,|/ ]+(?:{_ID}|\d+))+", re.IGNORECASE)
_ID_AND_NAME = re.compile(r"(C\d{5}|HMDB\d+)_(.+)")
_NO_STEREO = "UHFFFAOY"  # the second block of such an InChIKey
_BY_ID = ("id", "other id")


@dataclass(frozen=True)
class Analyte:
    match: Match  # the one that counted, or else the one to report
    name: str
    ids: tuple[str, ...] = ()  # every record whose links it shares; it counts once
    key: str | None = None  # the same for two rows that measure the same
    classes: frozenset[str] = frozenset()
    conflict: Entity | None = None  # what its name says, where its id says otherwise


class MetaboliteResolver(CompoundResolver):
    def identify(self, entries: Sequence[Sequence[str]]) -> list[Analyte]:
        """One analyte for each entry: a row's name and ids, in any order, none of them empty."""
        cells = [[part for text in entry for part in _cells(text)] for entry in entries]
        matches = self.match_all({text for entry in cells for cell in entry for text in cell})
        return [
            self._analyte([_together([matches[text] for text in cell]) for cell in entry])
            for entry in cells
        ]

    def pool_of(self, record_id: str) -> str:
        """One id for all the records that an assay takes for one compound."""
        row = self.records.row_of.get(record_id)
        return record_id if row is None else self.records.value(self.records.pool(row)[0], "id")

    def classes_of(self, record_id: str) -> frozenset[str]:
        row = self.records.row_of.get(record_id)
        if row is None:
            return frozenset()
        name, sub_class = (self.records.value(row, column) for column in ("name", "sub_class"))
        return compound_classes.of_name(name, sub_class)

    def _analyte(self, matches: list[Match]) -> Analyte:
        names = [match for match in matches if not _is_id(match)]
        match, conflict = self._decisive(matches, names)
        reading = match.reading if isinstance(match, ShorthandMatch) else None
        records = match.stands_for
        classes = self._classes([match, *names] if records else names)
        if not records:
            name = reading.name if reading else match.text
            return Analyte(match, name, (), name if reading else None, classes)
        is_handed = not names or any(hand(name.text) for name in names)
        rows = self._rows(records)
        pooled = self.entities_at(self._pooled(rows, is_handed))
        ids = (*(one.id for one in records), *(one.id for one in pooled if one not in records))
        if len(match.entities) == 1:
            name = match.entities[0].name
            name = acyls.as_assayed(name) if reading else name
        else:
            name = reading.name if reading else (names[0] if names else match).text
        return Analyte(match, name, ids, ";".join(sorted(ids)), classes, conflict)

    def _decisive(self, matches: list[Match], names: list[Match]) -> tuple[Match, Entity | None]:
        """An accession counts first, then the name, then other databases' ids.

        Platforms give one isomer's id for a sum, so a name that includes the id's record counts.
        """
        accessions = [match for match in matches if match.text.lower().startswith("hmdb")]
        found = [match for match in (*accessions, *names, *matches) if match.stands_for]
        if not found:
            return next(
                (m for m in (*names, *matches) if m.tier or m.refusal), (names or matches)[0]
            ), None
        first, named = found[0], next((name for name in names if name.stands_for), None)
        if named is None or named is first:
            return first, None
        same = self._pooled(self._rows(named.stands_for), is_handed=False)
        if same.issuperset(self._rows(first.stands_for)):
            return named, None
        return first, named.stands_for[0]

    def _pooled(self, rows: list[int], is_handed: bool) -> set[int]:
        """Where the name gives a hand, as D-2-hydroxyglutarate does, the assay told them apart."""
        pooled = {other for row in rows for other in self.records.pool(row)}
        hands = {self._hand(row) for row in rows} - {None} if is_handed else None
        return {row for row in pooled if not hands or self._hand(row) in (None, *hands)}

    def _hand(self, row: int) -> str | None:
        """Something that differs between mirror images, or None for a record of either."""
        name, inchikey = self.records.value(row, "name"), self.records.value(row, "inchikey")
        if re.search(r"\d:\d|carnitine", name):
            return None
        if inchikey and _NO_STEREO not in inchikey:
            return str(inchikey.split("-")[1])
        return hand(name.partition("-")[0] + "-")

    def _classes(self, matches: list[Match]) -> frozenset[str]:
        """By the first match that tells any. A sum's are its own, not those of each isomer."""
        for match in matches:
            if isinstance(match, ShorthandMatch) and match.reading:
                return compound_classes.of_reading(match.reading)
            if records := match.stands_for:
                classes = frozenset.intersection(*(self.classes_of(one.id) for one in records))
            else:  # a name refused for its qualifier, such as a labelled standard's, is of no class
                is_refused = match.refusal and match.text.rstrip("* ").endswith((")", "]"))
                classes = frozenset() if is_refused else compound_classes.of_name(match.text)
            if classes:
                return classes
        return frozenset()


def with_markers(metabolites: pa.Table, markers: pa.Table) -> pa.Table:
    compounds = markers.filter(pc.equal(markers["kind"], "compound")).to_pylist()
    rows = [row | {"secondary_ids": row["hmdb_id"] and [row["hmdb_id"]]} for row in compounds]
    return pa.concat_tables([metabolites, pa.Table.from_pylist(rows, schema=metabolites.schema)])


def _cells(text: str) -> list[list[str]]:
    """Each cell's texts. A cell may list ids, or put an id before the name."""
    if both := _ID_AND_NAME.fullmatch(text):
        return [[both[1]], [both[2]]]
    if not _IDS.fullmatch(text):
        return [[text]]
    first, *others = re.split(r"[;,|/ ]+", text)
    prefix = "".join(first.rpartition(":")[:2])
    return [[first, *(prefix + one if one.isdigit() else one for one in others)]]


def _together(matches: list[Match]) -> Match:
    found = [match for match in matches if match.stands_for]
    if len(found) < 2:
        return (found or matches)[0]
    members = list(dict.fromkeys(entity for match in found for entity in match.stands_for))
    return Match(";".join(match.text for match in matches), members, found[0].tier, None, members)


def _is_id(match: Match) -> bool:
    return match.tier in _BY_ID or bool(re.fullmatch(rf"{_ID}|\d+", match.text.lower()))
