"""Tables for machine learning list non-links too. A column of labels tells them apart."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import lru_cache

from metabolink.errors import InputError
from metabolink.formats.numbers import MINUS_SIGNS
from metabolink.formats.sheet import Row, Sheet, as_written
from metabolink.ingest.readers.headings import LABELS, POSSIBLE_LABELS, RELATIONS
from metabolink.wording import option

_YES = ("1", "true", "t", "yes", "y", "x", "✓", "✔", "link", "linked", "associated", "known")
_NO = ("0", "false", "f", "no", "n", "none", "no link", "non-link", "unlinked", "ns")
_ANSWERS = dict.fromkeys(_YES, True) | dict.fromkeys(
    (*_NO, "not associated", "no association", "not linked", "unrelated"), False
)
_SIGNS = dict.fromkeys(("+", "+1", "positive", "pos"), True) | dict.fromkeys(
    ("-", "-1", "negative", "neg"), False
)
_PLAINLY_BINARY = ({"0", "1"}, {"true", "false"}, {"yes", "no"}, {"y", "n"})


class Labels:
    def __init__(self, sheet: Sheet, used: Collection[int], filtered: Collection[int]) -> None:
        """In the `filtered` columns the user has chosen the rows, so no value is in doubt."""
        self._sheet, self._filtered = sheet, filtered
        self.columns: dict[int, dict[str, bool]] = {}  # with what each value means there
        others = sheet.unused(used)
        for column in (n for n in range(len(sheet.header)) if n not in used):
            filled = {_word(cell) for cell in set(sheet.cells(column)) if cell}
            if sheet.is_under(column, LABELS):
                self.columns[column] = _ANSWERS | _SIGNS
            elif sheet.is_under(column, RELATIONS):
                if filled & (_ANSWERS | _SIGNS).keys() and column not in filtered:
                    self.columns[column] = _ANSWERS
            elif column in filtered or column not in others:
                continue
            elif sheet.is_under(column, POSSIBLE_LABELS) and filled <= _ANSWERS.keys():
                self.columns[column] = _ANSWERS
            elif len(others) == 1 and filled in _PLAINLY_BINARY:
                raise InputError(
                    f"{sheet.name}: the column {sheet.header[column] or column + 1!r} holds only "
                    f"{' and '.join(sorted(filled))}, so it may say which rows are links. If so, "
                    f"head it 'label'. If not, choose the rows by it with {option('where')}."
                )

    def why_no_link(self, row: Row) -> str | None:
        for column, meanings in self.columns.items():
            cell, heading = row.cells[column], self._sheet.header[column]
            word = _word(as_written(cell))
            if meanings.get(word) is False:
                return f"marked as no link under {heading!r}"
            if word in meanings or column in self._filtered:
                continue
            if not cell and word not in _SIGNS:
                return f"no value under {heading!r}"
            raise InputError(
                f"{self._sheet.name}, line {row.line}: {as_written(cell)[:60]!r} under {heading!r} "
                "does not say whether the row is a link. Write 1 or 0, rename the column if it "
                f"means something else, or choose the rows by it with {option('where')}."
            )
        return None


@lru_cache(maxsize=1000)
def _word(cell: str) -> str:
    """1.00 is 1, and a typeset minus is a minus."""
    return re.sub(r"(?<=\d)[.,]0+$", "", cell.translate(MINUS_SIGNS).casefold())
