"""From the graph to a Dataset. Cypher walks the graph; the all-pairs work is left to algebra."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array

from metabolink.errors import InputError
from metabolink.graph.connection import Graph
from metabolink.graphml.data import Dataset, Side
from metabolink.graphml.tested import tested_by_atlas
from metabolink.notes import note
from metabolink.progress import progress
from metabolink.store import sides as describe
from metabolink.store.edits import describe_edits, has_id
from metabolink.store.inputs import known_links, link_sources, missing_sources, sources_read
from metabolink.store.sides import membership, positions
from metabolink.store.sources import consistent_read, release_of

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
        raise InputError(f"'{test_links}' cannot be trained on too. Name other links with --links.")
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
        known = known_links(graph, task, links, excluded)
        if not known:
            raise InputError("--exclude leaves no links.")
        hidden = known_links(graph, task, [test], excluded) if test else {}
        column_ids = sorted(known.keys() | hidden.keys())
        row_ids = {row for rows in (*known.values(), *hidden.values()) for row in rows}
        if "atlas" in sources:  # a measure that no drug affects was tested all the same
            screened = f"MATCH (m:Measure {{screened: true}}) WHERE {has_id('m')} RETURN m.id"
            row_ids.update(m for (m,) in graph.read(screened))
        if len(row_ids) * len(column_ids) > MOST_PAIRS:
            raise InputError(
                f"These links span {len(row_ids):,} by {len(column_ids):,} pairs, and a model can "
                f"score {MOST_PAIRS:,}.\nChoose fewer with --links or --exclude."
            )
        rows, columns = _sides(graph, task, sorted(row_ids), column_ids)
    train, held_out = (
        membership([found.get(c, []) for c in column_ids], positions(rows.ids), len(rows)).T.tocsr()
        for found in (known, hidden)
    )
    releases = {
        name: release_of(source)
        for name, source in sources_read(graph, task, [*sources, *filter(None, [test])]).items()
    }
    tested = None
    if "atlas" in sources:
        measures, drugs = tested_by_atlas(graph)
        tested = np.outer([m in measures for m in rows.ids], [d in drugs for d in columns.ids])
    return Dataset(task, rows, columns, train, releases, tested), held_out


def _sides(graph: Graph, task: str, rows: list[str], columns: list[str]) -> tuple[Side, Side]:
    if task == "drug":
        return describe.correlated(graph, "Measure", rows), describe.correlated(
            graph, "Drug", columns
        )
    axes = describe.no_metabolites(graph)
    with ThreadPoolExecutor(1) as pool:  # the server works on one while Python unpacks the other
        terms = pool.submit(describe.terms, graph, axes.all_genes)
        metabolites = describe.metabolites(graph, rows, axes)
        return metabolites, describe.diseases(graph, columns, terms.result())
