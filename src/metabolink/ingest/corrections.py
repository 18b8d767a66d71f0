"""`link` and `map`: they write to the user's own tables, which no load replaces."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from metabolink.errors import InputError
from metabolink.graph.connection import Graph
from metabolink.ingest.linking.diseases import corrections, twins_in_tables
from metabolink.ingest.load import changing
from metabolink.ingest.metabolites import loaded_metabolites
from metabolink.names.identifiers import disease_id
from metabolink.names.resolver import Entity
from metabolink.notes import note
from metabolink.store.schema import DECLARED, given
from metabolink.store.source_tables import USER, Store
from metabolink.store.sources import LINKING_VERSION, Source
from metabolink.store.tables import table_of_rows, tuples


class Verdict(NamedTuple):
    direction: str | None = None
    rejected: bool = False


def finish_cut_off(graph: Graph) -> bool:
    """Finish a change that was cut off, so that names are found in a whole graph. Was there one?"""
    if not Store(graph).was_cut_off:
        return False
    with changing(graph):
        return True


def map_to_term(
    graph: Graph, diseases: Sequence[Entity], term_id: str | None, undo: bool, is_retry: bool
) -> None:
    """Map the diseases to this term, or to none, whatever is loaded later.

    On a retry, the command that was cut off may have done the undoing.
    """
    with changing(graph) as (store, _):
        earlier = corrections(store, store.nodes("Disease").to_pylist())
        ids, corrected = {one.id for one in diseases}, {node for node, *_ in earlier}
        terms = {made_under: term for node, term, made_under in earlier if node not in ids}
        for disease in diseases:
            if not undo:
                terms[disease.id] = term_id
            elif disease.id not in corrected and not is_retry:
                raise InputError(
                    f"You have not mapped {disease.name}, so there is nothing to undo."
                )
        rows = [{"disease_id": one, "term_id": terms[one]} for one in sorted(terms)]
        _stage(store, {"correction_rows": rows})


def judge_pairs(
    graph: Graph,
    compounds: Sequence[Entity],
    target: Entity,
    label: str,
    verdict: Verdict | None,
    is_retry: bool,
) -> None:
    """Assert or reject the pairs, or without a verdict take that back. `label` is the target's."""
    with changing(graph) as (store, sources):
        rows = store.table(USER, "assertion_rows").to_pylist()
        diseases = {row["id"]: row for row in store.table(USER, given("Disease")).to_pylist()}
        task, end, names = "drug", target.id, [target.id]
        if label != "Drug":
            disease = _own_copy(store, target, label)
            task, end = "disease", diseases.setdefault(disease["id"], disease)["id"]
            names = list(twins_in_tables(store).get(end, [end]))
        for compound in {one.id: one for one in compounds}.values():
            same = _rows_about(store, rows, compound.id, names)
            rows = [row for row in rows if row not in same]
            if verdict:
                rows.append({"task": task, "start": compound.id, "end": end} | verdict._asdict())
            elif not (same or is_retry):
                raise InputError(
                    f"You have said nothing of {compound.name} and {target.name}, so there is "
                    "nothing to undo. To remove a source's link, reject it."
                )
        rows.sort(key=lambda row: (row["end"], row["start"]))
        named = [diseases[i] for i in sorted({r["end"] for r in rows if r["task"] == "disease"})]
        _stage(store, {"assertion_rows": rows, given("Disease"): named})
        sources[USER] = _as_source(rows)
    if task == "disease" and (twins := sorted({*twins_in_tables(store).get(end, ())} - {end})):
        listed = store.nodes("Disease", ids=pa.array(twins))["name"].to_pylist()
        note(f"This holds for its other names too: {'; '.join(listed)}.")


def _rows_about(
    store: Store, rows: list[dict[str, Any]], compound: str, targets: Sequence[str]
) -> list[dict[str, Any]]:
    """Either end may have been merged into another since the row was written."""
    nodes = dict(tuples(store.table(USER, "disease_id_rows")))
    rows = [row for row in rows if nodes.get(row["end"], row["end"]) in targets]
    if not rows or rows[0]["task"] == "drug":
        return [row for row in rows if row["start"] == compound]
    matches = loaded_metabolites(store).match_all(r["start"] for r in rows)
    return [row for row in rows if compound in (e.id for e in matches[row["start"]].entities)]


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
