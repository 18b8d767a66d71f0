"""From what a clinician types to diseases: names, abbreviations, genes and catalogues' ids."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.names.disease_words import (
    catalogue_id,
    loose_key,
    name_key,
    numbered_keys,
    question,
    usual_meanings,
    without_abbreviation,
)
from metabolink.names.resolver import Entity, Lookup, Match, Resolver, Tier
from metabolink.names.spelling import as_written, folded

# An unlisted abbreviation of fewer letters, such as PD, means something else to most people.
FEWEST_LETTERS = 4
_GROWTH = re.compile(r"\b(cancer|neoplasm)", re.IGNORECASE)
_GREEK_PLURAL = re.compile(r"oses\b", re.IGNORECASE)
_GENE_DEFECT = re.compile(
    r"(\S+)(?:[ -](?:gene|deficiency|def\.?|defect|mutation))*", re.IGNORECASE
)


def concept_resolver(concepts: pa.Table) -> DiseaseResolver:
    """Of Mondo's concepts, most of which no source has links for."""
    diseases = concepts.rename_columns({"synonyms": "aliases", "xrefs": "alt_ids"})
    for column in ("omim_id", "mondo_id", "twin_of", "sources"):
        diseases = diseases.append_column(column, pa.nulls(len(diseases), pa.string()))
    return DiseaseResolver(diseases)


class DiseaseResolver(Resolver):
    def __init__(
        self,
        diseases: pa.Table,
        diseases_of_gene: Callable[[str], Iterable[str]] = lambda symbol: (),
    ) -> None:
        self._lookup = lookup = Lookup(diseases)
        self._diseases_of_gene = diseases_of_gene
        by_name, by_alias = (partial(self._by_key, column) for column in ("name", "aliases"))
        by_id = lookup.exact("id", "mondo_id", "alt_ids")
        tiers = [
            Tier("id", as_written, lookup.exact("id")),
            Tier("name", as_written, lookup.exact("name")),
            Tier("abbreviation", _if_abbreviation, self._by_meaning),
            Tier("other id", _as_omim_number, self._by_omim_number),
            Tier("other id", _as_catalogue_id, by_id),
            Tier("other id", as_written, lookup.exact("alt_ids")),
            Tier("gene", _as_gene_symbol, self._by_gene),
            Tier("spelling", _as_key, partial(by_name, name_key)),
            Tier("synonym", _if_long, lookup.exact("aliases")),
            Tier("synonym", _as_key, partial(by_alias, name_key)),
            Tier("abbreviation", numbered_keys, partial(by_name, name_key)),
            Tier("abbreviation", numbered_keys, partial(by_alias, name_key)),
            Tier("gene", _as_gene_defect, self._by_gene),
            Tier("spelling", _as_loose_key, partial(by_name, _loose_key)),
            Tier("synonym", _as_loose_key, partial(by_alias, _loose_key)),
            Tier("other id", _as_icd10_category, by_id),
        ]
        super().__init__("disease", diseases, tiers)

    def match_all(self, texts: Iterable[str]) -> dict[str, Match]:
        return {text: self._settled(match) for text, match in super().match_all(texts).items()}

    def with_words(self, text: str, column: str = "name") -> list[Entity]:
        """Those with a name that has every word of the text, and more."""
        wanted = set(name_key(text).split())
        if not _is_long(" ".join(wanted)):
            return []
        names = self._candidates(column, {" ".join(wanted)})
        return self.entities_at(row for name, row in names if wanted < set(name_key(name).split()))

    def _settled(self, match: Match) -> Match:
        if match.tier == "abbreviation" and (refusal := question(match.text)):
            return Match(match.text, refusal=refusal)
        if len(match.entities) < 2:
            return match
        rows = [self._row_of[entity.id] for entity in match.entities]
        first_twins = {self.entities["twin_of"][row].as_py() for row in rows} - {None}
        rows = [row for row in rows if not self.entities["twin_of"][row].is_valid]
        rows += [self._row_of[i] for i in first_twins]
        if match.tier in ("abbreviation", "spelling", "synonym"):
            rows = [row for row in rows if self._is_from("hmdb", row)] or rows
        return replace(match, entities=self.entities_at(set(rows)))

    def _is_from(self, source: str, row: int) -> bool:
        return source in (self.entities["sources"][row].as_py() or ())

    def _by_meaning(self, wanted: set[str]) -> dict[str, set[int]]:
        """A listed abbreviation is found even where no disease has it, so nothing else takes it."""
        found = {}
        for text in wanted:
            meaning = usual_meanings(text)[0]
            keys = [name_key(name) for name in meaning.names]
            by_name = self._by_key("name", name_key, set(keys))
            by_alias = self._by_key("aliases", name_key, set(keys))
            hits = (by_name.get(key) or by_alias.get(key) for key in keys)
            found[text] = next(filter(None, hits), set())
        return found

    def _by_omim_number(self, wanted: set[str]) -> dict[str, set[int]]:
        """Sources give an OMIM id to a whole group too. Mondo and HPO give it to one disease."""
        found = self._lookup.exact("omim_id")(wanted)
        return {
            number: {row for row in rows if self._is_from("hpo-annotations", row)} or rows
            for number, rows in found.items()
        }

    def _by_gene(self, wanted: set[str]) -> dict[str, set[int]]:
        """Orphanet adds a gene's mild and severe forms to its entry in OMIM."""
        found = {}
        for symbol in wanted:
            if rows := {self._row_of[disease] for disease in self._diseases_of_gene(symbol)}:
                found[symbol] = {r for r in rows if self.entities["omim_id"][r].is_valid} or rows
        return found

    def _by_key(
        self, column: str, key_of: Callable[[str], str], wanted: set[str]
    ) -> dict[str, set[int]]:
        found = defaultdict(set)
        for value, row in self._candidates(column, wanted):
            if (key := key_of(value)) in wanted:
                found[key].add(row)
        return found

    def _candidates(self, column: str, keys: set[str]) -> Iterable[tuple[str, int]]:
        """Keys are slow to make, so only texts with the start of a key's longest word get one."""
        values = self._lookup.values(column)
        starts = {max(key.split(), key=len)[:4] for key in keys}
        pattern = "|".join(sorted(starts)).replace("e", "[ao]?e").replace("f", "(f|ph)")
        hits = values.filter(pc.match_substring_regex(values["value"], pattern + r"|[^\x00-\x7f]"))
        return zip(*hits.to_pydict().values(), strict=True)


def are_said_alike(first: str, second: str) -> bool:
    """They differ only in manner of speech, as "skin cancer" and "Skin Neoplasms" do."""
    plain = (_GREEK_PLURAL.sub("osis", _GROWTH.sub("tumor", name)) for name in (first, second))
    return len(set(map(_loose_key, plain))) == 1


def _loose_key(name: str) -> str:
    return loose_key(without_abbreviation(name))


def _is_long(text: str) -> bool:
    return sum(map(str.isalnum, text)) >= FEWEST_LETTERS


def _if_abbreviation(text: str) -> list[str]:
    return [text] if usual_meanings(text) else []


def _if_long(text: str) -> list[str]:
    return [folded(text)] if _is_long(text) else []


def _as_key(text: str) -> list[str]:
    return [without_abbreviation(text)] if _is_long(text) else []


def _as_loose_key(text: str) -> list[str]:
    return [_loose_key(text)] if _is_long(_loose_key(text)) else []


def _as_catalogue_id(text: str) -> list[str]:
    return [(catalogue_id(text) or "").lower()]


def _as_omim_number(text: str) -> list[str]:
    catalogue, _, number = (catalogue_id(text) or "").partition(":")
    return [number] if catalogue == "OMIM" else []


def _as_icd10_category(text: str) -> list[str]:
    """E11.9 is a kind of E11."""
    return [key.partition(".")[0] for key in _as_catalogue_id(text) if key.startswith("icd10:")]


def _as_gene_symbol(text: str) -> list[str]:
    return [text.strip()] if text.isupper() else []


def _as_gene_defect(text: str) -> list[str]:
    found = _GENE_DEFECT.fullmatch(text.strip())
    return [found[1].upper()] if found else []
