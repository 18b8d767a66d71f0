"""Marks the drug pairs that the atlas tested, since a high score does not make them new."""

from __future__ import annotations

from metabolink.graph.connection import Graph
from metabolink.graphml.tasks import TASKS
from metabolink.notes import note
from metabolink.questions.predict.stored import Row
from metabolink.store.runs import Run
from metabolink.store.tested import tested_by_atlas


def with_tested(graph: Graph, run: Run, rows: list[Row]) -> list[Row]:
    """Add the column `tested`."""
    measures, drugs = tested_by_atlas(graph) if TASKS[run.task].screened else (set(), set())
    for row in rows:
        row["tested"] = row["metabolite_id"] in measures and row["target_id"] in drugs
    negative = sum(row["tested"] and not row["known"] for row in rows)
    if negative and "atlas" in run.links:
        which = "this pair" if len(rows) == 1 else f"{negative:,} of these pairs"
        note(
            f"The atlas tested {which} and found no significant association. The score says how "
            "much such a pair looks like one that the atlas missed."
        )
    return rows
