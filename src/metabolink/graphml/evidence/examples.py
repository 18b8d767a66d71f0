"""Training examples: hide some of the training links, and see what evidence is left for them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Dataset
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.features import Case, Description, describe
from metabolink.graphml.evidence.links import KnownLinks
from metabolink.graphml.evidence.network import Examples
from metabolink.graphml.evidence.sparse import ones
from metabolink.graphml.ranking import known_pairs
from metabolink.graphml.tasks import TASKS
from metabolink.graphml.threads import thread_map, together
from metabolink.graphml.twins import column_groups, link_groups

MISSING = 0.2  # a score assumes that this share of all links is not among the known ones
FOLDS = 6
_UNKNOWN_FOR_EACH_LINK = 30
# A pair's weight is its target's number of links to minus this power.
_EVENNESS = {"warm": 0.25, "new row": 0.0, "new column": 0.5}
_BASE_CHANCE = 0.3  # of drawing an unknown pair, before scaling; its evidence adds to the power 2.5
# With more pairs, only this share of the rows and columns that hide no link is looked at.
_MOST_WHOLE, _THINNED_SHARE = 1_000_000, 0.2
_ENOUGH_LINKS = 15_000  # that a round hides; with more, it leaves folds out

Fold = tuple[csr_array, Array, Array]


def gather(
    rounds: list[Block], case: Case, random: np.random.Generator
) -> tuple[Description, Examples]:
    """One pair's features, to tell which there are, and examples. A round hides each link once."""
    data = rounds[0].data
    count = max(FOLDS * _ENOUGH_LINKS // data.links.nnz, 1)
    known = known_pairs(data)
    tasks = [
        partial(_of_fold, block, fold, case, known, random.spawn(1)[0])
        for block in rounds
        for fold in islice(_folds(data, case, random), count)
    ]
    sample = describe(rounds[0].take(np.arange(1), np.arange(1)), case)
    nothing = (np.zeros((0, len(sample.names)), np.float32), *np.zeros((5, 0), np.int32))
    by_field = list(zip(nothing, *chain.from_iterable(together(*tasks)), strict=True))
    values = np.empty((sum(map(len, by_field[0])), len(sample.names)), np.float32)
    np.concatenate(by_field[0], out=values)
    rows, columns = map(np.concatenate, by_field[1:3])
    labels, importance, offsets = (np.concatenate(p, dtype=np.float32) for p in by_field[3:])
    # Hidden links and missing ones, each as a share of the links that are left to see.
    missing = (1 / (FOLDS - 1)) / (MISSING / (1 - MISSING)) if case == "warm" else None
    tested = np.zeros(len(rows), bool) if data.tested is None else data.tested[rows, columns]
    pairs = link_groups(data, rows, columns)
    return sample, Examples(values, labels, importance, offsets, missing, pairs, tested, columns)


def _of_fold(
    whole: Block, fold: Fold, case: Case, known: Array, random: np.random.Generator
) -> list[tuple[Array, ...]]:
    """For each part of the pairs: features, rows, columns, labels, weights and offsets."""
    data, (left, rows, columns) = whole.data, fold
    links, hiding = KnownLinks(left), csr_array(data.links - left)
    # Without weights, the few targets with long lists would decide everything.
    lengths = np.maximum(data.degrees("columns") if case != "warm" else links.column_degrees, 1)
    weights = lengths ** -(0.0 if TASKS[data.task].screened else _EVENNESS[case])
    is_large = known.size > _MOST_WHOLE
    of_rows = _Thinning(hiding.sum(axis=1), is_large and case != "new row")
    of_columns = _Thinning(hiding.sum(axis=0), is_large and case != "new column")
    rows, columns = of_rows.sample(rows, random), of_columns.sample(columns, random)
    block = replace(whole, links=links).take(rows, columns)

    def draw(places: Array, random: np.random.Generator) -> list[tuple[Array, ...]]:
        at_rows, at_columns = block.row_positions, block.column_positions[places]
        hidden = hiding[at_rows][:, at_columns].astype(bool).toarray()
        if not hidden.any():
            return []
        features = describe(block.take(columns=places), case)
        looked_at = of_rows.chances(at_rows[:, None], hidden)
        looked_at = looked_at * of_columns.chances(at_columns, hidden)
        chances = _chances(features, (weights * lengths)[at_columns], hidden)
        chances = np.minimum(chances * looked_at.mean() / looked_at, 1)
        drawn = random.random(hidden.shape, np.float32) < chances
        at = np.nonzero(hidden | (drawn & ~known[at_rows].take(at_columns, axis=1)))
        pairs, offsets = (at_rows[at[0]], at_columns[at[1]]), -np.log(chances[at] * looked_at[at])
        return [(features.table(*at), *pairs, hidden[at], weights[pairs[1]], offsets)]

    parts = block.parts()
    streams = zip(parts, random.spawn(len(parts)), strict=True)
    return list(chain.from_iterable(thread_map(lambda part: draw(*part), streams)))


@dataclass
class _Thinning:
    """Most rows and columns of a large block hide no link, and describing them all takes long."""

    hidden_counts: Array  # of each row, or each column
    is_on: bool

    def sample(self, positions: Array, random: np.random.Generator) -> Array:
        if not self.is_on:
            return positions
        lucky = random.random(len(positions)) < _THINNED_SHARE
        return np.asarray(positions[lucky | (self.hidden_counts[positions] > 0)])

    def chances(self, positions: Array, hidden: Array) -> Array:
        """Of each pair's row or column to be sampled, were the pair itself no hidden link."""
        is_sure = (self.hidden_counts[positions] - hidden > 0) | (not self.is_on)
        return np.where(is_sure, np.float32(1), np.float32(_THINNED_SHARE))


def _folds(data: Dataset, case: Case, random: np.random.Generator) -> Iterator[Fold]:
    """The links that are left, and the rows and columns of the pairs to learn from.

    A row or column that has lost its last link by chance is never among them. Otherwise the
    network would learn that whatever has no link is hiding one.
    """
    height, width = data.links.shape
    rows, columns = data.links.sorted_indices().nonzero()
    units = {
        "warm": link_groups(data, rows, columns),
        "new row": rows,
        "new column": column_groups(data)[columns],
    }[case]
    distinct, unit_of_link = np.unique_inverse(units)
    folds = (random.permutation(len(distinct)) % FOLDS)[unit_of_link]
    for fold in np.unique(folds):
        hide = folds == fold
        linked_rows = np.unique(rows[hide if case == "new row" else ~hide])
        linked_columns = np.unique(columns[hide if case == "new column" else ~hide])
        if not hide.all():
            yield ones(rows[~hide], columns[~hide], (height, width)), linked_rows, linked_columns


def _chances(features: Description, importance: Array, hidden: Array) -> Array:
    """Of each unknown pair to be drawn: mostly those with evidence, which teach more."""
    evidence = np.zeros(hidden.shape, np.float32)
    if features.direct.keys:
        evidence += features.direct.evidence()
    for (kind, _), values in features.of_links.items():
        if values.shape == hidden.shape and kind.reasons:
            evidence += values.clip(0, np.inf)
    evidence /= max(evidence.mean(), 1e-6)
    chances = np.sqrt(evidence) * np.square(evidence) + _BASE_CHANCE
    chances *= np.sqrt(importance, dtype=np.float32)
    chances *= _UNKNOWN_FOR_EACH_LINK * hidden.sum() / chances.sum()
    result: Array = np.minimum(chances, 1)
    return result
