import pyarrow as pa
import pytest

from metabolink.names.completion import Completions

NAMES = ["Sjögren's syndrome", "L-Lactic acid", "beta-Alanine", "Galactitol", "Lactic acidosis"]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("lactic acid", [(1, 0), (4, 1)]),
        ("ACID lac", [(1, 2), (4, 2)]),
        ("sjogrens", [(0, 1)]),
        ("β-ala", [(2, 1)]),
        ("actitol", []),
        ("(\n", []),
    ],
)
def test_each_word_begins_a_word_of_the_name(typed, found):
    assert list(Completions(pa.array(NAMES)).of(typed)) == found
