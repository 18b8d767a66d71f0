"""What the graph says about predicted pairs, beside their scores."""

from __future__ import annotations

import re

from metabolink.graph.connection import Graph
from metabolink.graphml.tasks import TASKS
from metabolink.questions.predict.stored import Row
from metabolink.store.edits import name_of
from metabolink.store.inputs import IS_CHOSEN
from metabolink.store.runs import Run

_DETAILS = """
UNWIND $pairs AS pair
OPTIONAL MATCH (m:{row} {{id: pair[0]}})
OPTIONAL MATCH (t:{target} {{id: pair[1]}})
OPTIONAL MATCH (asked:DiseaseTerm {{id: pair[1]}})
WITH m, t, coalesce(head([(t)-[:MAPS_TO]->(term) | term]), asked) AS term
RETURN toStringOrNull(m.formula),
    COLLECT {{ MATCH (m)-[r:ASSOCIATED_WITH]->(other)
        WHERE other = t OR other.omim_id = t.omim_id OR EXISTS {{ (other)-[:MAPS_TO]->(term) }}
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
ALIKE = 0.05  # isomers share a row while their scores differ by less than this share


def with_support(graph: Graph, run: Run, rows: list[Row]) -> list[Row]:
    """Add where else each pair is listed, and what CTD's curators found.

    A compound that treats a disease is no marker of it, so therapeutic rows are not shown.
    """
    task = TASKS[run.task]
    labels = {"row": task.row_label, "target": task.target_label}
    labels |= {"other_name": name_of("other"), "is_chosen": IS_CHOSEN}
    pairs = [[row["metabolite_id"], row["target_id"]] for row in rows]
    targets = sorted({target for _, target in pairs})
    counts = dict(
        map(tuple, graph.read(_LINK_COUNTS.format(**labels), ids=targets, chosen=run.chosen_links))
    )
    details = graph.read(_DETAILS.format(**labels), pairs=pairs)
    for row, (formula, listings, reports) in zip(rows, details, strict=True):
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
            "formula": formula,
            "target_links": counts.get(row["target_id"], 0),
        }
    return rows


def merge_isomers(rows: list[Row]) -> list[Row]:
    """Lipids of one class and formula that score alike for a target share the first one's row."""
    merged: list[Row] = []
    leaders: dict[tuple[object, ...], Row] = {}
    for row in rows:
        lipid = re.match(r"([\w-]+) ?\(.*\d+:\d+", row["metabolite"])
        if not (lipid and row["formula"]):
            merged.append(row)
            continue
        kind = (lipid[1], *(row[c] for c in ("formula", "target_id", "known", "basis")))
        outside = (row["listed_under"], row["ctd_evidence"])
        leader = leaders.get((*kind, *outside))
        if leader and leader["score"] - row["score"] <= ALIKE * abs(leader["score"]):
            leader["isomers"] = leader.get("isomers", 0) + 1
        else:
            leaders[(*kind, *outside)] = row
            merged.append(row)
    for row in merged:
        if count := row.pop("isomers", 0):
            row["metabolite"] += f" and {count} isomer{'s' * (count > 1)}"
    return merged
