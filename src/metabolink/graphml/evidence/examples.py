"""Training examples: hide some of the training links, and see what evidence is left for them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Dataset
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.features import AllFeatures, Case, describe, table
from metabolink.graphml.evidence.links import KnownLinks
from metabolink.graphml.evidence.network import Examples
from metabolink.graphml.evidence.sparse import ones
from metabolink.graphml.ranking import known_pairs
from metabolink.graphml.tasks import TASKS
from metabolink.graphml.twins import column_groups, link_groups

MISSING = 0.2  # a score assumes that this share of all links is not among the known ones
FOLDS = 6
_UNKNOWN_FOR_EACH_LINK = 30
# A pair's weight is its target's number of links to minus this power.
_EVENNESS = {"warm": 0.25, "new row": 0.0, "new column": 0.5}
_EVIDENCE_POWER, _BASE_CHANCE = 2.5, 0.3  # of drawing an unknown pair, before scaling
# With more pairs, only this share of the rows and columns that hide no link is looked at.
_MOST_WHOLE, _THINNED_SHARE = 1_000_000, 0.2


def gather(
    rounds: list[Block], case: Case, random: np.random.Generator
) -> tuple[AllFeatures, Examples]:
    """One pair's features, to tell which there are, and examples. A round hides each link once."""
    data, sample = rounds[0].data, describe(rounds[0].take(np.arange(1), np.arange(1)), case)
    evenness = 0.0 if TASKS[data.task].screened else _EVENNESS[case]
    found = [(np.zeros((0, len(sample))), *np.zeros((3, 0)))]
    known, cells = known_pairs(data), [np.zeros((2, 0), np.int64)]
    is_large = known.size > _MOST_WHOLE
    for block in rounds:
        for links, rows, columns in _folds(data, case, random):
            # Without weights, the few targets with long lists would decide everything.
            lengths = np.maximum(
                data.degrees("columns") if case != "warm" else links.column_degrees, 1
            )
            weights = lengths**-evenness
            hiding = csr_array(data.links - links.matrix)
            of_rows = _Thinning(hiding.sum(axis=1), is_large and case != "new row")
            of_columns = _Thinning(hiding.sum(axis=0), is_large and case != "new column")
            chosen = of_rows.sample(rows, random), of_columns.sample(columns, random)
            for _, part in replace(block, links=links).take(*chosen).parts():
                at_rows, at_columns = part.row_positions, part.column_positions
                hidden = hiding[at_rows][:, at_columns].toarray() > 0
                if not hidden.any():
                    continue
                features = describe(part, case)
                looked_at = of_rows.chances(at_rows[:, None], hidden)
                looked_at = looked_at * of_columns.chances(at_columns, hidden)
                chances = _chances(features, (weights * lengths)[at_columns], hidden)
                chances = np.minimum(chances * looked_at.mean() / looked_at, 1)
                drawn = random.random(hidden.shape, np.float32) < chances
                at = np.nonzero(hidden | (drawn & ~known[np.ix_(at_rows, at_columns)]))
                cells.append(np.array([at_rows[at[0]], at_columns[at[1]]]))
                weighed = weights[at_columns[at[1]]], -np.log((chances * looked_at)[at])
                found.append((table(features, *at), hidden[at], *weighed))
    values, labels, importance, offsets = (
        np.concatenate(parts, dtype=np.float32) for parts in zip(*found, strict=True)
    )
    # Hidden links and missing ones, each as a share of the links that are left to see.
    missing = (1 / (FOLDS - 1)) / (MISSING / (1 - MISSING)) if case == "warm" else None
    rows, columns = np.hstack(cells)
    tested = np.zeros(len(rows), bool) if data.tested is None else data.tested[rows, columns]
    pairs = link_groups(data, rows, columns)
    return sample, Examples(values, labels, importance, offsets, missing, pairs, tested)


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


def _folds(
    data: Dataset, case: Case, random: np.random.Generator
) -> Iterator[tuple[KnownLinks, Array, Array]]:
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
            yield (
                KnownLinks(ones(rows[~hide], columns[~hide], (height, width))),
                linked_rows,
                linked_columns,
            )


def _chances(features: AllFeatures, importance: Array, hidden: Array) -> Array:
    """Of each unknown pair to be drawn: mostly those with evidence, which teach more."""
    evidence = np.zeros(hidden.shape, np.float32)
    for (kind, _), values in features.items():
        if values.shape == hidden.shape and kind.reasons:
            evidence += np.maximum(values, 0)
    evidence /= max(evidence.mean(), 1e-6)
    chances = (evidence**_EVIDENCE_POWER + _BASE_CHANCE) * np.sqrt(importance, dtype=np.float32)
    chances *= _UNKNOWN_FOR_EACH_LINK * hidden.sum() / chances.sum()
    result: Array = np.minimum(chances, 1)
    return result
