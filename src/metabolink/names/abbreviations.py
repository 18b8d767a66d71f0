"""Short abbreviations, which count only from the model-written tables beside this module."""

from __future__ import annotations

import csv
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files

from metabolink.names.resolver import Entity
from metabolink.names.spelling import plain

NMR = "NMR"  # the family of Nightingale's measures
AMINO_ACIDS = "amino acids"
_FEWEST_LETTERS = 6  # of a synonym that is trusted
_FEWEST_VOTES = 2  # entries of a meaning's family that a list needs to decide for it
_LEAD = 3  # and how many times those of any other meaning


@dataclass(frozen=True)
class Meaning:
    id: str  # empty where only the name is known
    name: str
    families: frozenset[str]
    is_usual: bool = field(default=False, compare=False)  # for the abbreviation that led here


class Abbreviations:
    def __init__(self, rows: Iterable[tuple[Meaning, list[str]]]) -> None:
        self.all: list[Meaning] = []
        self._as_written: dict[str, list[Meaning]] = defaultdict(list)
        self._in_any_case: dict[str, list[Meaning]] = defaultdict(list)
        for meaning, written in rows:
            self.all.append(meaning)
            for one in written:
                marked = replace(meaning, is_usual=one.endswith("*"))
                self._as_written[one.rstrip("*")].append(marked)
                self._in_any_case[plain(one)].append(marked)

    def meanings(self, text: str) -> list[Meaning]:
        """The table's own letter case comes first: Ca is calcium, and CA may be cholic acid."""
        found = self._as_written.get(text.strip()) or self._in_any_case.get(plain(text), [])
        return list(dict.fromkeys(found))


@cache
def of_compounds() -> Abbreviations:
    return Abbreviations(
        (
            Meaning(row["accession"], row["name"], frozenset(_listed(row["families"]))),
            _listed(row["abbreviations"]),
        )
        for row in read_table("compound_abbreviations.tsv")
    )


@cache
def common_names() -> list[tuple[str, Meaning]]:
    """Names in wide use that HMDB's synonyms lack in some release, or give to another record."""
    return _named_records("common_names.tsv")


@cache
def sums() -> list[tuple[str, Meaning]]:
    """Names of tests that add several compounds up, each with one of its compounds."""
    return _named_records("compound_sums.tsv")


def _named_records(table: str) -> list[tuple[str, Meaning]]:
    return [
        (name, Meaning(row["accession"], row["name"], frozenset()))
        for row in read_table(table)
        for name in _listed(row["also called"])
    ]


def is_short(text: str) -> bool:
    return sum(map(str.isalpha, text)) < _FEWEST_LETTERS


def choose(meanings: list[Meaning], others: Sequence[frozenset[str]]) -> list[Meaning]:
    """The one meaning that a list points to, given its other entries' families; else all.

    The usual meaning holds as long as the list does not point to a rival.
    """
    votes = dict.fromkeys(meanings, 0)
    for families in filter(None, others):
        if len(akin := [meaning for meaning in meanings if meaning.families & families]) == 1:
            votes[akin[0]] += 1
    first, second, *_ = sorted(meanings, key=lambda meaning: -votes[meaning])
    if votes[first] >= max(_FEWEST_VOTES, _LEAD * votes[second]):
        return [first]
    for meaning in meanings:
        if meaning.is_usual and (votes[first] < _FEWEST_VOTES or meaning == first):
            return [meaning]
    return meanings


def question(meanings: list[Meaning]) -> str:
    return f"short for {' or '.join(meaning.name for meaning in meanings)}. Write the one you mean"


def unlisted(entity: Entity) -> str:
    return f"too short to trust. If you mean {entity}, write its name or id"


def read_table(name: str) -> list[dict[str, str]]:
    lines = files(__package__).joinpath(name).read_text(encoding="utf-8").splitlines()
    rows = (line for line in lines if not line.startswith("#"))
    return list(csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))


def _listed(cell: str) -> list[str]:
    return cell.split("|") if cell else []
