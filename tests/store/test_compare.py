import random

import pyarrow as pa
import pytest

from metabolink.store.compare import among, differing

VALUES = {
    pa.string(): [None, "", "a", "b", "a b"],
    pa.float64(): [None, 0.5, 0.5000001, float("nan")],
    pa.list_(pa.string()): [None, ["a"], ["a", "b"], ["b", "a"], ["ab"]],
}


@pytest.mark.parametrize("seed", range(30))
def test_rows_compare_as_they_do_in_python(seed):
    draw = random.Random(seed)
    # Sixty columns have more combinations than 64 bits can number.
    types = draw.choices(list(VALUES), k=draw.choice([1, 2, 60]))
    schema = pa.schema({f"c{n}": kind for n, kind in enumerate(types)})
    pool = [{f.name: draw.choice(VALUES[f.type]) for f in schema} for _ in range(12)]
    pool += [row | {"c0": draw.choice(VALUES[types[0]])} for row in pool]
    versions = [
        draw.choices(pool, k=draw.choice([0, 9, 40, 40])) for _ in range(draw.randint(2, 3))
    ]
    tables = [
        pa.concat_tables(pa.Table.from_pylist(part, schema) for part in (rows[:5], rows[5:]))
        for rows in versions
    ]
    odd = [[row for row in rows if not all(row in v for v in versions)] for rows in versions]
    assert repr([rows.to_pylist() for rows in differing(tables)]) == repr(odd)
    assert among(*tables[:2]).to_pylist() == [row in versions[1] for row in versions[0]]
