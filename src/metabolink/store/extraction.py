"""From the graph to a Dataset. Cypher walks the graph; the all-pairs work is left to algebra."""

from __future__ import annotations

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from metabolink.errors import InputError
from metabolink.graph.connection import Graph
from metabolink.graphml.data import Dataset, LinkRecords, Side
from metabolink.graphml.tasks import TASKS
from metabolink.notes import note
from metabolink.progress import progress
from metabolink.store import sides
from metabolink.store.edits import describe_edits, has_id
from metabolink.store.inputs import (
    IS_CHOSEN,
    known_links,
    link_sources,
    missing_sources,
    sources_read,
)
from metabolink.store.sides import membership, positions
from metabolink.store.sources import consistent_read, release_of
from metabolink.store.tested import tested_by_atlas
from metabolink.wording import option

MOST_PAIRS = 250_000_000  # every pair gets a score, which takes about 20 bytes while training


def extract(
    graph: Graph, task: str, links: Sequence[str] | None = None, excluded: Sequence[str] = ()
) -> Dataset:
    """The entities that have a link in these sources (default: all), less `excluded` ids."""
    return consistent_read(graph, lambda: _extract(graph, task, links, excluded, None))[0]


def extract_pair_of_sources(
    graph: Graph,
    task: str,
    links: Sequence[str] | None,
    test_links: str,
    excluded: Sequence[str] = (),
) -> tuple[Dataset, csr_array]:
    """Training data, and the links of `test_links`, over the entities of both."""
    link_sources(graph, task, [test_links])
    training = links or [name for name in link_sources(graph, task, None) if name != test_links]
    if not training or test_links in training:
        raise InputError(f"'{test_links}' cannot be trained on too. Name other {option('links')}.")
    return consistent_read(graph, lambda: _extract(graph, task, training, excluded, test_links))


def _extract(
    graph: Graph, task: str, links: Sequence[str] | None, excluded: Sequence[str], test: str | None
) -> tuple[Dataset, csr_array]:
    sources = link_sources(graph, task, links)
    if missing := missing_sources(graph, task):
        note(f"Going on without: {'; '.join(missing)}.")
    if edits := describe_edits(graph):
        only = f"Here, a link counts only if its `source` is {' or '.join(sources)}."
        note("\n".join([*edits, only] if links else edits))
    with progress(f"Reading the {task} links and what is known of both ends"):
        starts, ends, attributes = _link_records(graph, task, links, excluded)
        if not starts:
            raise InputError(f"{option('exclude')} leaves no links.")
        hidden = known_links(graph, task, [test], excluded) if test else {}
        measures, drugs = tested_by_atlas(graph) if "atlas" in sources else (set(), set())
        column_ids = sorted({*ends, *hidden})
        # A measure that no drug affects was tested all the same.
        row_ids = measures.union(starts, *hidden.values())
        if len(row_ids) * len(column_ids) > MOST_PAIRS:
            raise InputError(
                f"These links span {len(row_ids):,} by {len(column_ids):,} pairs, and a model can "
                f"score {MOST_PAIRS:,}.\nChoose fewer {option('links')}, or {option('exclude')}."
            )
        rows, columns = _sides(graph, task, sorted(row_ids), column_ids)
    row_at, column_at = positions(rows.ids), positions(column_ids)
    at = np.array([[row_at[m] for m in starts], [column_at[t] for t in ends]], np.int32)
    ones, shape = np.ones(len(starts), np.float32), (len(rows), len(columns))
    train = csr_array((ones, (at[0], at[1])), shape).sign()
    held_out = membership([hidden.get(one, []) for one in column_ids], row_at, len(rows)).T.tocsr()
    releases = {
        name: release_of(source)
        for name, source in sources_read(graph, task, [*sources, *filter(None, [test])]).items()
    }
    tested = None
    if measures:
        tested = np.outer([m in measures for m in rows.ids], [d in drugs for d in columns.ids])
    records = LinkRecords(at[0], at[1], attributes)
    return Dataset(task, rows, columns, train, releases, tested, records), held_out


def _link_records(
    graph: Graph, task: str, chosen: Sequence[str] | None, excluded: Sequence[str]
) -> tuple[list[str], list[str], dict[str, list[Any]]]:
    """The ids of each link's two ends, and its value of each property that any of them has."""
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
    return starts, ends, dict(json.loads(json.dumps(values, default=str)))


def _sides(graph: Graph, task: str, rows: list[str], columns: list[str]) -> tuple[Side, Side]:
    if not TASKS[task].annotated:
        measures = sides.correlated(graph, TASKS[task].row_label, rows)
        return measures, sides.correlated(graph, TASKS[task].target_label, columns)
    axes = sides.no_metabolites(graph)
    with ThreadPoolExecutor(1) as pool:  # the server works on one while Python unpacks the other
        terms = pool.submit(sides.terms, graph, axes.all_genes)
        metabolites = sides.metabolites(graph, rows, axes)
        return metabolites, sides.diseases(graph, columns, terms.result())
