"""The numbers that describe a measure-drug pair.

Correlated measures respond to the same drugs, so most features are Gaussian process estimates of
a pair from the drug's other measures.
"""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Correlated, Dataset, Side
from metabolink.graphml.models.evidence.clues import Clues
from metabolink.graphml.models.evidence.direct import Features
from metabolink.graphml.models.evidence.features import Case

MISSING = 0.2


def atlas_clues(data: Dataset) -> Clues:
    return Clues(np.arange(len(data.rows)), np.arange(len(data.columns)), {}, {}, {})


def correlations(side: Side) -> Array:
    networks = side.networks if isinstance(side, Correlated) else {}
    return networks.get("correlation", np.eye(len(side)))


def drug_features(data: Dataset, clues: Clues, links: csr_array, case: Case) -> Features:
    known = links.toarray().astype(np.float64)
    measures, drugs = correlations(data.rows), np.abs(correlations(data.columns))
    linked_rows, linked_columns = known.any(axis=1), known.any(axis=0)
    smooth = estimates(np.exp(4 * (measures - 1)), known, linked_rows)
    features = {"background/neighbours' links": np.log1p(np.maximum(smooth.sum(1), 0))[:, None]}
    if case != "new column":
        near = np.abs(measures) * (1 - np.eye(len(measures)))
        features |= {
            "correlated measure/signed": smooth,
            "correlated measure/wide": estimates(np.exp(measures**2 - 1), known, linked_rows, 0.5),
            "correlated measure/close": estimates(
                np.exp(3 * (measures**2 - 1)), known, linked_rows
            ),
            "correlated measure/best": (near**30 @ known) ** (1 / 10),
            "background/measures": np.log1p(known.sum(axis=0))[None],
        }
        filled = np.maximum(known, np.clip(smooth, 0, 1) ** 2)
        features["correlated measure/filled"] = estimates(
            np.exp(2 * (measures**2 - 1)), filled, linked_rows, 0.5
        )
        like = _alike(filled.T)
        features["shared links/neighbours"] = estimates(like, smooth.T, linked_columns).T
    if case != "new row":
        features |= {
            "common marker/links": np.log1p(np.maximum(known.sum(axis=1), 1))[:, None],
            "related drug/taken together": estimates(np.sqrt(drugs), known.T, linked_columns, 3).T,
        }
    if case == "warm":
        features |= {
            "shared links/drugs": estimates(like, filled.T, linked_columns).T,
            "shared links/rest": estimates(like, (known - smooth).T, linked_columns).T,
        }
    shape = known.shape
    at = np.ix_(clues.rows, clues.columns)
    return {name: np.broadcast_to(v, shape)[at].astype(np.float32) for name, v in features.items()}


def _alike(profiles: Array) -> Array:
    unit = profiles / (np.linalg.norm(profiles, axis=1, keepdims=True) + 1e-9)
    kernel: Array = np.exp(3 * (unit @ unit.T - 1))
    return kernel


def estimates(kernel: Array, values: Array, linked: Array, noise: float = 1.0) -> Array:
    """Each row's values as a Gaussian process expects them from the other linked rows."""
    kernel = kernel + 0.3  # each column has a level of its own
    precision = np.linalg.inv(kernel[linked][:, linked] + noise * np.eye(linked.sum()))
    solved = precision @ values[linked]
    result: Array = kernel[:, linked] @ solved
    result[linked] = values[linked] - solved / np.diag(precision)[:, None]
    return result
