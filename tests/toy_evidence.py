"""A whole kind of evidence: the metabolite's name and the disease's begin with the same letter."""

import numpy as np

from metabolink.graphml.evidence.kind import Kind, Reason


def direct(pairs):
    initials = ([name[:1] for name in side.names] for side in (pairs.rows, pairs.columns))
    return {"same": np.equal.outer(*map(np.array, initials))}


def reasons(block, rows, columns):
    for pair in np.flatnonzero(block.direct.matrix(KIND, "same")[rows, columns]):
        metabolite = block.row(rows[pair])
        yield pair, Reason(f"both begin with {metabolite.name[0]}", ((metabolite,),))


KIND = Kind("initial", reasons, direct=direct)
