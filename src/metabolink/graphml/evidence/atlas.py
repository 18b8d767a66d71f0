"""The numbers that describe a measure-drug pair.

Correlated measures respond to the same drugs, so most features are Gaussian process estimates of
a pair from the drug's other measures.
"""

from __future__ import annotations

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Correlated, Dataset, Side
from metabolink.graphml.evidence.clues import Clues
from metabolink.graphml.evidence.direct import Features
from metabolink.graphml.evidence.features import Case


def atlas_clues(data: Dataset) -> Clues:
    return Clues(np.arange(len(data.rows)), np.arange(len(data.columns)), {}, {}, {})


def correlations(side: Side) -> Array:
    networks = side.networks if isinstance(side, Correlated) else {}
    return networks.get("correlation", np.eye(len(side)))


def drug_features(data: Dataset, clues: Clues, links: csr_array, case: Case) -> Features:
    known = links.toarray().astype(np.float64)
    measures, drugs = correlations(data.rows), np.abs(correlations(data.columns))
    from_measures = partial(estimates, linked=known.any(axis=1))
    from_drugs = partial(estimates, linked=known.any(axis=0))
    smooth = from_measures(np.exp(4 * (measures - 1)), known)
    filled = np.maximum(known, np.clip(smooth, 0, 1) ** 2)  # with the links that seem to be missing
    alike = _alike(filled.T)
    features = {"background/neighbours' links": np.log1p(np.maximum(smooth.sum(1), 0))[:, None]}
    if case != "new column":
        kernel, near = np.exp(measures**2 - 1), np.abs(measures) * (1 - np.eye(len(measures)))
        features |= {
            "correlated measure/signed": smooth,
            "correlated measure/wide": from_measures(kernel, known, noise=0.5),
            "correlated measure/close": from_measures(kernel**3, known),
            "correlated measure/filled": from_measures(kernel**2, filled, noise=0.5),
            "correlated measure/best": (near**30 @ known) ** (1 / 10),
            "shared links/neighbours": from_drugs(alike, smooth.T).T,
            "background/measures": np.log1p(known.sum(axis=0))[None],
        }
        for power in (8, 40):
            weights = near**power
            votes = weights @ known / (weights.sum(axis=1, keepdims=True) + 1e-9)
            features[f"correlated measure/vote {power}"] = votes
            features[f"correlated measure/against {power}"] = -np.log1p(weights @ (1 - known))
    if case != "new row":
        features |= {
            "common marker/links": np.log1p(np.maximum(known.sum(axis=1), 1))[:, None],
            "related drug/taken together": from_drugs(np.sqrt(drugs), known.T, noise=3).T,
        }
    if case == "warm":
        features |= {
            "shared links/drugs": from_drugs(alike, filled.T).T,
            "shared links/rest": from_drugs(alike, (known - smooth).T).T,
        }
    block = np.ix_(clues.rows, clues.columns)
    return {
        name: np.broadcast_to(values, known.shape)[block].astype(np.float32)
        for name, values in features.items()
    }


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
