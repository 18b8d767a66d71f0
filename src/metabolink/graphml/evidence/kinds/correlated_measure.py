"""The measure correlates with one that the drug affects."""

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.atlas import TINY, Atlas, correlations, cut_to
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features, Kind, Reason, Reasons
from metabolink.graphml.paths import CORRELATES, LINKED_TO

_LOW_NOISE = 0.5
_BEST_POWER, _BEST_ROOT = 30, 10  # about the cube of the highest correlation
_VOTE_POWERS = (8, 40)
_WEAK_BELOW = 0.3


def from_markers(block: Block) -> Features:
    atlas = Atlas.of(block)
    kernel = np.exp(atlas.correlations**2 - 1)
    features = {
        "signed": atlas.smoothed,
        "wide": atlas.from_measures(kernel, atlas.links, _LOW_NOISE),
        "close": atlas.from_measures(kernel**3, atlas.links),
        "filled": atlas.from_measures(kernel**2, atlas.filled, _LOW_NOISE),
        "best": (_with_others(atlas) ** _BEST_POWER @ atlas.links) ** (1 / _BEST_ROOT),
    }
    return cut_to(block, features)


def votes(block: Block) -> Features:
    atlas, features = Atlas.of(block), {}
    for power in _VOTE_POWERS:
        weights = _with_others(atlas) ** power
        total = weights.sum(axis=1, keepdims=True) + TINY
        features[f"vote {power}"] = weights @ atlas.links / total
        features[f"against {power}"] = -np.log1p(weights @ (1 - atlas.links))
    return cut_to(block, features)


def _with_others(atlas: Atlas) -> Array:
    return np.asarray(np.abs(atlas.correlations) * (1 - np.eye(len(atlas.correlations))))


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    values, itself = correlations(block.data.rows)[block.row_positions], block.row_positions[rows]
    found = sparse.best_between(csr_array(abs(values)), rows, block.markers, columns, itself)
    for pair, measure, _ in zip(*found, strict=True):
        other, r = block.row(measure, fitted=True), values[rows[pair], measure]
        sentence = f"it correlates (r = {r:.2f}) with {other.name}, which is linked to this drug"
        path = (block.row(rows[pair]), CORRELATES, other, LINKED_TO, block.column(columns[pair]))
        yield pair, Reason(sentence, (path,), weak=abs(r) < _WEAK_BELOW)


KIND = Kind(
    "correlated measure",
    reasons,
    from_markers=from_markers,
    more_marker_votes=votes,
    context_place=1,
)
