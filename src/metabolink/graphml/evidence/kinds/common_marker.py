"""The row is linked to many targets. That is a weak reason, since it says nothing of this one."""

from functools import cache

import numpy as np

from metabolink.graphml.data import Array
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.atlas import Atlas, cut_to
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features, Kind, Reason, Reasons
from metabolink.graphml.paths import LINKED_TO

_COMMON = 5  # links from which it is worth saying
_SHORT_LIST_SCALE = 3


def of_diseases(block: Block) -> Features:
    on_short_lists = sparse.powered(block.damped_targets, 2).sum(axis=1)
    return {
        # No link counts as one, or the network would learn that an unlinked row hides a link.
        "links": np.log1p(np.maximum(block.targets.sum(axis=1), 1))[:, None],
        "short lists": np.log1p(_SHORT_LIST_SCALE * on_short_lists)[:, None],
    }


def of_drugs(block: Block) -> Features:
    counts = np.maximum(Atlas.of(block).links.sum(axis=1), 1)
    return cut_to(block, {"links": np.log1p(counts)[:, None]})


def reasons(block: Block, rows: Array, _: Array) -> Reasons:
    @cache
    def reason(row: int) -> Reason:
        own = sparse.members(block.targets, row)
        example = block.column(own[block.links.column_degrees[own].argmax()], fitted=True)
        sentence = f"it is linked to {len(own)} {block.data.task}s, such as {example.name}"
        return Reason(sentence, ((block.row(row), LINKED_TO, example),), weak=True)

    pairs = np.flatnonzero(block.targets.sum(axis=1)[rows] >= _COMMON)
    return zip(pairs.tolist(), map(reason, rows[pairs].tolist()), strict=True)


OF_DISEASES = Kind("common marker", reasons, from_targets=of_diseases, context_place=8)
OF_DRUGS = Kind("common marker", reasons, from_targets=of_drugs, context_place=4)
