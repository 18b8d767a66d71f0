"""Over-representation of altered compounds in sets, such as pathways."""

from __future__ import annotations

import numpy as np

from metabolink.graphml.data import Array
from metabolink.graphml.panel.statistics import false_discovery_rates, hypergeometric_tail


def enrichment(members: Array, altered: Array, measured: Array) -> tuple[Array, Array]:
    """Hypergeometric p-values, and Benjamini and Hochberg's rates, as sets x samples.

    `members` is sets x compounds; `altered` and `measured` are compounds x samples.
    """
    members = members.astype(np.float32)
    hits, sizes = (members @ chosen.astype(np.float32) for chosen in (altered, measured))
    counts = np.stack(np.broadcast_arrays(hits, measured.sum(0), sizes, altered.sum(0)))
    p_values, rates = np.ones((2, *hits.shape))
    if (hit := hits > 0).any():
        # Most sets and samples share their four counts with others.
        counts = counts[:, hit].astype(np.int64)
        keys = np.ravel_multi_index(counts, counts.max(axis=1) + 1)
        _, first, repeated = np.unique(keys, return_index=True, return_inverse=True)
        p_values[hit] = hypergeometric_tail(*counts[:, first])[repeated]
    for sample in np.flatnonzero(hit.any(axis=0)):
        tested = sizes[:, sample] > 0
        rates[tested, sample] = false_discovery_rates(p_values[tested, sample])
    return p_values, rates
