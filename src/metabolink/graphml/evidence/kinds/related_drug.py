"""The measure is affected by a drug that is often taken with this one."""

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.atlas import Atlas, correlations, cut_to
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features, Kind, Reason, Reasons
from metabolink.graphml.paths import CORRELATES, LINKED_TO

_NOISE = 3
_WEAK_BELOW = 0.1


def from_targets(block: Block) -> Features:
    atlas, kernel = Atlas.of(block), np.sqrt(np.abs(correlations(block.data.columns)))
    return cut_to(block, {"taken together": atlas.from_drugs(kernel, atlas.links, _NOISE)})


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    values = correlations(block.data.columns)[block.column_positions]
    itself = block.column_positions[columns]
    found = sparse.best_between(block.targets, rows, csr_array(abs(values)), columns, itself)
    for pair, drug, _ in zip(*found, strict=True):
        other, r = block.column(drug, fitted=True), values[columns[pair], drug]
        sentence = (
            f"it is linked to {other.name}, whose use correlates with this drug's (r = {r:.2f})"
        )
        path = (block.row(rows[pair]), LINKED_TO, other, CORRELATES, block.column(columns[pair]))
        yield pair, Reason(sentence, (path,), weak=abs(r) < _WEAK_BELOW)


KIND = Kind("related drug", reasons, from_targets=from_targets, context_place=3)
