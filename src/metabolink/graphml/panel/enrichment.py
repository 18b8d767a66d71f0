"""Over-representation of altered compounds in sets, such as pathways."""

from __future__ import annotations

import numpy as np
from scipy import stats

from metabolink.graphml.data import Array


def enrichment(members: Array, altered: Array, measured: Array) -> tuple[Array, Array]:
    """Hypergeometric p-values, and Benjamini and Hochberg's rates, as sets x samples.

    `members` is sets x compounds; `altered` and `measured` are compounds x samples.
    """
    members = members.astype(np.float32)
    hits, sizes = (members @ chosen.astype(np.float32) for chosen in (altered, measured))
    counts = np.stack(np.broadcast_arrays(hits, measured.sum(0), sizes, altered.sum(0)))
    p_values, rates = np.ones((2, *hits.shape))
    if (hit := hits > 0).any():
        # The test is slow, and most sets and samples share their four counts with others.
        counts = counts[:, hit].astype(np.int64)
        keys = np.ravel_multi_index(counts, counts.max(axis=1) + 1)
        _, first, repeated = np.unique(keys, return_index=True, return_inverse=True)
        found, total, size, drawn = counts[:, first]
        p_values[hit] = stats.hypergeom.sf(found - 1, total, size, drawn)[repeated].clip(0, 1)
    for sample in np.flatnonzero(hit.any(axis=0)):
        tested = sizes[:, sample] > 0
        rates[tested, sample] = stats.false_discovery_control(p_values[tested, sample])
    return p_values, rates
