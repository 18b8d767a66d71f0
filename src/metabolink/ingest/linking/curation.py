"""The user's own word on single pairs, which outlasts every load and overrules every source."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.ingest.metabolites import loaded_metabolites
from metabolink.names.twins import Twins
from metabolink.notes import note
from metabolink.store.source_tables import USER, Key, Store
from metabolink.store.tables import table_of_rows, tuples
from metabolink.wording import call

# For each task, the tables of its links and of its rejected pairs.
TABLES = {
    "disease": ("Metabolite-ASSOCIATED_WITH-Disease", "Metabolite-REJECTED-Disease"),
    "drug": ("Measure-ASSOCIATED_WITH-Drug", "Measure-REJECTED-Drug"),
}


def place(store: Store) -> dict[Key, pa.Table]:
    """A pair whose metabolite, measure or drug is not loaded waits until it is again."""
    rows = store.table(USER, "assertion_rows").to_pylist()
    if not rows:
        return {}
    matches = loaded_metabolites(store).match_all(r["start"] for r in rows)
    measures, drugs = (set(store.nodes(label)["id"].to_pylist()) for label in ("Measure", "Drug"))
    placed: dict[str, dict[tuple[str, str], dict[str, Any]]] = defaultdict(dict)
    unplaced = []
    for row in rows:
        if row["task"] == "drug":
            start = row["start"] if row["start"] in measures and row["end"] in drugs else None
        else:  # HMDB may have merged the record into another since
            start = next((entity.id for entity in matches[row["start"]].entities), None)
        if start:
            placed[TABLES[row["task"]][row["rejected"]]][start, row["end"]] = row | {"start": start}
        else:
            unplaced.append({"value": f"{row['start']}, {row['end']}", "reason": "not loaded"})
    tables = {(USER, name): table_of_rows(name, [*of.values()]) for name, of in placed.items()}
    return tables | {(USER, "unplaced_rows"): table_of_rows("unplaced_rows", unplaced)}


def applied(tables: dict[Key, pa.Table], twins: Twins) -> dict[Key, pa.Table]:
    """The sources' tables without the rejected pairs, and without signs that the user overruled.

    What the user said of a disease holds for its twins.
    """
    tables = dict(tables)
    for links, rejections in TABLES.values():
        asserted, rejected = tables.get((USER, links)), tables.get((USER, rejections))
        if asserted and rejected:
            asserted = tables[USER, links] = _without_rejected(asserted, rejected)
        if (links, rejections) == TABLES["disease"]:
            judged = {
                pair for own in (asserted, rejected) if own for pair in tuples(own, "start", "end")
            }
            if asserted:
                asserted = _with_twins(asserted, twins, judged)
            if rejected:
                rejected = tables[USER, rejections] = _with_twins(rejected, twins, judged)
        for (owner, name), rows in tables.items():
            if owner == USER or name not in (links, "finding_rows"):
                continue
            if rejected:
                rows = rows.filter(pc.invert(_among(rows, rejected)))
            if asserted:
                rows = _without_other_signs(rows, asserted)
            tables[owner, name] = rows
    return tables


def _without_rejected(asserted: pa.Table, rejected: pa.Table) -> pa.Table:
    """A pair can be both once HMDB has merged the two records that it was judged under."""
    is_both = _among(asserted, rejected)
    for start, end in tuples(asserted.filter(is_both), "start", "end"):
        note(
            f"You linked {end} to one record, and rejected it for another, that are now both "
            f"{start}. It counts as rejected. To link it: {call('link', start, end)}"
        )
    return asserted.filter(pc.invert(is_both))


def _with_twins(rows: pa.Table, twins: Twins, judged: set[tuple[str, str]]) -> pa.Table:
    """A twin's pair that the user has judged itself is left to that verdict."""
    copies = {
        (row["start"], twin): row | {"end": twin}
        for row in rows.to_pylist()
        for twin in twins.get(row["end"], ())
        if (row["start"], twin) not in judged
    }
    return pa.Table.from_pylist([*rows.to_pylist(), *copies.values()], rows.schema)


def _without_other_signs(rows: pa.Table, asserted: pa.Table) -> pa.Table:
    own = asserted["direction"].take(pc.index_in(_pairs(rows), _pairs(asserted)))
    is_overruled = pc.not_equal(rows["direction"], own).fill_null(False)
    for column in {"direction", "up_in", "down_in"}.intersection(rows.column_names):
        unsigned = pc.if_else(is_overruled, pa.scalar(None, rows[column].type), rows[column])
        rows = rows.set_column(rows.column_names.index(column), column, unsigned)
    return rows


def _among(rows: pa.Table, pairs: pa.Table) -> pa.ChunkedArray:
    return pc.is_in(_pairs(rows), _pairs(pairs))


def _pairs(rows: pa.Table) -> pa.ChunkedArray:
    """Each of these tables starts with the two ends."""
    return pc.binary_join_element_wise(rows.column(0), rows.column(1), "\t")
