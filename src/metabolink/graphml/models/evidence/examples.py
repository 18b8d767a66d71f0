"""Training examples: hide some of the training links, and see what evidence is left for them."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Dataset, Diseases
from metabolink.graphml.models.evidence.clues import Clues
from metabolink.graphml.models.evidence.direct import Features
from metabolink.graphml.models.evidence.features import Case, table
from metabolink.graphml.models.evidence.network import Examples
from metabolink.graphml.models.evidence.vectors import ones

FOLDS = 6
_UNKNOWN_FOR_EACH_LINK = 25

Describe = Callable[[Clues, csr_array, Case], Features]


def gather(
    data: Dataset,
    rounds: list[Clues],
    describe: Describe,
    case: Case,
    random: np.random.Generator,
) -> tuple[list[str], Examples]:
    """The features' names, and examples. Each round hides every link once."""
    first = rounds[0].take(np.arange(1), np.arange(1))
    names = list(describe(first, data.links, case))
    found = [(np.zeros((0, len(names))), *np.zeros((3, 0)))]
    for clues in rounds:
        for shown, rows, columns in _folds(data, case, random):
            for _, part in clues.take(rows, columns).parts():
                listed, visible = (
                    m[part.rows][:, part.columns].toarray() > 0 for m in (data.links, shown)
                )
                if (listed & ~visible).any():
                    features = describe(part, shown, case)
                    lengths = (shown if case == "warm" else data.links).sum(axis=0)[part.columns]
                    # Each target should count about equally, however long its list.
                    weights = (
                        np.ones_like(lengths)
                        if case == "new row" or data.task == "drug"
                        else lengths**-0.5
                    )
                    found.append(
                        _sample(features, listed & ~visible, ~listed, weights, lengths, random)
                    )
    return names, Examples(*(np.concatenate(p, dtype=np.float32) for p in zip(*found, strict=True)))


def _folds(
    data: Dataset, case: Case, random: np.random.Generator
) -> Iterator[tuple[csr_array, Array, Array]]:
    """The links that are left, and the rows and columns of the pairs to learn from.

    A row or column that has lost its last link by chance is never among them. Otherwise the
    network would learn that whatever has no link is hiding one.
    """
    height, width = data.links.shape
    rows, columns = data.links.sorted_indices().nonzero()
    twins = data.columns.twins if isinstance(data.columns, Diseases) else np.arange(width)
    linked_rows, linked_columns = np.unique(rows), np.unique(columns)
    units = {"warm": np.arange(len(rows)), "new row": rows, "new column": twins[columns]}[case]
    distinct, unit_of_link = np.unique_inverse(units)
    folds = (random.permutation(len(distinct)) % FOLDS)[unit_of_link]
    for fold in np.unique(folds):
        hide = folds == fold
        linked_rows = np.unique(rows[hide if case == "new row" else ~hide])
        linked_columns = np.unique(columns[hide if case == "new column" else ~hide])
        if not hide.all():
            yield ones(rows[~hide], columns[~hide], (height, width)), linked_rows, linked_columns


def _sample(
    features: Features,
    hidden: Array,
    unknown: Array,
    weights: Array,
    lengths: Array,
    random: np.random.Generator,
) -> tuple[Array, Array, Array, Array]:
    """Every hidden link, and some unknown pairs: mostly those with evidence, which teach more."""
    evidence = np.zeros(hidden.shape, np.float32)
    for name, values in features.items():
        if values.shape == hidden.shape and not name.startswith("background"):
            evidence += values
    evidence /= max(evidence.mean(), 1e-6)
    chances = (evidence * evidence + 0.3) * np.sqrt(weights * lengths)
    chances *= _UNKNOWN_FOR_EACH_LINK * hidden.sum() / chances.sum()
    rows, columns = np.nonzero(
        hidden | (unknown & (random.random(hidden.shape, np.float32) < chances))
    )
    offsets = -np.log(np.minimum(chances[rows, columns], 1))
    return table(features, rows, columns), hidden[rows, columns], weights[columns], offsets
