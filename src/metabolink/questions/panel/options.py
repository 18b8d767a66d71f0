"""What a caller of `panel` may say about the table, and which of it goes together."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from metabolink.errors import ChoiceError, InputError
from metabolink.formats.grid import TableSource
from metabolink.wording import option

VALUE_KINDS = ("z", "log", "raw")
AS_LIST = "list"  # in place of a kind of values: only the names are read
ALL_SAMPLES = "all"

Source = TableSource | list[Any]

_FOR_RESULTS = ("where", "effect", "background")
_FOR_SAMPLES = ("sample", "groups", "case", "control", "diagnoses")


@dataclass(frozen=True)
class Reading:
    sheet: str | None = None
    column: str | None = None
    values: str | None = None
    # For a list, or a table of results with a row for each metabolite:
    where: str | None = None
    effect: str | None = None
    background: Source | None = None
    background_sheet: str | None = None
    # For a table of samples:
    sample: list[str] | None = None
    groups: str | TableSource | None = None
    case: str | None = None
    control: str | None = None
    diagnoses: TableSource | None = None

    def __post_init__(self) -> None:
        if self.values not in (None, *VALUE_KINDS, AS_LIST):
            raise ChoiceError(
                f"{option('values')} is z, log, raw or list, not {self.values!r}.",
                "values",
                (*VALUE_KINDS, AS_LIST),
            )
        if self.values == AS_LIST and (others := self.given(("effect", *_FOR_SAMPLES))):
            raise InputError(
                f"{option(others[0])} needs the table's values, and {option('values', AS_LIST)} "
                "leaves them out. Give one of them."
            )
        results, samples = self.given(_FOR_RESULTS), self.given(_FOR_SAMPLES)
        if results and samples:
            raise InputError(
                f"{option(results[0])} is for a table of results, and {option(samples[0])} for a "
                "table of samples. Give one of them."
            )
        if self.groups is None and (labels := self.given(("case", "control"))):
            raise InputError(
                f"{option(labels[0])} needs {option('groups')}: the column, or the file, that "
                "holds each sample's group."
            )

    @property
    def is_of_results(self) -> bool:
        return bool(self.given(_FOR_RESULTS))

    @property
    def is_of_samples(self) -> bool:
        return self.names_samples or (self.values in VALUE_KINDS and not self.is_of_results)

    @property
    def names_samples(self) -> bool:
        return bool(self.given(_FOR_SAMPLES))

    def given(self, names: tuple[str, ...]) -> list[str]:
        return [name for name in names if getattr(self, name) is not None]
