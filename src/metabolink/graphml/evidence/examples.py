"""Training examples: hide some of the training links, and see what evidence is left for them."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from metabolink.graphml.data import Array, Dataset
from metabolink.graphml.evidence.clues import Clues
from metabolink.graphml.evidence.direct import Features
from metabolink.graphml.evidence.features import Case, table
from metabolink.graphml.evidence.links import Links
from metabolink.graphml.evidence.network import Examples
from metabolink.graphml.evidence.vectors import ones
from metabolink.graphml.ranking import known_pairs
from metabolink.graphml.twins import column_groups, link_groups

MISSING = 0.2  # a score assumes that this share of all links is not among the known ones
FOLDS = 6
_UNKNOWN_FOR_EACH_LINK = 30
_EVENNESS = {"warm": 0.25, "new row": 0.0, "new column": 0.5}

Describe = Callable[[Clues, Links, Case], Features]


def gather(
    data: Dataset, rounds: list[Clues], describe: Describe, case: Case, random: np.random.Generator
) -> tuple[list[str], Examples]:
    """The features' names, and examples. Each round hides every link once."""
    one_pair = rounds[0].take(np.arange(1), np.arange(1))
    names = list(describe(one_pair, Links(data.links), case))
    found = [(np.zeros((0, len(names))), *np.zeros((3, 0)))]
    known, cells = known_pairs(data), [np.zeros((2, 0), np.int64)]
    for clues in rounds:
        for links, rows, columns in _folds(data, case, random):
            # Without weights, the few targets with long lists would decide everything.
            lengths = np.maximum(
                data.degrees("columns") if case != "warm" else links.column_degrees, 1
            )
            weights = lengths ** -(_EVENNESS[case] if data.task == "disease" else 0.0)
            for _, part in clues.take(rows, columns).parts():
                listed = data.links[part.rows][:, part.columns].toarray() > 0
                hidden = listed > links.matrix[part.rows][:, part.columns].toarray()
                if hidden.any():
                    features = describe(part, links, case)
                    chances = _chances(features, (weights * lengths)[part.columns], hidden)
                    drawn = random.random(hidden.shape, np.float32) < chances
                    at = np.nonzero(hidden | (drawn & ~known[np.ix_(part.rows, part.columns)]))
                    cells.append(np.array([part.rows[at[0]], part.columns[at[1]]]))
                    weighed = weights[part.columns[at[1]]], -np.log(chances[at])
                    found.append((table(features, *at), hidden[at], *weighed))
    values, labels, importance, offsets = (
        np.concatenate(parts, dtype=np.float32) for parts in zip(*found, strict=True)
    )
    # Both are counted for each link that is left to see.
    missing = (1 / (FOLDS - 1)) / (MISSING / (1 - MISSING)) if case == "warm" else None
    rows, columns = np.hstack(cells)
    tested = np.zeros(len(rows), bool) if data.tested is None else data.tested[rows, columns]
    pairs = link_groups(data, rows, columns)
    return names, Examples(values, labels, importance, offsets, missing, pairs, tested)


def _folds(
    data: Dataset, case: Case, random: np.random.Generator
) -> Iterator[tuple[Links, Array, Array]]:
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
                Links(ones(rows[~hide], columns[~hide], (height, width))),
                linked_rows,
                linked_columns,
            )


def _chances(features: Features, importance: Array, hidden: Array) -> Array:
    """Of each unknown pair to be drawn: mostly those with evidence, which teach more."""
    evidence = np.zeros(hidden.shape, np.float32)
    for name, values in features.items():
        if values.shape == hidden.shape and not name.startswith("background"):
            evidence += np.maximum(values, 0)
    evidence /= max(evidence.mean(), 1e-6)
    chances = (evidence**2.5 + 0.3) * np.sqrt(importance, dtype=np.float32)
    chances *= _UNKNOWN_FOR_EACH_LINK * hidden.sum() / chances.sum()
    result: Array = np.minimum(chances, 1)
    return result
