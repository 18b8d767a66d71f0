"""Keeps one target's thousands of look-alike metabolites from drowning every other link.

A crowd is a very large set of rows whose only link goes to the same column, or that have no
link. HMDB lists 20,000 lipids under one disease, for example. A model is fitted on a sample of
each crowd and on all other rows: the core.
"""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array

CROWD_SIZE = 1000
SAMPLE_SIZE = 50
UNLINKED = -1
SEVERAL = -2


def only_links(links: csr_array) -> Array:
    """For each row the column of its only link, or UNLINKED, or SEVERAL."""
    degrees = np.diff(links.indptr)
    only = np.where(degrees == 0, UNLINKED, SEVERAL)
    only[degrees == 1] = links.indices[links.indptr[:-1][degrees == 1]]
    return only


def core_rows(links: csr_array, kept: Array | None = None) -> Array:
    """The rows to fit on, in order. Those where `kept` is true belong to no crowd."""
    only = only_links(links)
    if kept is not None:
        only[kept] = SEVERAL
    keep = np.ones(len(only), bool)
    for crowd, size in zip(*np.unique(only, return_counts=True), strict=True):
        if crowd != SEVERAL and size > CROWD_SIZE:
            members = np.flatnonzero(only == crowd)
            keep[members] = False
            keep[members[np.linspace(0, size - 1, SAMPLE_SIZE).astype(int)]] = True
    return np.flatnonzero(keep)


def spread(core_scores: Array, links: csr_array, core: Array) -> Array:
    """Scores for all rows: those left out get the mean of their crowd's sample."""
    if len(core) == links.shape[0]:
        return core_scores
    only = only_links(links)
    scores = np.empty((len(only), core_scores.shape[1]), np.float32)
    for crowd in np.unique(np.delete(only, core)):
        scores[only == crowd] = core_scores[only[core] == crowd].mean(axis=0)
    scores[core] = core_scores
    return scores
