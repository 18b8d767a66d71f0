"""Clues joined with known links: the numbers that describe a metabolite-disease pair.

A new row is never described by links of its own, nor is a new column, so their features do not
even show whether they have any.
"""

from __future__ import annotations

from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.models.evidence.clues import Clues
from metabolink.graphml.models.evidence.direct import Features
from metabolink.graphml.models.evidence.traits import Near
from metabolink.graphml.models.evidence.vectors import (
    by_column,
    by_row,
    powered,
    shares,
    unit,
    with_values,
)

Case = Literal["warm", "new row", "new column"]

# The reason that each kind of neighbour gives.
OF_METABOLITES = {
    "structure": "resembles marker",
    "fragments": "resembles marker",
    "names": "resembles marker",
    "enzymes": "marker's enzyme",
    "reaction": "marker's enzyme",
    "pathways": "marker's pathway",
}
OF_DISEASES = "related disease"


def disease_features(clues: Clues, links: csr_array, case: Case) -> Features:
    by_disease = csr_array(links.T)
    row_degrees, column_degrees = links.sum(axis=1), links.sum(axis=0)
    damped = by_column(links, np.maximum(column_degrees, 1) ** -0.5)  # a long list says less
    like_rows = blend(clues.near_rows, row_degrees > 0)
    like_columns = blend(clues.near_columns, column_degrees > 0)
    neighbours_links = like_rows @ damped
    features = clues.direct | {
        "background/neighbours of both": _root(neighbours_links @ like_columns.T),
        "background/neighbours' links": (like_rows @ np.log1p(row_degrees))[:, None],
        "background/neighbours' markers": (like_columns @ np.log1p(column_degrees))[None],
    }
    if case != "new column":
        markers = by_disease[clues.columns]
        for kind, near in clues.near_rows.items():
            name = f"{OF_METABOLITES[kind]}/{kind}"
            features[f"{name} best"] = _root(powered(near, 8) @ markers.T, 8)
            features[f"{name} vote"] = _root(_votes(near, row_degrees > 0) @ markers.T)
        together = linked_together(by_disease, clues.columns)
        features |= {
            "shared links/neighbours": _root(neighbours_links @ shares(powered(together, 2)).T),
            "background/markers": np.log1p(column_degrees[clues.columns])[None],
            "background/markers' links": (shares(markers) @ np.log1p(row_degrees))[None],
        }
    if case != "new row":
        # With a new column, a row without links passes for one with a single, unhelpful link.
        own, own_damped = (_rows(matrix, clues.rows) for matrix in (links, damped))
        for kind, near in clues.near_columns.items():
            name = f"{OF_DISEASES}/{kind}"
            features[f"{name} best"] = _root(own @ powered(near, 8).T, 8)
            features[f"{name} vote"] = _root(own_damped @ _votes(near, column_degrees > 0).T)
        features |= {
            "common marker/links": np.log1p(np.maximum(own.sum(axis=1), 1))[:, None],
            "common marker/short lists": np.log1p(3 * powered(own_damped, 2).sum(axis=1))[:, None],
        }
    if case == "warm":
        walk = shares(markers) @ shares(links)  # disease -> marker -> disease
        walk = _without_own(walk, clues.columns)
        features |= {
            "shared links/best": _root(own @ powered(together, 6).T, 6),
            "shared links/mean": _root(shares(own) @ powered(together, 2).T),
            "shared links/vote": _root(own_damped @ shares(powered(together, 2)).T),
            "shared links/walk": _root(powered(own_damped, 2) @ walk.T, 3),
            "shared links/overlap": _root(unit(own_damped) @ _reach(markers, damped, clues).T, 1),
        }
    return features


def blend(near: Near, linked: Array) -> csr_array:
    """The linked neighbours of all kinds together, with weights that sum to 1."""
    total = sum((powered(matrix, 2) for matrix in near.values()), start=0)
    return shares(by_column(powered(csr_array(total), 2), linked))


def linked_together(by_disease: csr_array, columns: Array) -> csr_array:
    """These diseases x all: the cosine of their markers, of which common ones count for less."""
    markers = unit(by_column(by_disease, np.maximum(by_disease.sum(axis=0), 1) ** -0.25))
    return _without_own(markers[columns] @ markers.T, columns)


def _reach(markers: csr_array, damped: csr_array, clues: Clues) -> csr_array:
    return _without_own(shares(markers) @ unit(damped), clues.columns)


def _votes(near: csr_array, linked: Array) -> csr_array:
    weights = by_column(powered(near, 4), linked)
    return by_row(weights, 1 / (weights.sum(axis=1) + 1e-3))


def _rows(links: csr_array, positions: Array) -> csr_array:
    return by_row(links[positions], positions >= 0)


def _without_own(matrix: csr_array, columns: Array) -> csr_array:
    own = np.repeat(columns, np.diff(matrix.indptr))
    return with_values(matrix, matrix.data * (matrix.indices != own))


def _root(matrix: csr_array, degree: int = 2) -> Array:
    matrix.data **= 1 / degree
    dense: Array = matrix.toarray()
    return dense


def table(features: Features, rows: Array, columns: Array) -> Array:
    """Pairs x features."""
    result = np.empty((len(features), len(rows)), np.float32)
    for line, values in zip(result, features.values(), strict=True):
        line[:] = values[rows if len(values) > 1 else 0, columns if values.shape[1] > 1 else 0]
    return result.T
