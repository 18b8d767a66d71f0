"""Which way links go: as the sources say, and as a model predicts."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Dataset
from metabolink.graphml.twins import column_twins, under_any_name

# Bits, so that sources which disagree make BOTH.
UP, DOWN, BOTH = 1, 2, 3
WORDS = ["up", "down", "both"]


class Directions(NamedTuple):
    """A model's, for some pairs."""

    signs: Array  # 1 for up, -1 for down, 0 where it is unsure
    chances: Array  # of up; NaN where it has no opinion

    @classmethod
    def unknown(cls, count: int) -> "Directions":
        return cls(np.zeros(count, np.int8), np.full(count, np.nan, np.float32))


def link_signs(data: Dataset) -> csr_array:
    """Rows x columns: 1 where all sources that say anything say up, and -1 where all say down."""
    signs = csr_array(_listed_as(data, UP) - _listed_as(data, DOWN))
    signs.eliminate_zeros()
    return signs


def listed_directions(data: Dataset, rows: Array, columns: Array) -> Array:
    """For each pair UP, DOWN, BOTH or 0: what the sources say under any name of its target."""
    used, places = np.unique_inverse(rows)
    up, down = (
        under_any_name(_listed_as(data, way)[used], column_twins(data))[places, columns]
        for way in (UP, DOWN)
    )
    return np.asarray(UP * up + DOWN * down)


def _listed_as(data: Dataset, way: int) -> csr_array:
    if data.records is None or "direction" not in data.records.attributes:
        return csr_array(data.links.shape, dtype=np.float32)
    words = (WORDS[way - 1], WORDS[BOTH - 1])
    chosen = np.array([word in words for word in data.records.attributes["direction"]], bool)
    at = data.records.rows[chosen], data.records.columns[chosen]
    return csr_array((np.ones(chosen.sum(), np.float32), at), data.links.shape).sign()
