"""Known and predicted links as rows, and the write-back of a run's predictions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import pyarrow as pa
from neo4j import Record

from metabolink.graph.bulk import LinkKind, create_links
from metabolink.graph.connection import Graph
from metabolink.graph.jobs import Job
from metabolink.graph.replacement import replace_links
from metabolink.graph.writer import Writer
from metabolink.graphml.tasks import TASKS
from metabolink.store.edits import has_id, name_of
from metabolink.store.inputs import IS_CHOSEN
from metabolink.store.runs import Run

Neighbours = tuple[str, pa.Table]  # a kind of similarity, and the SIMILAR_TO links that it gives

_PAIR = f"""
    m.id AS metabolite_id, {name_of("m")} AS metabolite, t.id AS target_id, {name_of("t")} AS target
"""
_IS_LISTED = f"""
    p.score IS :: FLOAT NOT NULL AND {has_id("m")} AND {has_id("t")}
    AND NOT EXISTS {{ (m)-[:REJECTED]->(t) }}
"""
# With the links in order, the server reads the ends and reasons of only the first few.
_BY_SCORE = """
MATCH ()-[p:PREDICTED]->() WHERE p.rank <= $depth WITH p, p.score AS score ORDER BY score DESC
"""
_REPLACE_RUN = """
CALL () {
    MATCH (old:Run) WHERE old.name = $name OR (old.task = $run.task AND old.model = $run.model)
    DETACH DELETE old
}
CREATE (r:Run) SET r = $run, r.name = $name
"""


class RunContent(NamedTuple):
    """Each part is taken only once the server has been sent the one before."""

    predicted: Iterable[pa.Table]
    neighbours: Iterable[Neighbours]  # of the rows, then of the columns
    model: Future[tuple[list[str], Job]]  # from `blobs.prepare`


def known_link_rows(graph: Graph, task: str, chosen: Sequence[str]) -> list[Record]:
    """One for each pair and source."""
    query = f"""
        MATCH (m:{TASKS[task].row_label})-[r:ASSOCIATED_WITH]->(t:{TASKS[task].target_label})
        WHERE {IS_CHOSEN} AND {has_id("m")} AND {has_id("t")}
        RETURN {_PAIR}, coalesce(toStringOrNull(r.source), 'Cypher') AS source,
            toStringOrNull(r.direction) AS direction, {_joined("r.up_in")} AS up_in,
            {_joined("r.down_in")} AS down_in, toFloatOrNull(r.frequency) AS frequency,
            toStringOrNull(t.omim_id) AS omim_id, toStringOrNull(t.mondo_id) AS mondo_id
        ORDER BY target_id, metabolite_id, source
    """
    return graph.read(query, chosen=list(chosen) or None)


def _joined(fluids: str) -> str:
    """A Cypher expression: the list as one text, or null."""
    items = f"toStringList([] + {fluids})"
    return f"reduce(text = {items}[0], fluid IN {items}[1..] | text + ';' + fluid)"


def rejected_pairs(graph: Graph) -> set[tuple[str, str]]:
    """The pairs that the user has said are no links."""
    return set(map(tuple, graph.read("MATCH (m)-[:REJECTED]->(t) RETURN m.id, t.id")))


def predicted_link_rows(
    graph: Graph,
    run: Run,
    depth: int,
    limit: int | None = None,
    metabolite: str | None = None,
    target: str | None = None,
) -> list[Record]:
    """The run's stored links, best first: down to rank `depth`, or all of one metabolite's."""
    task = TASKS[run.task]
    is_overall = limit and not (metabolite or target)
    query = f"""
        {_BY_SCORE if is_overall else ""}
        MATCH (m:{task.row_label} {"{id: $metabolite}" if metabolite else ""})
            -[p:PREDICTED {{run: $run}}]->
            (t:{task.target_label} {"{id: $target}" if target else ""})
        WHERE {"true" if metabolite else "p.rank <= $depth"} AND {_IS_LISTED}
        RETURN {_PAIR}, {"score" if is_overall else "p.score"} AS score, p.rank AS rank,
            false AS known, p.model AS model,
            p.reason AS reason, coalesce(p.basis, 'links') AS basis,
            p.direction AS direction, p.direction_score AS direction_score
        ORDER BY score DESC, {"" if metabolite else "rank,"} target_id
        {"LIMIT $limit" if limit else ""}
    """
    values = {"metabolite": metabolite, "target": target, "depth": depth, "limit": limit}
    return graph.read(query, values, run=run.id)


def best_by_target(graph: Graph, run: Run, depth: int) -> dict[str, list[list[Any]]]:
    """For each target, the other end, score and direction of its stored links, best first."""
    task = TASKS[run.task]
    query = f"""
        MATCH (m:{task.row_label})-[p:PREDICTED]->(t:{task.target_label})
        WHERE p.rank <= $depth AND p.run = $run AND {_IS_LISTED}
        WITH t, m, p ORDER BY p.score DESC, p.rank
        RETURN t.id, collect([m.id, p.score, p.direction])
    """
    return dict(map(tuple, graph.read(query, depth=depth, run=run.id)))


def scored_targets(graph: Graph, run: Run) -> set[str]:
    query = "MATCH ()-[:PREDICTED {run: $run}]->(t) RETURN DISTINCT t.id"
    return {target for (target,) in graph.read(query, run=run.id)}


def write_back(writer: Writer, run: Run, content: RunContent) -> Run:
    """Put the run in place of the last of its task and model. Returns it with its `blob`."""
    task = TASKS[run.task]
    # Links that name no run of this task are the user's own, and stay.
    earlier = "WHERE r.run STARTS WITH $prefix AND r.run <> $run"
    values = {"prefix": f"{run.task}-", "model": run.model, "run": run.id}
    old = [(f"MATCH (:{task.target_label})<-[r:PREDICTED {{model: $model}}]-() {earlier}", values)]
    labels = task.row_label, task.target_label
    old += [(f"MATCH (:{label})-[r:SIMILAR_TO]->() {earlier}", values) for label in labels]

    def new() -> Iterator[Job]:
        kind = LinkKind(task.row_label, "PREDICTED", task.target_label)
        for table in content.predicted:
            yield create_links(kind, table, {"model": run.model, "run": run.id})
        for label, (similarity, table) in zip(labels, content.neighbours, strict=True):
            kind = LinkKind(label, "SIMILAR_TO", label)
            yield create_links(kind, table, {"kind": similarity, "run": run.id})
        yield content.model.result()[1]

    def whole() -> Run:
        [blob], _ = content.model.result()
        return replace(run, blob=blob)

    name = f"{run.task} {run.model}"
    replace_links(
        writer, old, new(), lambda: (_REPLACE_RUN, {"run": asdict(whole()), "name": name})
    )
    return whole()
