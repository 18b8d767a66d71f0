"""`link` and `map`: they write to the user's own tables, which no load replaces."""

from __future__ import annotations

import hashlib
from typing import Any, NamedTuple

import pyarrow as pa

from metabolink.errors import InputError
from metabolink.graph.connection import Graph
from metabolink.ingest.linking.curation import twins_of
from metabolink.ingest.linking.diseases import corrections
from metabolink.ingest.load import changing
from metabolink.names.entities import metabolite_resolver
from metabolink.names.identifiers import disease_id
from metabolink.names.resolver import Entity
from metabolink.store.schema import DECLARED, given
from metabolink.store.source_tables import USER, Store
from metabolink.store.sources import LINKING_VERSION, Source
from metabolink.store.tables import table_of_rows, tuples


class Verdict(NamedTuple):
    direction: str | None = None
    rejected: bool = False


def map_disease(graph: Graph, disease: Entity, term_id: str | None, undo: bool = False) -> None:
    """Map a disease to this term, or to none, whatever is loaded later."""
    with changing(graph) as (store, _):
        earlier = corrections(store, store.nodes("Disease").to_pylist())
        terms = {made_under: term for node, term, made_under in earlier if node != disease.id}
        if not undo:
            terms[disease.id] = term_id
        elif len(terms) == len(earlier):
            raise InputError(f"You have not mapped {disease.name}, so there is nothing to undo.")
        rows = [{"disease_id": one, "term_id": terms[one]} for one in sorted(terms)]
        _stage(store, {"correction_rows": rows})


def judge_pair(
    graph: Graph, compound: Entity, target: Entity, label: str, verdict: Verdict | None
) -> None:
    """Assert or reject a pair, or without a verdict take that back. `label` is the target's."""
    with changing(graph) as (store, sources):
        earlier = store.table(USER, "assertion_rows").to_pylist()
        same = _rows_about(store, earlier, compound, target)
        if not verdict and not same:
            raise InputError(
                f"You have said nothing of {compound.name} and {target.name}, so there is nothing "
                "to undo. To remove a source's link, reject it."
            )
        rows = [row for row in earlier if row not in same]
        diseases = {row["id"]: row for row in store.table(USER, given("Disease")).to_pylist()}
        if verdict:
            task, end = "drug", target.id
            if label != "Drug":
                disease = _own_copy(store, target, label)
                task, end = "disease", diseases.setdefault(disease["id"], disease)["id"]
            rows.append({"task": task, "start": compound.id, "end": end} | verdict._asdict())
        rows.sort(key=lambda row: (row["end"], row["start"]))
        named = [diseases[i] for i in sorted({r["end"] for r in rows if r["task"] == "disease"})]
        _stage(store, {"assertion_rows": rows, given("Disease"): named})
        sources[USER] = _as_source(rows)


def _rows_about(
    store: Store, rows: list[dict[str, Any]], compound: Entity, target: Entity
) -> list[dict[str, Any]]:
    """Either end may have been merged into another since the row was written. Twins are one."""
    nodes = dict(tuples(store.table(USER, "disease_id_rows")))
    names = twins_of(store).get(target.id, [target.id])
    rows = [row for row in rows if nodes.get(row["end"], row["end"]) in names]
    if not rows or rows[0]["task"] == "drug":
        return [row for row in rows if row["start"] == compound.id]
    matches = metabolite_resolver(store.nodes("Metabolite")).match_all(r["start"] for r in rows)
    return [row for row in rows if compound.id in (e.id for e in matches[row["start"]].entities)]


def _own_copy(store: Store, target: Entity, label: str) -> dict[str, Any]:
    """With it, the disease stays when the sources that name it are forgotten."""
    if label == "DiseaseTerm":
        is_omim = target.id.startswith("OMIM:")
        ids = {"omim_id": target.id[5:]} if is_omim else {"mesh_id": target.id}
        return {"id": disease_id(target.name), "name": target.name} | ids
    [node] = store.nodes("Disease", ids=pa.array([target.id])).to_pylist()
    own = {column: node[column] for column in ("id", "name", "omim_id", "mesh_id")}
    return own | {"alt_ids": node["mondo_id"] and [node["mondo_id"]]}


def _stage(store: Store, rows: dict[str, list[dict[str, Any]]]) -> None:
    store.stage([], {(USER, name): table_of_rows(name, of) for name, of in rows.items()}, None)


def _as_source(rows: list[dict[str, Any]]) -> Source:
    """Listed beside the files, so that `status` shows it and training takes its links."""
    return {
        "id": USER,
        "name": USER,
        "file": "",
        "checksum": hashlib.sha256(repr(rows).encode()).hexdigest(),
        "reader_version": DECLARED["links"].version,
        "linking_version": LINKING_VERSION,
        "records": len(rows),
        "left_out": [],
        "state": "loading" if rows else "forgetting",
    }
