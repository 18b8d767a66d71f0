"""The one name resolver: from what a person wrote to the entities of one kind.

It looks in tiers, and the first tier with a match decides.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, partial

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.errors import LOAD_FIRST, NameNotResolvedError
from metabolink.ingest import spelling
from metabolink.ingest.spelling import folded, words

SPELLING_GROUPS = 9  # the most that `compound_spellings` returns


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


@dataclass(frozen=True)
class Tier:
    name: str
    keys: Callable[[str], list[str]]  # what to look for, given the text
    find: Callable[[set[str]], dict[str, set[int]]]  # the rows that have each key


class Resolver:
    def __init__(self, kind: str, entities: pa.Table, tiers: list[Tier]) -> None:
        self.kind = kind
        self.entities = entities
        self._tiers = tiers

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
                    entities = sorted(map(self._entity, rows), key=lambda entity: entity.id)
                    matches[text] = Match(text, entities, tier.name)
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
        if match.entities:
            listed = "; ".join(map(str, match.entities[:8])) + "; ..." * (len(match.entities) > 8)
            return f"'{match.text}' matches several {self.kind}s: {listed}.\nGive one of those."
        if match.tier:
            return f"'{match.text}' is an NMR measure, and no single compound in the graph."
        if not len(self.entities):
            return f"No {self.kind} is loaded, so '{match.text}' is unknown.\n{LOAD_FIRST}"
        near = self.suggestions(match.text, also_near)
        hint = f"\nDid you mean: {'; '.join(near)}?" if near else ""
        return f"No {self.kind} matches '{match.text}'.{hint}"

    def suggestions(self, text: str, also_near: Iterable[str] = (), most: int = 4) -> list[str]:
        from rapidfuzz import fuzz, process

        names = [*self.entities["name"].to_pylist(), *also_near]
        near = [
            hit
            for form in (str.lower, spelling.bare)
            for hit in process.extract(text, names, scorer=fuzz.ratio, processor=form, limit=most)
        ]
        close = [name for name, score, _ in sorted(near, key=lambda hit: -hit[1]) if score >= 70]
        containing = sorted((name for name in names if folded(text) in name.lower()), key=len)
        return list({name.lower(): name for name in close + containing[:most]}.values())[:most]

    def _entity(self, row: int) -> Entity:
        return Entity(self.entities["id"][row].as_py(), self.entities["name"][row].as_py())


def metabolite_resolver(metabolites: pa.Table) -> Resolver:
    lookup = _Lookup(metabolites)
    databases = lookup.exact("secondary_ids", "inchikey", "kegg_id", "cas", "drugbank_id")

    def spelt(name: str, column: str) -> list[Tier]:
        find = lookup.exact(column)
        return [Tier(name, partial(_spelling_group, n), find) for n in range(SPELLING_GROUPS)]

    tiers = [
        Tier("id", spelling.other_ids, lookup.exact("id")),
        Tier("name", _as_written, lookup.exact("name")),
        Tier("other id", spelling.other_ids, databases),
        Tier("other id", partial(_number_after, "chebi"), lookup.exact("chebi_id")),
        Tier("other id", partial(_number_after, "pubchem|cid"), lookup.exact("pubchem_id")),
        Tier("other id", partial(_number_after, ""), lookup.exact("chebi_id", "pubchem_id")),
        # Ahead of HMDB's synonyms, which list Glc for galactose and Cit for citrulline.
        Tier("NMR label", _as_written, partial(_by_measure_label, lookup)),
        *spelt("spelling", "name"),
        *spelt("synonym", "synonyms"),
    ]
    return Resolver("metabolite", metabolites, tiers)


def disease_resolver(diseases: pa.Table) -> Resolver:
    lookup = _Lookup(diseases)
    tiers = [
        Tier("id", _as_written, lookup.exact("id")),
        Tier("name", _as_written, lookup.exact("name")),
        Tier("other id", partial(_number_after, "omim|mim|"), lookup.exact("omim_id")),
        Tier("spelling", _as_words, lookup.by_words("name")),
    ]
    return Resolver("disease", diseases, tiers)


def term_resolver(terms: pa.Table) -> Resolver:
    lookup = _Lookup(terms)
    tiers = [
        Tier("id", _as_term_id, lookup.exact("id")),
        Tier("name", _as_written, lookup.exact("name")),
        Tier("other id", _as_term_id, lookup.exact("alt_ids")),
        Tier("name", _as_words, lookup.by_words("name")),
        Tier("synonym", _as_written, lookup.exact("synonyms")),
        Tier("synonym", _as_words, lookup.by_words("synonyms")),
    ]
    return Resolver("disease term", terms, tiers)


def drug_resolver(drugs: pa.Table) -> Resolver:
    lookup = _Lookup(drugs)
    tiers = [
        Tier("id", _as_written, lookup.exact("id")),
        Tier("name", _as_written, lookup.exact("name")),
        Tier("spelling", _as_words, lookup.by_words("name")),
    ]
    return Resolver("drug", drugs, tiers)


def measure_resolver(measures: pa.Table) -> Resolver:
    lookup = _Lookup(measures)
    tiers = [
        Tier("id", _as_written, lookup.exact("id")),
        Tier("name", _as_written, lookup.exact("name")),
        Tier("other id", spelling.other_ids, lookup.exact("hmdb_id")),
        Tier("spelling", _as_dotted, lookup.exact("id")),
        *(Tier("spelling", partial(_spelling_group, n), lookup.exact("name")) for n in range(1, 3)),
        Tier("synonym", _as_written, lookup.exact("synonyms")),
    ]
    return Resolver("measure", measures, tiers)


class _Lookup:
    """Finds rows by a column of texts or of lists of texts, in any letter case."""

    def __init__(self, entities: pa.Table) -> None:
        self._entities = entities
        self._values = cache(self._flatten)

    def exact(self, *columns: str) -> Callable[[set[str]], dict[str, set[int]]]:
        return partial(self._exact, columns)

    def by_words(self, column: str) -> Callable[[set[str]], dict[str, set[int]]]:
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
        for values in map(self._values, columns):
            hits = values.filter(pc.is_in(values["value"], pa.array(wanted, pa.string())))
            for value, row in zip(*hits.to_pydict().values(), strict=True):
                found[value].add(row)
        return found

    def _by_words(self, column: str, wanted: set[str]) -> dict[str, set[int]]:
        values = self._values(column)
        # Only a text that has a key's longest word can have all of its words.
        telling = {max(key.split(), key=len) for key in wanted}
        pattern = "|".join(sorted(telling)) + r"|[^\x00-\x7f]"
        hits = values.filter(pc.match_substring_regex(values["value"], pattern))
        found = defaultdict(set)
        for value, row in zip(*hits.to_pydict().values(), strict=True):
            if (key := words(value)) in wanted:
                found[key].add(row)
        return found


def _by_measure_label(metabolites: _Lookup, wanted: set[str]) -> dict[str, set[int]]:
    """A label of a class total, such as PC, is found too, and leads to no metabolite."""
    from metabolink.ingest.readers.measures import known_measures

    measures = known_measures()
    labels = _Lookup(measures).exact("id", "synonyms")(wanted)
    accessions = [folded(accession or "") for accession in measures["hmdb_id"].to_pylist()]
    rows = metabolites.exact("secondary_ids")(set(accessions)) if labels else {}
    rows |= metabolites.exact("id")(set(accessions)) if labels else {}
    return {
        label: {row for measure in found for row in rows.get(accessions[measure], ())}
        for label, found in labels.items()
    }


def _as_written(text: str) -> list[str]:
    return [folded(text)]


def _as_words(text: str) -> list[str]:
    return [words(text)]


def _as_dotted(text: str) -> list[str]:
    return [re.sub(r"[-_ ]", ".", folded(text))]


def _as_term_id(text: str) -> list[str]:
    text = folded(text).replace(": ", ":")
    return [text, f"mesh:{text}", f"omim:{text}", f"do:{text}"]


def _number_after(prefixes: str, text: str) -> list[str]:
    number = re.fullmatch(rf"(?:{prefixes})[:_ ]*(\d+)", folded(text))
    return [number[1]] if number else []


def _spelling_group(position: int, text: str) -> list[str]:
    groups = spelling.compound_spellings(text)
    return groups[position] if position < len(groups) else []
