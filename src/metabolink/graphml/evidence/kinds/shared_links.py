"""The row is linked to a target that shares other markers with this one."""

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.atlas import Atlas, cut_to
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features, Kind, Reason, Reasons
from metabolink.graphml.evidence.links import without_own
from metabolink.graphml.evidence.sparse import (
    dense_product,
    l1_normalize,
    l2_normalize,
    powered,
    root,
)
from metabolink.graphml.paths import LINKED_FROM, LINKED_TO
from metabolink.graphml.similarity.matrix import ratio
from metabolink.graphml.tasks import TASKS
from metabolink.wording import counted

_BEST_POWER = 6  # a norm this high is close to the maximum
_REGRESSIONS = ((4, False), (30, False), (1, True))  # the ridge, and whether rows have length 1


def of_neighbours(block: Block) -> Features:
    def weights() -> Array:
        squares = np.square(block.marker_cosine.T)
        return ratio(squares, squares.sum(axis=0))

    return {"neighbours": root(block.neighbours_targets @ block.of_columns("votes", weights))}


def paths(block: Block) -> Features:
    """From the metabolite through another disease and a marker to this disease."""
    links, columns = block.links, block.column_positions
    own, damped, markers = block.targets, block.damped_targets, l1_normalize(block.markers)
    squares = np.square(block.marker_cosine.T, order="C")
    walk = without_own(dense_product(markers, l1_normalize(links.matrix)), columns)
    overlap = without_own(dense_product(markers, l2_normalize(links.damped)), columns)
    features = {
        "best": root(own @ (squares * squares * squares), _BEST_POWER),
        "mean": root(l1_normalize(own) @ squares),
        "vote": root(damped @ ratio(squares, squares.sum(axis=0))),
        "walk": root(powered(damped, 2) @ walk.T, 3),
        "overlap": l2_normalize(damped) @ overlap.T,
    }
    for ridge, unit_rows in _REGRESSIONS:
        weights = links.regression(ridge, unit_rows=unit_rows).take(columns, axis=1)
        expected = (l2_normalize(own) if unit_rows else own) @ weights
        features[f"regression {ridge}"] = sparse.signed_root(expected)
    return features


def of_correlated_measures(block: Block) -> Features:
    atlas = Atlas.of(block)
    return cut_to(block, {"neighbours": atlas.from_drugs(atlas.drug_kernel, atlas.smoothed)})


def of_other_drugs(block: Block) -> Features:
    atlas = Atlas.of(block)
    values = {"drugs": atlas.filled, "rest": atlas.links - atlas.smoothed}
    return cut_to(block, {n: atlas.from_drugs(atlas.drug_kernel, v) for n, v in values.items()})


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    links, task = block.links, TASKS[block.data.task]
    fitted = np.flatnonzero(block.column_positions[columns] >= 0)
    rows, columns = rows[fitted], columns[fitted]
    cosine = block.remember("sparse cosine", lambda: csr_array(block.marker_cosine))
    pairs, others, _ = sparse.best_between(block.targets, rows, cosine, columns)
    rows, columns, itself = rows[pairs], columns[pairs], block.row_positions[rows[pairs]]
    rarest = sparse.scale_columns(links.by_target, 1 / np.maximum(links.row_degrees, 1))
    counts = (block.markers @ links.matrix).tocsr()
    found = sparse.best_between(block.markers, columns, rarest, others, itself)
    ends = columns[found[0]], others[found[0]], itself[found[0]]
    shares = counts[ends[0], ends[1]] - block.markers[ends[0], ends[2]] if len(found[0]) else []
    for n, marker, count in zip(*found[:2], shares, strict=True):
        other, shared = block.column(others[n], fitted=True), block.row(marker, fitted=True)
        more = int(count) - 1
        besides = f" and {counted(more, f'more {task.marker_noun}')}" if more else ""
        sentence = (
            f"it is linked to {other.name}, "
            f"which shares {shared.name}{besides} with this {task.name}"
        )
        path = (block.row(rows[n]), LINKED_TO, other, LINKED_FROM, shared, LINKED_TO)
        yield fitted[pairs[n]], Reason(sentence, ((*path, block.column(columns[n])),))


NAME = "shared links"
OF_DISEASES = Kind(NAME, reasons, from_markers=of_neighbours, from_both=paths, context_place=2)
OF_DRUGS = Kind(
    NAME, reasons, from_markers=of_correlated_measures, from_both=of_other_drugs, context_place=2
)
