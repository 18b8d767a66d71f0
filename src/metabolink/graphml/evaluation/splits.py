"""Ways to hide links from a model."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from metabolink.errors import InputError
from metabolink.graphml.data import Array, Dataset, LinkRecords
from metabolink.graphml.signs import link_signs
from metabolink.graphml.tasks import TASKS
from metabolink.graphml.twins import column_groups, column_twins, link_groups, under_any_name
from metabolink.wording import option

TEST_LINKS = "test-links"


@dataclass(eq=False)
class Fold:
    """The hidden links are tested against the unknown pairs that lie where `tested` is true."""

    split: str
    repeat: int  # counted from 1, like the next
    number: int
    train: csr_array
    hidden: csr_array
    tested: Array  # booleans that broadcast to the shape of the links
    twins: Array | None = None  # a number for each column, shared by names of one disease
    records: LinkRecords | None = None  # of the training links
    hidden_signs: csr_array | None = None  # 1 or -1, where the sources agree on a direction

    def unknown(self) -> Array:
        """True for every pair that is no link under any name, hidden or not."""
        twins = np.arange(self.train.shape[1]) if self.twins is None else self.twins
        return ~under_any_name(self.train + self.hidden, twins)


def make_folds(
    data: Dataset, split: str = "pairs", folds: int = 5, repeats: int = 1, seed: int = 0
) -> list[Fold]:
    """Each repeat hides every link once. A fold that would hide all links or none is left out."""
    task = TASKS[data.task]
    if split not in task.splits:
        raise InputError(
            f"The {data.task} task has no split {split!r}. Choose from: {', '.join(task.splits)}."
        )
    if folds < 2 or repeats < 1 or seed < 0:
        raise InputError("Use at least 2 folds, at least 1 repeat, and a seed of 0 or more.")
    rows, columns = data.links.sorted_indices().nonzero()
    twins, signs, result = column_twins(data), link_signs(data), []
    for repeat in range(1, repeats + 1):
        random = np.random.default_rng([seed, repeat])
        if split == "pairs" and not task.screened:
            cells = None
            link_folds = _deal(link_groups(data, rows, columns), folds, random, "links")
        else:
            cells = _deal(_units(data, split), folds, random, split)
            link_folds = np.broadcast_to(cells, data.links.shape)[rows, columns]
        for number in range(folds):
            hide = link_folds == number
            if hide.any() and not hide.all():
                train = _links(rows[~hide], columns[~hide], data)
                hidden = _links(rows[hide], columns[hide], data)
                tested = np.ones((1, 1), bool) if cells is None else cells == number
                records = data.with_links(train).records
                result.append(
                    Fold(
                        split,
                        repeat,
                        number + 1,
                        train,
                        hidden,
                        tested,
                        twins,
                        records,
                        signs * hidden,
                    )
                )
    if not result:
        raise InputError(f"There are too few links to split by {split}. Ingest more links.")
    return result


def folds_of_test_links(
    data: Dataset, test_links: csr_array, repeats: int = 1, signs: csr_array | None = None
) -> list[Fold]:
    """Train on all the data's links, and test on the `test_links` that no name has yet."""
    rows, columns = test_links.nonzero()
    new = ~under_any_name(data.links, column_groups(data))[rows, columns]
    hidden = _links(rows[new], columns[new], data)
    if not hidden.nnz:
        raise InputError(
            "Every test link is also a training link, under this or another name of its disease, "
            "so there is nothing to test. "
            f"Name the older with {option('links')} and the newer with {option('test_links')}."
        )
    signs = None if signs is None else signs * hidden
    everywhere, twins = np.ones((1, 1), bool), column_twins(data)
    return [
        Fold(TEST_LINKS, n + 1, 1, data.links, hidden, everywhere, twins, data.records, signs)
        for n in range(repeats)
    ]


def _units(data: Dataset, split: str) -> Array:
    """Cells with the same number are hidden together."""
    height, width = data.links.shape
    if split == "pairs":
        return np.arange(height * width).reshape(height, width)
    if split == "metabolites":
        return np.arange(height)[:, None]
    return column_groups(data)[None, :]


def _deal(units: Array, folds: int, random: np.random.Generator, what: str) -> Array:
    distinct, positions = np.unique(units, return_inverse=True)
    if len(distinct) < folds:
        raise InputError(
            f"{len(distinct)} {what} cannot fill {folds} folds. Use fewer {option('folds')}."
        )
    dealt: Array = (random.permutation(len(distinct)) % folds)[positions].reshape(units.shape)
    return dealt


def _links(rows: Array, columns: Array, data: Dataset) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=data.links.shape)
