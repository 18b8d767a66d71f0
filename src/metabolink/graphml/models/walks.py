"""A random walk with restart from a target's known metabolites, on three different networks."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.sparse import block_array, csr_array

from metabolink.graphml.data import Array, Dataset, Metabolites
from metabolink.graphml.models.base import DENSE_LIMIT, setting
from metabolink.graphml.models.factors import FactorModel
from metabolink.graphml.similarity import Similarity
from metabolink.graphml.similarity.fusion import absolute_cosine
from metabolink.graphml.similarity.genes import best_match_average, best_matches
from metabolink.graphml.similarity.matrix import ratio

_TOLERANCE = 1e-5


def random_walk(network: Array | csr_array, seeds: Array, restart: float) -> Array:
    """For each column of seeds, the time that one walker a seed spends at each node.

    The originals share one walker among the seeds. That ranks a target's metabolites alike, but
    puts targets with few links above all others.
    """
    spreading = ratio(np.full(len(seeds), 1 - restart, np.float32), network.sum(axis=0))
    state = seeds
    # Each step shrinks what is left to do by 1 - restart.
    for _ in range(math.ceil(math.log(_TOLERANCE, 1 - restart))):
        state = network @ (spreading[:, None] * state) + restart * seeds
    return state


@dataclass(eq=False, kw_only=True)
class Walk(FactorModel):
    """A row's vector is its scores and a column's picks one out, so unlinked ones can borrow."""

    grids = ({"restart": (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)},)

    restart: float = setting(0.9, low=0.05, high=0.99)

    @abstractmethod
    def _network(self, data: Dataset, columns: Similarity) -> Array | csr_array:
        """Its first nodes are the rows."""

    def _factorise(
        self, data: Dataset, rows: Similarity, columns: Similarity
    ) -> tuple[Array, Array]:
        network = self._network(data, columns)
        seeds = np.zeros((network.shape[0], len(data.columns)), np.float32)
        seeds[: len(data.rows)] = data.links.toarray()
        visits = self._walk(network, seeds)[: len(data.rows)]
        return visits, np.eye(len(data.columns), dtype=np.float32)

    def _walk(self, network: Array | csr_array, seeds: Array) -> Array:
        return random_walk(network, seeds, self.restart)


@dataclass(eq=False, kw_only=True)
class Profancy(Walk):
    """PROFANCY (Shang et al. 2014): metabolites are joined through their pathways."""

    name = "profancy"
    tasks = ("disease",)

    restart: float = setting(0.7, low=0.05, high=0.99)

    def _network(self, data: Dataset, columns: Similarity) -> csr_array:
        assert isinstance(data.rows, Metabolites)
        pathways = data.rows.pathways.astype(np.float32)
        pathways = pathways[:, np.unique(pathways.indices)]
        return csr_array(block_array([[None, pathways], [pathways.T, None]]))


@dataclass(eq=False, kw_only=True)
class Wman(Walk):
    """WMAN (Hu et al. 2018): metabolites are joined by the best-match average of their targets."""

    name = "wman"
    most_entities = DENSE_LIMIT

    def _network(self, data: Dataset, columns: Similarity) -> Array:
        network = best_match_average(data.links, data.links, columns.dense())
        np.fill_diagonal(network, 0)
        return network


@dataclass(eq=False, kw_only=True)
class Mcf(Walk):
    """MCF (Wang et al. 2019): joined by the cosine of their closeness to every target."""

    name = "mcf"
    most_entities = DENSE_LIMIT

    def _network(self, data: Dataset, columns: Similarity) -> Array:
        return absolute_cosine(best_matches(data.links, columns.dense()))

    def _walk(self, network: Array | csr_array, seeds: Array) -> Array:
        """One step on the symmetrically normalised network, as MN-LMF's authors ran it."""
        sums = network.sum(axis=0)
        scales = ratio(np.ones_like(sums), np.sqrt(sums))[:, None]
        step = scales * (network @ (scales * seeds))
        return np.asarray((1 - self.restart) * step + self.restart * seeds)
