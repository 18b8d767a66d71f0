"""Clues joined with known links: the numbers that describe a metabolite-disease pair.

A new row is never described by links of its own, nor is a new column, so their features do not
even show whether they have any.
"""

from __future__ import annotations

from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.evidence.clues import Clues
from metabolink.graphml.evidence.direct import Features
from metabolink.graphml.evidence.links import Links, rows_at, without_own
from metabolink.graphml.evidence.traits import Near
from metabolink.graphml.evidence.vectors import by_column, by_row, powered, shares, unit

Case = Literal["warm", "new row", "new column"]

# The reason that each kind of neighbour gives.
_REASONS = {
    "structure": "resembles marker",
    "fragments": "resembles marker",
    "names": "resembles marker",
    "enzymes": "marker's enzyme",
    "reaction": "marker's enzyme",
    "pathways": "marker's pathway",
}


def disease_features(clues: Clues, links: Links, case: Case) -> Features:
    like_rows = blend(clues.near_rows, links.row_degrees > 0)
    like_columns = blend(clues.near_columns, links.column_degrees > 0)
    neighbours_links = like_rows @ links.damped
    features = clues.direct | {
        "background/neighbours of both": _root(neighbours_links @ like_columns.T),
        "background/neighbours' links": (like_rows @ np.log1p(links.row_degrees))[:, None],
        "background/neighbours' markers": (like_columns @ np.log1p(links.column_degrees))[None],
    }
    if case != "new column":
        together = links.together(clues.columns)
        alike = shares(powered(together, 2))
        features["shared links/neighbours"] = _root(neighbours_links @ alike.T)
        features |= _of_markers(clues, links)
    if case != "new row":
        features |= _of_own_diseases(clues, links)
    if case == "warm":
        features |= _of_shared_links(clues, links, together)
    return features


def blend(near: Near, linked: Array) -> csr_array:
    """The linked neighbours of all kinds together, with weights that sum to 1."""
    return shares(by_column(powered(near["all"], 2), linked))


def _of_markers(clues: Clues, links: Links) -> Features:
    """How the metabolite resembles the disease's known markers."""
    markers, linked = links.by_target[clues.columns], links.row_degrees > 0
    features = {
        "resembles marker/mean": _root(clues.near_rows["all"] @ shares(markers).T),
        "resembles marker/regression": _root(clues.near_rows["regression"] @ markers.T),
        "background/markers": np.log1p(links.column_degrees[clues.columns])[None],
        "background/markers' links": (shares(markers) @ np.log1p(links.row_degrees))[None],
    }
    for kind, reason in _REASONS.items():
        if (near := clues.near_rows.get(kind)) is not None:
            features[f"{reason}/{kind} best"] = _root(powered(near, 8) @ markers.T, 8)
            features[f"{reason}/{kind} vote"] = _root(_votes(near, linked) @ markers.T)
    return features


def _of_own_diseases(clues: Clues, links: Links) -> Features:
    """How the disease resembles those that the metabolite is known for."""
    own, damped = rows_at(links.matrix, clues.rows), rows_at(links.damped, clues.rows)
    features = {
        "related disease/regression": _root(damped @ clues.near_columns["regression"].T),
        # With a new disease, a metabolite without links passes for one with an unhelpful link.
        "common marker/links": np.log1p(np.maximum(own.sum(axis=1), 1))[:, None],
        "common marker/short lists": np.log1p(3 * powered(damped, 2).sum(axis=1))[:, None],
    }
    for kind, near in clues.near_columns.items():
        if kind != "regression":
            votes = _votes(near, links.column_degrees > 0)
            features[f"related disease/{kind} best"] = _root(own @ powered(near, 8).T, 8)
            features[f"related disease/{kind} vote"] = _root(damped @ votes.T)
    return features


def _of_shared_links(clues: Clues, links: Links, together: csr_array) -> Features:
    """Paths from the metabolite through another disease and a marker to this disease."""
    own, damped = links.matrix[clues.rows], links.damped[clues.rows]
    markers = shares(links.by_target[clues.columns])
    walk = without_own(markers @ shares(links.matrix), clues.columns)
    overlap = without_own(markers @ unit(links.damped), clues.columns)
    features = {
        "shared links/best": _root(own @ powered(together, 6).T, 6),
        "shared links/mean": _root(shares(own) @ powered(together, 2).T),
        "shared links/vote": _root(damped @ shares(powered(together, 2)).T),
        "shared links/walk": _root(powered(damped, 2) @ walk.T, 3),
        "shared links/overlap": _root(unit(damped) @ overlap.T, 1),
    }
    for ridge, unit_rows in ((4, False), (30, False), (1, True)):
        weights = links.regression(ridge, unit_rows=unit_rows)[:, clues.columns]
        expected = (unit(own) if unit_rows else own) @ weights
        features[f"shared links/regression {ridge}"] = np.copysign(abs(expected) ** 0.5, expected)
    return features


def _votes(near: csr_array, linked: Array) -> csr_array:
    weights = by_column(powered(near, 4), linked)
    return by_row(weights, 1 / (weights.sum(axis=1) + 1e-3))


def _root(matrix: csr_array, degree: int = 2) -> Array:
    matrix.data = np.copysign(abs(matrix.data) ** (1 / degree), matrix.data)
    dense: Array = matrix.toarray()
    return dense


def table(features: Features, rows: Array, columns: Array) -> Array:
    """Pairs x features."""
    result = np.empty((len(features), len(rows)), np.float32)
    for line, values in zip(result, features.values(), strict=True):
        line[:] = values[rows if len(values) > 1 else 0, columns if values.shape[1] > 1 else 0]
    return result.T
