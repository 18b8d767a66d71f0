import numpy as np
import pytest

from metabolink.graphml.ranking import best_of_both


@pytest.mark.parametrize("height", [1, 4, 30, 700])
@pytest.mark.parametrize("levels", [2, 10_000])
def test_the_best_of_rows_and_columns_are_those_of_a_full_sort(height, levels):
    random = np.random.default_rng(height)
    scores = random.integers(levels, size=(height, 40)).astype(np.float32)
    known = random.random(scores.shape) < np.linspace(0, 1, 40)
    left = np.where(known, np.inf, -scores)
    down, across = (left.argsort(axis, stable=True).argsort(axis) + 1 for axis in (0, 1))
    expected = np.nonzero(((down <= 5) | (across <= 2)) & ~known)
    np.testing.assert_array_equal(best_of_both(scores, known, 5, 2), (*expected, down[expected]))
