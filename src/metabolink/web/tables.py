"""A result as a table that the address filters, sorts and pages, and as CSV."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from metabolink.formats.spreadsheet_text import as_text

Row = dict[str, Any]

PAGE_ROWS = 25


def records(frame: pd.DataFrame) -> list[Row]:
    """With None for whatever is missing."""
    rows, columns = frame.to_numpy(object, na_value=None).tolist(), list(frame)
    return [dict(zip(columns, row, strict=True)) for row in rows]


class Table:
    """Its part of the address is NAME_find, NAME_sort, NAME_page and NAME_FILTER."""

    def __init__(
        self,
        name: str,
        frame: pd.DataFrame,
        query: Mapping[str, str],
        filters: Mapping[str, Sequence[str]] | None = None,
        page_rows: int = PAGE_ROWS,
    ) -> None:
        """Each filter has the columns that it looks in. A cell may list values, joined by `;`."""
        self.name, self.total, self._page_rows = name, len(frame), page_rows
        self.find = query.get(f"{name}_find", "").strip()
        self.sort = query.get(f"{name}_sort", "")
        self.choices: dict[str, list[str]] = {}
        frame = pd.DataFrame(frame).reset_index(drop=True)  # without attrs, which pandas copies
        kept = pd.Series(True, frame.index)
        for label, columns in (filters or {}).items():
            cells = {str(cell) for column in columns for cell in frame[column].dropna().unique()}
            self.choices[label] = sorted({value for cell in cells for value in cell.split(";")})
            if wanted := query.get(f"{name}_{label}"):
                having = [cell for cell in cells if wanted in cell.split(";")]
                kept &= frame[list(columns)].isin(having).any(axis=1)
        if self.find:
            texts = frame.select_dtypes(["object", "string"]).astype("string")
            holding = {c: texts[c].str.contains(self.find, case=False, regex=False) for c in texts}
            kept &= pd.DataFrame(holding, frame.index).any(axis=1)
        self.frame = frame[kept]
        if (column := self.sort.removeprefix("-")) in frame:
            self.frame = self.frame.sort_values(
                column, ascending=column == self.sort, kind="stable", key=_without_case
            )
        self.pages = max(1, math.ceil(len(self.frame) / page_rows))
        asked = query.get(f"{name}_page", "")
        self.page = min(max(int(asked[:9]), 1), self.pages) if asked.isdecimal() else 1

    @property
    def rows(self) -> list[Row]:
        end = self.page * self._page_rows
        return records(self.frame.iloc[end - self._page_rows : end])

    def has(self, column: str) -> bool:
        """Whether any row that passes the filters has a value there."""
        return bool(self.frame[column].notna().any())

    def as_csv(self) -> str:
        """All pages."""
        text = io.StringIO()
        rows = [list(self.frame), *(row.values() for row in records(self.frame))]
        csv.writer(text, lineterminator="\r\n").writerows(
            [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )
        return text.getvalue()


def _without_case(column: pd.Series) -> pd.Series:
    return column if pd.api.types.is_numeric_dtype(column) else column.astype("string").str.lower()
