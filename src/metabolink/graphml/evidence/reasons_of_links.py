"""Reasons that run through known links, for both tasks."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.evidence.atlas import correlations
from metabolink.graphml.evidence.links import Links
from metabolink.graphml.evidence.vectors import by_column
from metabolink.graphml.evidence.witnesses import (
    LINKED_FROM,
    LINKED_TO,
    Found,
    Reason,
    Scene,
    best_between,
)

CORRELATES = "-[:CORRELATES_WITH {kind: 'correlation'}]-"
_COMMON = 5  # links from which a metabolite counts as a common marker


def shared_links(scene: Scene, rows: Array, columns: Array) -> Found:
    data, by_target = scene.data, scene.data.profiles("columns")
    fitted = np.flatnonzero(scene.column_places[columns] >= 0)
    rows, columns = rows[fitted], columns[fitted]
    together = Links(data.links).together(scene.column_places)
    pairs, others, _ = best_between(scene.targets, rows, together, columns)
    rows, columns, itself = rows[pairs], columns[pairs], scene.row_places[rows[pairs]]
    rarest = by_column(by_target, 1 / np.maximum(data.degrees("rows"), 1))
    counts = (scene.markers @ data.links).tocsr()
    for n, marker, _ in zip(
        *best_between(scene.markers, columns, rarest, others, itself), strict=True
    ):
        other, shared = scene.fitted_column(others[n]), scene.fitted_row(marker)
        more = int(counts[columns[n], others[n]] - scene.markers[columns[n], itself[n]]) - 1
        what = "marker" if data.task == "disease" else "measure"
        besides = f" and {more} more {what}{'s' * (more > 1)}" if more else ""
        sentence = (
            f"it is linked to {other.name}, "
            f"which shares {shared.name}{besides} with this {data.task}"
        )
        path = (scene.row(rows[n]), LINKED_TO, other, LINKED_FROM, shared, LINKED_TO)
        yield (
            fitted[pairs[n]],
            Reason("shared links", sentence, ((*path, scene.column(columns[n])),)),
        )


def common_marker(scene: Scene, rows: Array, columns: Array) -> Found:
    """Weak, since it says nothing of the target."""
    targets, degrees = scene.targets, scene.data.degrees("columns")
    counts = targets.sum(axis=1).astype(int)
    for pair in np.flatnonzero(counts[rows] >= _COMMON):
        own = targets.indices[targets.indptr[rows[pair]] : targets.indptr[rows[pair] + 1]]
        example = scene.fitted_column(own[degrees[own].argmax()])
        sentence = (
            f"it is linked to {counts[rows[pair]]} {scene.data.task}s, such as {example.name}"
        )
        path = (scene.row(rows[pair]), LINKED_TO, example)
        yield int(pair), Reason("common marker", sentence, (path,), weak=True)


def correlated_measure(scene: Scene, rows: Array, columns: Array) -> Found:
    values = correlations(scene.data.rows)[scene.row_places]
    found = best_between(
        csr_array(abs(values)), rows, scene.markers, columns, scene.row_places[rows]
    )
    for pair, measure, _ in zip(*found, strict=True):
        other, value = scene.fitted_row(measure), values[rows[pair], measure]
        sentence = (
            f"it correlates (r = {value:.2f}) with {other.name}, which is linked to this drug"
        )
        path = (scene.row(rows[pair]), CORRELATES, other, LINKED_TO, scene.column(columns[pair]))
        yield pair, Reason("correlated measure", sentence, (path,), weak=abs(value) < 0.3)


def related_drug(scene: Scene, rows: Array, columns: Array) -> Found:
    values = correlations(scene.data.columns)[scene.column_places]
    itself = scene.column_places[columns]
    found = best_between(scene.targets, rows, csr_array(abs(values)), columns, itself)
    for pair, drug, _ in zip(*found, strict=True):
        other, value = scene.fitted_column(drug), values[columns[pair], drug]
        sentence = (
            f"it is linked to {other.name}, whose use correlates with this drug's (r = {value:.2f})"
        )
        path = (scene.row(rows[pair]), LINKED_TO, other, CORRELATES, scene.column(columns[pair]))
        yield pair, Reason("related drug", sentence, (path,), weak=abs(value) < 0.1)
