"""The one name resolver: from what a person wrote to the entities of one kind.

It looks in tiers, and the first tier with a match decides.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.errors import LOAD_FIRST, NameNotResolvedError
from metabolink.names.spelling import words
from metabolink.names.suggestions import Suggestions

MOST_LISTED = 8  # entities that match

Find = Callable[[set[str]], dict[str, set[int]]]  # the rows that have each key


@dataclass(frozen=True)
class Entity:
    id: str
    name: str

    def __str__(self) -> str:
        return self.name if self.id == self.name.casefold() else f"{self.name} ({self.id})"


@dataclass(frozen=True)
class Match:
    text: str
    entities: list[Entity] = field(default_factory=list)  # none, one, or several to choose from
    tier: str | None = None
    refusal: str | None = None  # why it is no match, though it was understood; follows "is"
    members: list[Entity] = field(default_factory=list)  # where one entry stands for all of these

    @property
    def stands_for(self) -> list[Entity]:
        """Every entity that the text means at once. Empty where it is unknown or ambiguous."""
        return self.members or (self.entities if len(self.entities) == 1 else [])


@dataclass(frozen=True)
class Tier:
    name: str
    keys: Callable[[str], list[str]]  # what to look for, given the text
    find: Find
    doubt: Callable[[str, int], str | None] | None = None  # why a row is not what the text means
    if_no_row: str | None = None  # the refusal for a key that is found and leads to no row


class Resolver:
    def __init__(
        self, kind: str, entities: pa.Table, tiers: list[Tier], other_names: Sequence[str] = ()
    ) -> None:
        """`other_names` resolve too, and so may be suggested."""
        self._other_names = other_names
        self.kind = kind
        self.entities = entities
        self._tiers = tiers
        self._suggestions = cache(self._index_suggestions)

    def match_all(self, texts: Iterable[str]) -> dict[str, Match]:
        matches = {text: Match(text) for text in texts}
        open_texts = list(matches)
        for tier in self._tiers:
            keys = {text: tier.keys(text) for text in open_texts}
            wanted = {key for group in keys.values() for key in group if key}
            if not wanted:
                continue
            found = tier.find(wanted)
            for text, group in keys.items():
                if any(key in found for key in group):
                    rows = {row for key in group for row in found.get(key, ())}
                    matches[text] = self._trusted(text, tier, rows)
            open_texts = [text for text in open_texts if matches[text].tier is None]
        return matches

    def match(self, text: str) -> Match:
        return self.match_all([text])[text]

    def one(self, text: str) -> Entity:
        match = self.match(text)
        if len(match.entities) != 1:
            raise NameNotResolvedError(self.problem(match))
        return match.entities[0]

    def problem(self, match: Match, also_near: Iterable[str] = ()) -> str:
        """Why a match is not exactly one entity, and what to write instead."""
        if not len(self.entities):
            return f"No {self.kind} is loaded, so '{match.text}' is unknown.\n{LOAD_FIRST}"
        if match.refusal:
            return f"'{match.text}' is {match.refusal}."
        if match.entities:
            choices = listed(match.entities)
            return f"'{match.text}' matches several {self.kind}s: {choices}.\nGive one of those."
        near = self.suggestions(match.text, also_near)
        hint = f"\nDid you mean: {'; '.join(near)}?" if near else ""
        return f"No {self.kind} matches '{match.text}'.{hint}"

    def suggestions(self, text: str, also_near: Iterable[str] = (), most: int = 4) -> list[str]:
        return self._suggestions(tuple(also_near)).of(text, most)

    def values_of(self, entity: Entity, column: str) -> list[str]:
        """From a column of lists."""
        return self.entities[column][self._row_of[entity.id]].as_py() or []

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return {one: row for row, one in enumerate(self._ids_and_names[0])}

    def entities_at(self, rows: Iterable[int]) -> list[Entity]:
        ids, names = self._ids_and_names
        return [Entity(ids[row], names[row]) for row in sorted(set(rows), key=ids.__getitem__)]

    @cached_property
    def _ids_and_names(self) -> tuple[list[str], list[str]]:
        return self.entities["id"].to_pylist(), self.entities["name"].to_pylist()

    def _index_suggestions(self, also_near: tuple[str, ...]) -> Suggestions:
        """Names with chains in digits are left out: a lipid with other digits is another lipid."""
        names = self.entities["name"]
        has_chains = pc.match_substring_regex(names, r"\d:\d")
        own = names.filter(pc.invert(has_chains)).to_pylist()
        return Suggestions([*own, *self._other_names, *also_near])

    def _trusted(self, text: str, tier: Tier, rows: set[int]) -> Match:
        if not rows:
            return Match(text, [], tier.name, tier.if_no_row)
        doubts = {row: tier.doubt(text, row) if tier.doubt else None for row in sorted(rows)}
        if trusted := [row for row, doubt in doubts.items() if not doubt]:
            return Match(text, self.entities_at(trusted), tier.name)
        return Match(text, refusal=doubts[min(rows)])


def listed(entities: Sequence[Entity]) -> str:
    return "; ".join(map(str, entities[:MOST_LISTED])) + "; ..." * (len(entities) > MOST_LISTED)


def entity_at(entities: pa.Table, row: int) -> Entity:
    return Entity(entities["id"][row].as_py(), entities["name"][row].as_py())


class Lookup:
    """Finds rows by a column of texts or of lists of texts, in any letter case."""

    def __init__(self, entities: pa.Table) -> None:
        self._entities = entities
        self.values = cache(self._flatten)

    def exact(self, *columns: str) -> Find:
        return partial(self._exact, columns)

    def by_words(self, column: str) -> Find:
        return partial(self._by_words, column)

    def _flatten(self, column: str) -> pa.Table:
        values = self._entities[column].combine_chunks()
        if pa.types.is_list(values.type):
            rows, values = pc.list_parent_indices(values), pc.list_flatten(values)
        else:
            rows = pc.indices_nonzero(values.is_valid())
            values = values.drop_null()
        return pa.table({"value": pc.utf8_lower(values), "row": rows})

    def _exact(self, columns: tuple[str, ...], wanted: set[str]) -> dict[str, set[int]]:
        found = defaultdict(set)
        for values in map(self.values, columns):
            hits = values.filter(pc.is_in(values["value"], pa.array(wanted, pa.string())))
            for value, row in zip(*hits.to_pydict().values(), strict=True):
                found[value].add(row)
        return found

    def _by_words(self, column: str, wanted: set[str]) -> dict[str, set[int]]:
        values = self.values(column)
        # Only a text that has a key's longest word can have all of its words.
        longest = {max(key.split(), key=len) for key in wanted}
        pattern = "|".join(sorted(longest)) + r"|[^\x00-\x7f]"
        hits = values.filter(pc.match_substring_regex(values["value"], pattern))
        found = defaultdict(set)
        for value, row in zip(*hits.to_pydict().values(), strict=True):
            if (key := words(value)) in wanted:
                found[key].add(row)
        return found
