"""Which rows of a table another one has too."""

from functools import reduce

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

Codes = npt.NDArray[np.int64]


def among(rows: pa.Table, others: pa.Table) -> pa.BooleanArray:
    """For each row, whether `others` has one with the same values in its columns."""
    return pc.is_in(*map(pa.array, _row_codes([rows.select(others.column_names), others])))


def differing(versions: list[pa.Table]) -> list[pa.Table]:
    """Of each version, the rows that some other version lacks."""
    if not all(map(len, versions)):
        return versions
    codes = _row_codes(versions)
    distinct = [_distinct(own) for own in codes]
    unshared = reduce(
        np.union1d, (np.setxor1d(distinct[0], d, assume_unique=True) for d in distinct[1:])
    )
    wanted = (pc.is_in(own, pa.array(unshared)) for own in codes)
    return list(map(pa.Table.filter, versions, wanted))


def _distinct(codes: Codes) -> Codes:
    ordered = np.sort(codes)
    return np.compress(np.diff(ordered, prepend=-1) != 0, ordered)


def _row_codes(tables: list[pa.Table]) -> list[Codes]:
    """A number for each row, the same for equal rows. Numbers compare far faster than text."""
    rows = pa.concat_tables(tables)
    codes, count = np.zeros(len(rows), np.int64), 1
    for column in rows.columns:
        own, values = _value_codes(column)
        if count * values >= 2**63:
            codes, count = _value_codes(pa.chunked_array([codes]))
        codes, count = codes * values + own, count * values
    return np.split(codes, np.cumsum([len(table) for table in tables[:-1]]))


def _value_codes(column: pa.ChunkedArray) -> tuple[Codes, int]:
    if pa.types.is_list(column.type):  # Arrow compares no lists
        column = pc.binary_join(column, "\x1e")
    encoded = column.dictionary_encode(null_encoding="encode")
    indices = pa.chunked_array([chunk.indices for chunk in encoded.chunks], pa.int32())
    codes = indices.to_numpy().astype(np.int64)
    return codes, int(codes.max(initial=0)) + 1
