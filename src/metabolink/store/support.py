"""What the graph says about predicted pairs, beside their scores."""

from __future__ import annotations

from typing import Any

from metabolink.graph.connection import Graph
from metabolink.graphml.tasks import TASKS
from metabolink.store.edits import name_of
from metabolink.store.inputs import IS_CHOSEN
from metabolink.store.mappings import twins_in_graph
from metabolink.store.runs import Run

Row = dict[str, Any]

_DETAILS = """
UNWIND $pairs AS pair
OPTIONAL MATCH (m:{row} {{id: pair[0]}})
OPTIONAL MATCH (t:{target} {{id: pair[1]}})
OPTIONAL MATCH (asked:DiseaseTerm {{id: pair[1]}})
WITH *, coalesce(head([(t)-[:MAPS_TO]->(term) | term]), asked) AS term
RETURN
    COLLECT {{ MATCH (m)-[r:ASSOCIATED_WITH]->(other)
        WHERE other = t OR other.id IN pair[2] OR EXISTS {{ (other)-[:MAPS_TO]->(asked) }}
        RETURN [other = t, {other_name}, coalesce(toStringOrNull(r.source), 'Cypher')] }},
    COLLECT {{ MATCH (m)-[r:REPORTED_IN]->(named) WHERE r.direct_evidence <> 'therapeutic'
        AND (named = term OR named.id IN term.alt_ids)
        RETURN [toStringOrNull(r.direct_evidence), toStringList([] + r.pubmed_ids)] }}
"""
_LINK_COUNTS = """
UNWIND $ids AS id MATCH (t:{target} {{id: id}})
RETURN id,
    COUNT {{ MATCH (t)<-[r:ASSOCIATED_WITH]-(m) WHERE {is_chosen} RETURN DISTINCT m }}
"""


def target_identities(graph: Graph, ids: list[str]) -> dict[str, str]:
    """For each disease a value that its twins share."""
    twins = twins_in_graph(graph)
    return {one: twins.get(one, [one])[0] for one in ids}


def with_support(graph: Graph, run: Run, rows: list[Row]) -> list[Row]:
    """Add where else each pair is listed, and what CTD's curators found.

    A compound that treats a disease is no marker of it, so therapeutic rows are not shown.
    """
    task = TASKS[run.task]
    labels = {"row": task.row_label, "target": task.target_label}
    labels |= {"other_name": name_of("other"), "is_chosen": IS_CHOSEN}
    twins = twins_in_graph(graph) if task.target_label == "Disease" else {}
    pairs = [
        [row["metabolite_id"], row["target_id"], list(twins.get(row["target_id"], ()))]
        for row in rows
    ]
    targets = sorted({row["target_id"] for row in rows})
    counts = dict(
        map(tuple, graph.read(_LINK_COUNTS.format(**labels), ids=targets, chosen=run.chosen_links))
    )
    details = graph.read(_DETAILS.format(**labels), pairs=pairs)
    for row, (listings, reports) in zip(rows, details, strict=True):
        elsewhere = {
            source if same else f"{name} ({source})"
            for same, name, source in listings
            if not (same and row["known"] and source in run.links)
        }
        row |= {
            "model": run.model,
            "listed_under": "; ".join(sorted(elsewhere)) or None,
            "ctd_evidence": "; ".join(sorted({kind for kind, _ in reports})) or None,
            "pubmed_ids": "|".join(sorted({p for _, ids in reports for p in ids or ()})) or None,
            "target_links": counts.get(row["target_id"], 0),
        }
    return rows
