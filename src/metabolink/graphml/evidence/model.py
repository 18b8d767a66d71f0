"""One network each for warm pairs, rows without links and columns without links."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from metabolink.errors import NotReadyError
from metabolink.graphml.data import Array, Axis, Dataset, Resembling, Side
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.calibration import held_out, platt_scaling
from metabolink.graphml.evidence.direction import fit_direction, predict_direction
from metabolink.graphml.evidence.examples import MISSING, gather
from metabolink.graphml.evidence.features import Case, Description, describe
from metabolink.graphml.evidence.kind import Kind
from metabolink.graphml.evidence.kinds import KINDS, reaction
from metabolink.graphml.evidence.knowledge import Knowledge
from metabolink.graphml.evidence.network import Examples, Network, train
from metabolink.graphml.evidence.rare import RARE, are_rare, for_rare_diseases
from metabolink.graphml.models.base import Model, setting
from metabolink.graphml.ranking import known_pairs
from metabolink.graphml.signs import Directions, link_signs
from metabolink.graphml.similarity import similarity_of_new
from metabolink.graphml.similarity.smoothing import borrow
from metabolink.graphml.solver import sigmoid
from metabolink.graphml.tasks import TASKS
from metabolink.graphml.threads import one_blas_thread, together
from metabolink.wording import call

CASES: tuple[Case, ...] = ("warm", "new row", "new column")
_COMPARED = 200  # entities on which the scale of those without links is set
_SHIFTS = math.log(MISSING) - np.arange(0, 18, 0.1)  # of the log-odds
_LENDERS, _LENDER_DECAY = 10, 0.9  # for an entity that is given by its similarities
_PAIRS_AT_ONCE = 16_000  # whose features are put into one table

# The arrays are the described rows and columns, and the places of those columns that are meant.
_Use = Callable[[Network, Description, Array, Array, Array], None]


@dataclass(eq=False, kw_only=True)
class Evidence(Model):
    """Weighs a pair's genes, words, neighbours and shared links. See docs/evidence.md."""

    name = "evidence"
    # Time and memory follow the number of pairs, but every row is compared with every other.
    most_entities, most_pairs = 50_000, 30_000_000
    reads_reactions = True
    task_defaults: ClassVar = {"drug": {"members": 4, "units": 96}}
    grids = ({"epochs": (2, 4, 8), "decay": (0.1, 0.4, 1.6)},)

    text: bool = True  # whether names and definitions count as evidence
    rounds: int = setting(3, low=1, high=100)  # how often each link is hidden for training
    members: int = setting(2, low=1, high=100)  # networks that are averaged
    units: int = setting(64, low=1, high=1024)
    epochs: int = setting(4, low=1, high=1000)
    decay: float = setting(0.4, high=100)

    def _fit(self, data: Dataset) -> None:
        with one_blas_thread():
            self.knowledge_ = None
            if TASKS[data.task].annotated:
                key = ("knowledge", data.columns, self.text)
                self.knowledge_ = data.rows.remember(key, lambda: Knowledge.of(data, self.text))
            block = self.block(np.arange(len(data.rows)), np.arange(len(data.columns)))
            self._learn_all(block)
            self.signs_ = link_signs(data)
            self.scores_: Array
            self.scores_, self.direction_weights_ = together(
                lambda: self._score(block),
                lambda: fit_direction(block, self.signs_) if self.knowledge_ else None,
            )
        self.scores_[known_pairs(data)] = 1

    def _scores(self) -> Array:
        return self.scores_.copy()

    def _score_new_rows(self, new: Side) -> Array:
        return self._score_some(new, np.arange(len(self.core_.columns)))

    def _score_some(self, new: Side, columns: Array) -> Array:
        if self.knowledge_ is None or isinstance(new, Resembling):
            return self._borrow(new, "rows")[:, columns]
        return self._score(self.block(new, columns))

    def _score_new_columns(self, new: Side) -> Array:
        if self.knowledge_ is None or isinstance(new, Resembling):
            return self._borrow(new, "columns").T
        return self._score(self.block(np.arange(len(self.core_.rows)), new))

    def score_new_pairs(self, rows: Side, columns: Side) -> Array:
        return self._score(self.block(rows, columns))

    def directions(self, rows: Side | Array, columns: Side | Array) -> Directions | None:
        if self.direction_weights_ is None:
            return None
        return predict_direction(self.block(rows, columns), self.signs_, self.direction_weights_)

    def block(self, rows: Side | Array, columns: Side | Array) -> Block:
        """Each of `rows` and `columns` is new entities, or positions in the core."""
        if self.knowledge_ is None:
            return Block.between(self.core_, rows, columns)
        return self.knowledge_.block(self.core_, rows, columns)

    def contributions(self, block: Block, rows: Array, columns: Array) -> dict[Kind, Array]:
        """By kind: what it adds to the log-odds of each pair of positions in the block."""
        result: dict[Kind, Array] = {}
        log_odds = np.zeros(len(rows))

        def weigh(
            network: Network,
            features: Description,
            own_rows: Array,
            own_columns: Array,
            own: Array,
        ) -> None:
            pairs = np.flatnonzero(np.isin(rows, own_rows) & np.isin(columns, own_columns[own]))
            inside = own_rows.searchsorted(rows[pairs]), own_columns.searchsorted(columns[pairs])
            described = features.table(*inside)
            added, log_odds[pairs] = network.contributions(described), network.log_odds(described)
            kinds = features.kinds
            for kind in dict.fromkeys(kinds):
                total = added[:, [one is kind for one in kinds]].sum(axis=1)
                result.setdefault(kind, np.zeros(len(rows), np.float32))[pairs] = total

        self._describe(block, rows, columns, weigh)
        result = {kind: result[kind] for kind in KINDS[block.data.task] if kind in result}
        if reaction.KIND in result:  # by how much its own chance raises the odds
            chances = reaction.chances(block)[rows, columns]
            result[reaction.KIND] += np.log1p(chances * np.exp(-log_odds)) - np.log1p(-chances)
        return result

    def _learn_all(self, block: Block) -> None:
        (warm, (log_odds, aside)), new_row, new_column = together(
            lambda: self._learn_warm(block),
            lambda: self._learn(block, "new row"),
            lambda: self._learn(block, "new column"),
        )
        self.calibration_ = platt_scaling(log_odds, aside)
        self.networks_ = {"warm": warm.rescaled(*self.calibration_)}
        own = are_rare(block.data)[aside.columns]
        self.networks_[RARE], self.networks_["new row"], self.networks_["new column"] = together(
            lambda: for_rare_diseases(warm, new_column, log_odds[own], aside.take(own)),
            lambda: self._without_cold_start_bias(block, "rows", new_row),
            lambda: self._without_cold_start_bias(block, "columns", new_column),
        )

    def _learn(self, block: Block, case: Case) -> Network:
        learn, examples, random = self._lesson(block, case)
        return learn(examples, members=self.members, random=random)

    def _learn_warm(self, block: Block) -> list[Any]:
        """The network, and what `held_out` gives."""
        learn, examples, random = self._lesson(block, "warm")
        [other] = random.spawn(1)
        return together(
            lambda: learn(examples, members=self.members, random=random),
            lambda: held_out(examples, partial(learn, members=1, random=other), other),
        )

    def _lesson(
        self, block: Block, case: Case
    ) -> tuple[Callable[..., Network], Examples, np.random.Generator]:
        random = np.random.default_rng([self.seed, CASES.index(case)])
        rounds = [block] * self.rounds
        if case == "new row" and self.knowledge_:
            rounds.append(self.knowledge_.by_structure_alone(block))
        sample, examples = gather(rounds, case, random)
        inputs = sample.names, [bool(kind.reasons) for kind in sample.kinds]
        learn = partial(train, *inputs, units=self.units, epochs=self.epochs, decay=self.decay)
        return learn, examples, random

    def _without_cold_start_bias(self, block: Block, axis: Axis, network: Network) -> Network:
        """The network for entities without links, with lower odds.

        It saw only entities whose links were all hidden, so it expects too many. Its odds are
        lowered until the least linked entities would gain nothing by losing their links.
        """
        degrees = self.core_.degrees("rows"), self.core_.degrees("columns")
        linked, own = [np.flatnonzero(d) for d in degrees], int(axis == "columns")
        fewest = np.flatnonzero(degrees[own] == degrees[own][linked[own]].min())
        linked[own] = fewest[:: len(fewest) // _COMPARED + 1]
        unknown = np.nonzero(self.core_.links[linked[0]][:, linked[1]].toarray() == 0)
        warm, table = self.networks_["warm"], describe(block.take(*linked), "warm").table(*unknown)
        allowed = sigmoid(warm.log_odds(table)).sum()
        cold = network.reading(warm.names).log_odds(table)
        shifts = _SHIFTS.tolist()
        first = bisect_left(shifts, True, key=lambda shift: sigmoid(cold + shift).sum() <= allowed)
        return network.rescaled(1, shifts[min(first, len(shifts) - 1)])

    def _describe(self, block: Block, rows: Array, columns: Array, use: _Use) -> None:
        """Hands `use` these rows and columns of the block, in parts that each have one network."""
        rows, columns, data = np.unique(rows), np.unique(columns), self.core_
        # A new entity's position, -1, picks the zero at the end.
        warm_rows = np.append(data.degrees("rows"), 0)[block.row_positions[rows]] > 0
        warm_columns = np.append(data.degrees("columns"), 0)[block.column_positions[columns]] > 0
        is_rare = np.append(are_rare(data), False)[block.column_positions]
        blocks = (
            (rows[warm_rows], columns[warm_columns]),
            (rows[~warm_rows], columns[warm_columns]),
            (rows, columns[~warm_columns]),
        )

        def describe_part(case: Case, rows: Array, columns: Array, at: Array, part: Block) -> None:
            features = describe(part, case)
            if features.names != self.networks_[case].names:
                raise NotReadyError(
                    "The stored model has other features than this version of evidence. "
                    f"Run {call('train')} again."
                )
            rare = is_rare[columns[at]] & (case == "warm")
            for name, own in ((case, ~rare), (RARE, rare)):
                if own.any():
                    use(self.networks_[name], features, rows, columns[at], np.flatnonzero(own))

        def describe_all(case: Case, own: tuple[Array, Array]) -> None:
            if all(map(len, own)):
                block.take(*own).map_parts(partial(describe_part, case, *own))

        with one_blas_thread():
            together(*map(partial, [describe_all] * len(CASES), CASES, blocks))

    def _score(self, block: Block) -> Array:
        scores = np.zeros((len(block.rows), len(block.columns)), np.float32)

        def score(
            network: Network, features: Description, rows: Array, columns: Array, own: Array
        ) -> None:
            height = _PAIRS_AT_ONCE // len(own) + 1
            for start in range(0, len(rows), height):
                some = np.arange(start, min(start + height, len(rows)))
                table = features.table(np.repeat(some, len(own)), np.tile(own, len(some)))
                chances = sigmoid(network.log_odds(table))
                scores[np.ix_(rows[some], columns[own])] = chances.reshape(-1, len(own))

        self._describe(block, np.arange(len(block.rows)), np.arange(len(block.columns)), score)
        return reaction.joined_with(block, scores)

    def _borrow(self, new: Side, axis: Axis) -> Array:
        """The scores of the nearest fitted entities; the fainter the likeness, the more of all."""
        linked = self.core_.degrees(axis) > 0
        near = similarity_of_new(new, self.core_.side(axis)).nearest(_LENDERS)
        scores = self.scores_ if axis == "rows" else self.scores_.T
        trust = near.scores.max(axis=1, keepdims=True)
        everyone: Array = scores[linked].mean(axis=0)
        return np.asarray(
            trust * borrow(near, _LENDER_DECAY, scores, linked) + (1 - trust) * everyone
        )
