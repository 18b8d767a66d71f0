"""From the graph to a Dataset. Cypher walks the graph; the all-pairs work is left to algebra."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from metabolink.errors import InputError
from metabolink.graph.connection import Graph
from metabolink.graphml.data import Dataset, LinkRecords, Metabolites, Side
from metabolink.graphml.tasks import TASKS
from metabolink.graphml.threads import together
from metabolink.notes import note
from metabolink.progress import progress
from metabolink.store import sides
from metabolink.store.edits import describe_edits, has_id
from metabolink.store.inputs import (
    IS_CHOSEN,
    link_sources,
    missing_sources,
    sources_read,
)
from metabolink.store.mappings import twins_in_graph
from metabolink.store.sides import positions
from metabolink.store.sources import consistent_read, release_of
from metabolink.store.tested import tested_by_atlas
from metabolink.wording import option

MOST_PAIRS = 250_000_000  # every pair gets a score, which takes about 20 bytes while training


class _Links(NamedTuple):
    starts: list[str]  # the ids of each link's two ends
    ends: list[str]
    attributes: dict[str, list[Any]]  # its value of each property that any of them has


def extract(
    graph: Graph,
    task: str,
    links: Sequence[str] | None = None,
    excluded: Sequence[str] = (),
    candidates: bool = False,
) -> Dataset:
    """The entities that have a link in these sources (default: all), less `excluded` ids.

    With `candidates`, also the metabolites without a link that a blocked reaction can point at.
    """
    return consistent_read(graph, lambda: _extract(graph, task, links, excluded, None, candidates))[
        0
    ]


def extract_pair_of_sources(
    graph: Graph,
    task: str,
    links: Sequence[str] | None,
    test_links: str,
    excluded: Sequence[str] = (),
) -> tuple[Dataset, Dataset]:
    """Training data, and that of `test_links`, over the entities of both and the candidates."""
    link_sources(graph, task, [test_links])
    training = links or [name for name in link_sources(graph, task, None) if name != test_links]
    if not training or test_links in training:
        raise InputError(f"'{test_links}' cannot be trained on too. Name other {option('links')}.")
    return consistent_read(
        graph, lambda: _extract(graph, task, training, excluded, test_links, True)
    )


def _extract(
    graph: Graph,
    task: str,
    links: Sequence[str] | None,
    excluded: Sequence[str],
    test: str | None,
    with_candidates: bool,
) -> tuple[Dataset, Dataset]:
    sources = link_sources(graph, task, links)
    if missing := missing_sources(graph, task):
        note(f"Going on without: {'; '.join(missing)}.")
    with progress(f"Reading the {task} links and what is known of both ends"):
        axes, known, edits = together(
            lambda: sides.no_metabolites(graph) if TASKS[task].annotated else None,
            lambda: _link_records(graph, task, links, excluded),
            lambda: graph.until_next_commit("edits", lambda: describe_edits(graph)),
        )
        if edits:
            only = f"Here, a link counts only if its `source` is {' or '.join(sources)}."
            note("\n".join([*edits, only] if links else edits))
        if not known.starts:
            raise InputError(f"{option('exclude')} leaves no links.")
        hidden = _link_records(graph, task, [test], excluded) if test else _Links([], [], {})
        measures, drugs = tested_by_atlas(graph) if "atlas" in sources else (set(), set())
        unlinked: set[str] = set()
        if axes is not None and with_candidates:
            unlinked = axes.all_genes.reactions.representatives.difference(known.starts)
        column_ids = sorted({*known.ends, *hidden.ends})
        # A measure that no drug affects was tested all the same.
        row_ids = measures.union(known.starts, hidden.starts, unlinked)
        if len(row_ids) * len(column_ids) > MOST_PAIRS:
            raise InputError(
                f"These links span {len(row_ids):,} by {len(column_ids):,} pairs, and a model can "
                f"score {MOST_PAIRS:,}.\nChoose fewer {option('links')}, or {option('exclude')}."
            )
        rows, columns = _sides(graph, task, sorted(row_ids), column_ids, axes)
    releases = {
        name: release_of(source)
        for name, source in sources_read(graph, task, [*sources, *filter(None, [test])]).items()
    }
    data = replace(_dataset(task, rows, columns, known), sources=releases)
    if measures:
        data.tested = np.outer([m in measures for m in rows.ids], [d in drugs for d in columns.ids])
    if unlinked:
        # A row that is here only for a test link must look like any other without links.
        data.candidates = data.degrees("rows") == 0
    return data, _dataset(task, rows, columns, hidden)


def _dataset(task: str, rows: Side, columns: Side, links: _Links) -> Dataset:
    row_at, column_at = positions(rows.ids), positions(columns.ids)
    at = np.array([[row_at[m] for m in links.starts], [column_at[t] for t in links.ends]], np.int32)
    ones, shape = np.ones(len(links.starts), np.float32), (len(rows), len(columns))
    matrix = csr_array((ones, (at[0], at[1])), shape).sign()
    return Dataset(task, rows, columns, matrix, records=LinkRecords(at[0], at[1], links.attributes))


def _link_records(
    graph: Graph, task: str, chosen: Sequence[str] | None, excluded: Sequence[str]
) -> _Links:
    query = f"""
        MATCH (m:{TASKS[task].row_label})-[r:ASSOCIATED_WITH]->(t:{TASKS[task].target_label})
        WHERE {IS_CHOSEN} AND {has_id("m")} AND {has_id("t")} AND NOT t.id IN $excluded
        WITH collect(m.id) AS starts, collect(t.id) AS ends, collect(r) AS links,
            collect(DISTINCT keys(r)) AS key_sets
        WITH *,
            COLLECT {{ UNWIND key_sets AS own UNWIND own AS key RETURN DISTINCT key }} AS keys
        RETURN starts, ends, [key IN keys | [key, [link IN links | link[key]]]]
    """
    [(starts, ends, values)] = graph.read(
        query, chosen=list(chosen or ()) or None, excluded=list(excluded)
    )
    # A model is stored as JSON, so a date that a user has set through Cypher becomes text.
    return _Links(starts, ends, dict(json.loads(json.dumps(values, default=str))))


def _sides(
    graph: Graph, task: str, rows: list[str], columns: list[str], axes: Metabolites | None
) -> tuple[Side, Side]:
    if axes is None:
        measures = sides.correlated(graph, TASKS[task].row_label, rows)
        return measures, sides.correlated(graph, TASKS[task].target_label, columns)
    diseases, metabolites, _ = together(  # the server works on one while Python unpacks the other
        lambda: sides.diseases(graph, columns, sides.terms(graph, axes.all_genes), axes.all_genes),
        lambda: sides.metabolites(graph, rows, axes),
        lambda: twins_in_graph(graph),  # kept for `diseases`, which needs them last
    )
    return metabolites, diseases
