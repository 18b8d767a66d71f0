"""One network each for warm pairs, rows without links and columns without links."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from metabolink.errors import InputError, NotReadyError
from metabolink.graphml.data import Array, Axis, Dataset, Resembling, Side
from metabolink.graphml.evidence.atlas import atlas_clues, drug_features
from metabolink.graphml.evidence.calibration import calibration
from metabolink.graphml.evidence.clues import Clues, Knowledge
from metabolink.graphml.evidence.direct import Features
from metabolink.graphml.evidence.examples import MISSING, gather
from metabolink.graphml.evidence.features import Case, disease_features, table
from metabolink.graphml.evidence.links import Links
from metabolink.graphml.evidence.network import Network, train
from metabolink.graphml.models.base import Model, setting
from metabolink.graphml.ranking import known_pairs
from metabolink.graphml.similarity import similarity_of_new
from metabolink.graphml.similarity.smoothing import borrow
from metabolink.graphml.solver import sigmoid

CASES: tuple[Case, ...] = ("warm", "new row", "new column")
_COMPARED = 200  # entities on which the scale of those without links is set
# About twice the largest fits in docs/speed.md; time and memory rise steeply past them.
MOST_ENTITIES = 50_000
MOST_PAIRS = 30_000_000


@dataclass(eq=False, kw_only=True)
class Evidence(Model):
    """Weighs a pair's genes, words, neighbours and shared links. See docs/evidence.md."""

    name = "evidence"
    grids = ({"epochs": (2, 4, 8), "decay": (0.1, 0.4, 1.6)},)

    text: bool = True  # whether names and definitions count as evidence
    rounds: int = setting(3, low=1, high=100)  # how often each link is hidden for training
    members: int = setting(4, low=1, high=100)  # networks that are averaged
    units: int = setting(96, low=1, high=1024)
    epochs: int = setting(4, low=1, high=1000)
    decay: float = setting(0.4, high=100)

    def _fit(self, data: Dataset) -> None:
        height, width = data.links.shape
        if max(height, width) > MOST_ENTITIES or height * width > MOST_PAIRS:
            raise InputError(
                f"evidence would be fitted on {height:,} by {width:,} pairs. Its limits are "
                f"{MOST_PAIRS:,} pairs, and {MOST_ENTITIES:,} on either side.\n"
                "Choose fewer --links, or --model lmflnc."
            )
        # On matrices this size more threads gain little, and make the rounding depend on them.
        with threadpool_limits(1, "blas"):
            self.knowledge_ = None
            if data.task == "disease":
                key = ("knowledge", data.columns, self.text)
                self.knowledge_ = data.rows.remember(key, lambda: Knowledge.of(data, self.text))
            clues = self.clues(np.arange(len(data.rows)), np.arange(len(data.columns)))
            self.networks_ = {case: self._learn(clues, case) for case in CASES}
            self.networks_ |= {case: self._levelled(clues, case) for case in CASES[1:]}
            self.scores_ = self._score(clues)
        self.scores_[known_pairs(data)] = 1

    def _scores(self) -> Array:
        return self.scores_.copy()

    def _score_new_rows(self, new: Side) -> Array:
        return self._score_some(new, np.arange(len(self.core_.columns)))

    def _score_some(self, new: Side, columns: Array) -> Array:
        if self.knowledge_ is None or isinstance(new, Resembling):
            return self._borrow(new, "rows")[:, columns]
        return self._score(self.knowledge_.clues_of_new_rows(new, columns))

    def _score_new_columns(self, new: Side) -> Array:
        if self.knowledge_ is None or isinstance(new, Resembling):
            return self._borrow(new, "columns").T
        return self._score(self.knowledge_.clues_of_new_columns(new))

    def clues(self, rows: Array, columns: Array) -> Clues:
        """Of the block of these rows and columns of the core."""
        if self.knowledge_ is None:
            return atlas_clues(self.core_).take(rows, columns)
        return self.knowledge_.clues(rows, columns)

    def contributions(self, clues: Clues, rows: Array, columns: Array) -> dict[str, Array]:
        """By reason: what it adds to the log-odds of each pair of positions in the block."""
        result: dict[str, Array] = {}
        for network, features, part_rows, part_columns in self._described(clues, rows, columns):
            pairs = np.flatnonzero(np.isin(rows, part_rows) & np.isin(columns, part_columns))
            inside = part_rows.searchsorted(rows[pairs]), part_columns.searchsorted(columns[pairs])
            added = network.contributions(table(features, *inside))
            for name, values in zip(network.names, added.T, strict=True):
                reason = name.partition("/")[0]
                result.setdefault(reason, np.zeros(len(rows), np.float32))[pairs] += values
        return result

    def _learn(self, clues: Clues, case: Case) -> Network:
        random = np.random.default_rng([self.seed, CASES.index(case)])
        rounds = [clues] * self.rounds
        if case == "new row" and self.knowledge_:
            rounds.append(clues.by_structure_alone())
        names, examples = gather(self.core_, rounds, self._describe, case, random)
        learn = partial(
            train, names, units=self.units, epochs=self.epochs, decay=self.decay, random=random
        )
        network = learn(examples, members=self.members)
        if case != "warm":
            return network
        self.calibration_ = calibration(examples, partial(learn, members=1), random)
        return network.rescaled(*self.calibration_)

    def _levelled(self, clues: Clues, case: Case) -> Network:
        """Having no link is no sign of hiding one.

        The network saw only entities whose links were all hidden, so it expects some. Its odds are
        lowered until the least linked entities would gain nothing by losing their links.
        """
        degrees = self.core_.degrees("rows"), self.core_.degrees("columns")
        block, axis = [np.flatnonzero(d) for d in degrees], int(case == "new column")
        fewest = np.flatnonzero(degrees[axis] == degrees[axis][block[axis]].min())
        block[axis] = fewest[:: len(fewest) // _COMPARED + 1]
        part, links = clues.take(*block), Links(self.core_.links)
        unknown = np.nonzero(links.matrix[block[0]][:, block[1]].toarray() == 0)
        linked, unlinked = (
            self.networks_[one].log_odds(table(self._describe(part, links, one), *unknown))
            for one in (CASES[0], case)
        )
        shift, allowed = math.log(MISSING), sigmoid(linked).sum()
        while shift > -20 and sigmoid(unlinked + shift).sum() > allowed:
            shift -= 0.1
        return self.networks_[case].rescaled(1, shift)

    def _describe(self, clues: Clues, links: Links, case: Case) -> Features:
        if self.knowledge_ is None:
            return drug_features(self.core_, clues, links.matrix, case)
        return disease_features(clues, links, case)

    def _described(
        self, clues: Clues, rows: Array, columns: Array
    ) -> Iterator[tuple[Network, Features, Array, Array]]:
        """These rows and columns of the block, in parts that each belong to one network."""
        rows, columns, links = np.unique(rows), np.unique(columns), Links(self.core_.links)
        # A new entity's position, -1, picks the zero at the end.
        warm_rows = np.append(self.core_.degrees("rows"), 0)[clues.rows[rows]] > 0
        warm_columns = np.append(self.core_.degrees("columns"), 0)[clues.columns[columns]] > 0
        blocks = (
            (rows[warm_rows], columns[warm_columns]),
            (rows[~warm_rows], columns[warm_columns]),
            (rows, columns[~warm_columns]),
        )
        for case, (own_rows, own_columns) in zip(CASES, blocks, strict=True):
            if len(own_rows) and len(own_columns):
                for places, part in clues.take(own_rows, own_columns).parts():
                    features = self._describe(part, links, case)
                    if list(features) != self.networks_[case].names:
                        raise NotReadyError(
                            "The stored model has other features than this version of evidence. "
                            "Run `metabolink train` again."
                        )
                    yield self.networks_[case], features, own_rows, own_columns[places]

    def _score(self, clues: Clues) -> Array:
        scores = np.zeros((len(clues.rows), len(clues.columns)), np.float32)
        everything = map(np.arange, scores.shape)
        for network, features, rows, columns in self._described(clues, *everything):
            shape = (len(rows), len(columns))
            flat = np.stack(
                [np.broadcast_to(v, shape) for v in features.values()], dtype=np.float32
            )
            log_odds = network.log_odds(flat.reshape(len(flat), -1).T)
            scores[np.ix_(rows, columns)] = sigmoid(log_odds).reshape(shape)
        return scores

    def _borrow(self, new: Side, axis: Axis) -> Array:
        """The scores of the nearest fitted entities; the fainter the likeness, the more of all."""
        linked = self.core_.degrees(axis) > 0
        near = similarity_of_new(new, self.core_.side(axis)).nearest(10)
        scores = self.scores_ if axis == "rows" else self.scores_.T
        trust = near.scores.max(axis=1, keepdims=True)
        everyone: Array = scores[linked].mean(axis=0)
        return np.asarray(trust * borrow(near, 0.9, scores, linked) + (1 - trust) * everyone)
