"""From a compound's name, abbreviation, shorthand or id to HMDB's records."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import pyarrow as pa

from metabolink.names import (
    abbreviations,
    compound_classes,
    qualifiers,
    shorthand,
    spelling,
    synonyms,
)
from metabolink.names.abbreviations import Meaning
from metabolink.names.compound_keys import Keys, rows_by_text
from metabolink.names.measures import known_measures
from metabolink.names.records import Records
from metabolink.names.resolver import Entity, Find, Lookup, Match, Resolver, Tier
from metabolink.names.shorthand import Reading
from metabolink.names.spelling import as_plain, as_written, folded, number_after

Families = list[frozenset[str]]  # of each entry of a list

_FEWEST_LETTERS_FOR_KEY = 4
_SUM = "sum"
_NOT_LOADED = "not in the loaded HMDB"
_NO_COMPOUND = "an NMR measure, and no single compound in the graph"
_UNIT = re.compile(r" [(\[][^C].*")  # as in "C8 (uM)", and not in "C3-DC (C4-OH)"
_JOINED = re.compile(r" ?/ ?| \+ |(?<=[a-z])\+(?=\w)")  # between isomers that come out as one peak


@dataclass(frozen=True)
class ShorthandMatch(Match):
    reading: Reading | None = None


class CompoundResolver(Resolver):
    """`entities` of a match are single records to choose from; `members` are meant all at once."""

    def __init__(self, metabolites: pa.Table) -> None:
        self.records = records = Records(metabolites)
        lookup = Lookup(metabolites)
        databases = lookup.exact("secondary_ids", "inchikey", "kegg_id", "cas", "drugbank_id")
        exact = [
            Tier("id", spelling.other_ids, lookup.exact("id")),
            Tier("name", as_written, lookup.exact("name")),
            Tier("other id", spelling.other_ids, databases),
            Tier("other id", partial(number_after, "chebi"), lookup.exact("chebi_id")),
            Tier("other id", partial(number_after, "pubchem|cid"), lookup.exact("pubchem_id")),
            Tier("other id", partial(number_after, ""), lookup.exact("chebi_id", "pubchem_id")),
        ]
        doubt = partial(synonyms.doubt, metabolites)
        forms = (as_plain, *spelling.OTHER_FORMS)
        loose = [
            Tier("NMR label", as_written, partial(_by_measure_label, lookup), None, _NO_COMPOUND),
            *(Tier("spelling", keys, lookup.exact("name")) for keys in forms),
            Tier("common name", _as_long_name, self._among(abbreviations.common_names())),
            Tier(_SUM, as_plain, self._among(abbreviations.sums())),
            Tier("spelling", _as_long_name, records.by_name),
            Tier("spelling", _as_long_name, records.by_name_of_either_hand),
            *(Tier("synonym", keys, lookup.exact("synonyms"), doubt) for keys in forms),
            Tier("spelling", _as_long_name, records.by_name_of_any_stereo_form),
            Tier("synonym", _as_long_name, records.by_synonym, doubt),
        ]
        super().__init__("metabolite", metabolites, exact, [name for name, _ in _listed_names()])
        self._loose = Resolver("metabolite", metabolites, loose)

    def match_all(self, texts: Iterable[str]) -> dict[str, Match]:
        """The texts are one list: its other entries settle an abbreviation with two meanings."""
        matches = self._match(list(texts), None)
        undecided = [text for text, match in matches.items() if self._depends_on_list(match)]
        if undecided:
            families = list(filter(None, map(self._families, matches.values())))
            matches |= self._match(undecided, families)
        return matches

    def _depends_on_list(self, match: Match) -> bool:
        if match.tier == "abbreviation":
            return bool(match.refusal)
        return match.tier in ("acylcarnitine", "fatty acid")

    def _match(self, texts: list[str], families: Families | None) -> dict[str, Match]:
        match_whole = partial(self._match_whole, families=families)
        matches = match_whole(texts)
        unmatched = _unmatched(matches)
        matches |= qualifiers.match_qualified(unmatched, match_whole, self._synonyms)
        joined = {text: _JOINED.split(text) for text in unmatched if not matches[text].tier}
        joined = {text: parts for text, parts in joined.items() if len(parts) > 1}
        found = match_whole([part for parts in joined.values() for part in parts])
        for text, parts in joined.items():
            matches[text] = self._isomers(text, [found[part] for part in parts]) or matches[text]
        return matches

    def _match_whole(self, texts: list[str], families: Families | None) -> dict[str, Match]:
        matches = super().match_all(texts)
        shown = frozenset[str]().union(*families or ())
        without_record: dict[str, Match] = {}
        for text in _unmatched(matches):
            if meanings := abbreviations.of_compounds().meanings(text):
                if len(meanings) > 1 and families is not None:
                    meanings = abbreviations.choose(meanings, families)
                matches[text] = self._abbreviation(text, meanings)
            elif readings := shorthand.read(text, self.records, shown):
                is_settled = readings[0].rows or len(readings) > 1
                (matches if is_settled else without_record)[text] = self._shorthand(text, readings)
        unmatched = _unmatched(matches)
        for text, match in self._loose.match_all(unmatched).items():
            if match.tier == _SUM:
                match = _as_sum(match)
            elif not match.tier and (reading := shorthand.read_carnitine(text, self.records)):
                match = self._shorthand(text, [reading])
            matches[text] = match if match.tier else without_record.get(text, match)
        return {text: self._as_one_compound(match) for text, match in matches.items()}

    def _shorthand(self, text: str, readings: list[Reading]) -> Match:
        first = readings[0]
        if len(readings) > 1:
            refusal = f"{' or '.join(reading.name for reading in readings)}. Write the one you mean"
            return Match(text, [], first.tier, refusal)
        members = self.entities_at(first.rows)
        read_as = "" if first.name == text else f"{first.name}, "
        if not members:
            refusal = f"{first.name}, which the loaded HMDB lacks" if read_as else _NOT_LOADED
            return ShorthandMatch(text, [], first.tier, refusal, reading=first)
        if first.is_sum:
            refusal = f"{read_as}a group of isomers such as {members[0]}. Name one of them"
            return ShorthandMatch(text, [], first.tier, refusal, members, first)
        return ShorthandMatch(text, members, first.tier, None, members, first)

    def _as_one_compound(self, match: Match) -> Match:
        """Duplicates and unnamed stereo forms are no ambiguity."""
        if len(match.entities) < 2 or match.refusal:
            return match
        rows = self._rows(match.entities)
        if self.records.are_duplicates(rows):
            return replace(match, entities=match.entities[:1], members=match.entities)
        if set(rows) <= set(self.records.pool(rows[0])) or self.records.are_stereo_forms(rows):
            return replace(match, members=match.entities)
        return match

    def _isomers(self, text: str, parts: list[Match]) -> Match | None:
        """Isomers make one peak, as leucine/isoleucine. Others make a ratio, and no match."""
        members = self.entities_at(row for part in parts for row in self._rows(part.stands_for))
        formulas = {self.records.value(row, "formula") for row in self._rows(members)}
        if not all(part.stands_for for part in parts) or len(formulas) != 1 or None in formulas:
            return None
        return Match(text, members, "isomers", members=members)

    def _rows(self, entities: list[Entity]) -> list[int]:
        return [self.records.row_of[entity.id] for entity in entities]

    def _among(self, listed: list[tuple[str, Meaning]]) -> Find:
        """Finds the records of a table's names, in any spelling."""
        names, meanings = zip(*listed, strict=True)
        keys = cache(lambda: Keys(pa.array(names)))

        def find(texts: set[str]) -> dict[str, set[int]]:
            found = rows_by_text(texts, keys().strict, pa.array(range(len(names)), pa.int64()))
            rows = {
                text: {row for n in numbers for row in self._rows(self._records[meanings[n]])}
                for text, numbers in found.items()
            }
            return {text: found for text, found in rows.items() if found}

        return find

    def _abbreviation(self, text: str, meanings: list[Meaning]) -> Match:
        entities = [entity for meaning in meanings for entity in self._records[meaning]]
        if len(meanings) > 1:
            several = entities if len(entities) > 1 else []
            return Match(text, several, "abbreviation", abbreviations.question(meanings))
        refusal = None if entities else f"{meanings[0].name}, which the loaded HMDB lacks"
        return Match(text, entities, "abbreviation", refusal)

    @cached_property
    def _records(self) -> dict[Meaning, list[Entity]]:
        meanings = [*abbreviations.of_compounds().all, *(m for _, m in _listed_names())]
        found = super().match_all(text for m in meanings for text in (m.id, m.name))
        return {m: found[m.id].entities or found[m.name].entities[:1] for m in meanings}

    @cached_property
    def _families_by_record(self) -> dict[Entity, frozenset[str]]:
        return {e: m.families for m, found in self._records.items() for e in found if m.families}

    def _families(self, match: Match) -> frozenset[str]:
        if match.tier == "NMR label":
            return frozenset({abbreviations.NMR})
        if codes := shorthand.family_shown(_UNIT.sub("", match.text)):
            # The kits that write carnitines as codes measure amino acids beside them.
            beside = [abbreviations.AMINO_ACIDS] if shorthand.CARNITINES in codes else []
            return frozenset([*codes, *beside])
        if not match.tier:  # "uroporphyrin" is no single record, and still one of the porphyrins
            return frozenset(key.replace("-", " ") for key in compound_classes.of_name(match.text))
        if len(match.entities) != 1:
            return frozenset()
        return self._families_by_record.get(match.entities[0], frozenset())

    def _synonyms(self, entity: Entity) -> list[str]:
        return self.records.value(self.records.row_of[entity.id], "synonyms") or []


def _listed_names() -> list[tuple[str, Meaning]]:
    return [*abbreviations.common_names(), *abbreviations.sums()]


def _as_sum(match: Match) -> Match:
    refusal = f"a sum that includes {' and '.join(map(str, match.entities))}. Name one compound"
    return Match(match.text, [], _SUM, refusal, match.entities)


def _unmatched(matches: dict[str, Match]) -> list[str]:
    open_texts = (text for text, match in matches.items() if not match.tier)
    return [text for text in open_texts if len(text) <= spelling.LONGEST_NAME]


def _as_long_name(text: str) -> list[str]:
    """A key blurs too much of a short name: N-AD is not NAD."""
    name = spelling.plain(text)
    is_long = sum(map(str.isalpha, name)) >= _FEWEST_LETTERS_FOR_KEY
    return [name] if is_long or synonyms.OXYLIPIN.fullmatch(name) else []


def _by_measure_label(metabolites: Lookup, wanted: set[str]) -> dict[str, set[int]]:
    """A label of a class total, such as PC, is found too, and leads to no metabolite."""
    measures = known_measures()
    labels = Lookup(measures).exact("id", "synonyms")(wanted)
    accessions = [folded(accession or "") for accession in measures["hmdb_id"].to_pylist()]
    rows = metabolites.exact("secondary_ids")(set(accessions)) if labels else {}
    rows |= metabolites.exact("id")(set(accessions)) if labels else {}
    return {
        label: {row for measure in found for row in rows.get(accessions[measure], ())}
        for label, found in labels.items()
    }
