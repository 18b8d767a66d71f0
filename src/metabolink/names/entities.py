"""A resolver for each kind of entity."""

from __future__ import annotations

import re
from functools import partial

import pyarrow as pa

from metabolink.names import abbreviations, drug_classes, spelling
from metabolink.names.analytes import Analyte, MetaboliteResolver, with_markers
from metabolink.names.disease_words import question, usual_meanings
from metabolink.names.resolver import Entity, Lookup, Match, Resolver, Tier, entity_at
from metabolink.names.spelling import as_written, folded, words

__all__ = [
    "Analyte",
    "Entity",
    "Match",
    "MetaboliteResolver",
    "Resolver",
    "drug_resolver",
    "measure_resolver",
    "metabolite_resolver",
    "term_resolver",
]


def metabolite_resolver(
    metabolites: pa.Table, markers: pa.Table | None = None
) -> MetaboliteResolver:
    """Markers that are compounds join HMDB's records under their own ids."""
    return MetaboliteResolver(with_markers(metabolites, markers) if markers else metabolites)


def term_resolver(terms: pa.Table) -> Resolver:
    lookup = Lookup(terms)
    doubt = partial(_doubt_of_term, terms)
    tiers = [
        Tier("id", _as_term_id, lookup.exact("id")),
        Tier("name", as_written, lookup.exact("name")),
        Tier("other id", _as_term_id, lookup.exact("alt_ids")),
        Tier("name", _as_words, lookup.by_words("name")),
        Tier("synonym", _abbreviated_terms, lookup.exact("id"), _doubt_of_abbreviation),
        Tier("synonym", as_written, lookup.exact("synonyms"), doubt),
        Tier("synonym", _as_words, lookup.by_words("synonyms"), doubt),
    ]
    return Resolver("disease term", terms, tiers)


def drug_resolver(drugs: pa.Table, by_class: bool = False) -> Resolver:
    """`by_class` lets a drug's own name lead to its class: right for a question, not for a link."""
    lookup = Lookup(drugs)
    tiers = [
        Tier("id", as_written, lookup.exact("id")),
        Tier("name", as_written, lookup.exact("name")),
        Tier("spelling", _as_words, lookup.by_words("name")),
    ]
    if by_class:
        for keys in (drug_classes.classes_of, drug_classes.other_names_of_classes):
            tiers.append(Tier("class", keys, lookup.by_words("name")))
    return Resolver("drug", drugs, tiers, drug_classes.drug_names() if by_class else ())


def measure_resolver(measures: pa.Table) -> Resolver:
    lookup = Lookup(measures)
    tiers = [
        Tier("id", as_written, lookup.exact("id")),
        Tier("name", as_written, lookup.exact("name")),
        Tier("other id", spelling.other_ids, lookup.exact("hmdb_id")),
        Tier("spelling", _as_dotted, lookup.exact("id")),
        *(Tier("spelling", keys, lookup.exact("name")) for keys in spelling.OTHER_FORMS),
        Tier("synonym", as_written, lookup.exact("synonyms")),
    ]
    return Resolver("measure", measures, tiers)


def _as_words(text: str) -> list[str]:
    return [] if text.startswith(("MESH:", "OMIM:")) else [words(text)]


def _as_dotted(text: str) -> list[str]:
    """As the atlas writes labels: "HDL-C" and "HDL cholesterol" are HDL.C."""
    return [re.sub(r"[-_ ]", ".", re.sub(r"(?<=dl[- ])cholesterol$", "c", folded(text)))]


def _as_term_id(text: str) -> list[str]:
    text = folded(text).replace(": ", ":")
    return [text, f"mesh:{text}", f"omim:{text}", f"do:{text}"]


def _abbreviated_terms(text: str) -> list[str]:
    return [folded(meaning.term_id) for meaning in usual_meanings(text)]


def _doubt_of_abbreviation(text: str, row: int) -> str | None:
    return question(text)


def _doubt_of_term(terms: pa.Table, text: str, row: int) -> str | None:
    """OMIM's symbols are among the synonyms: PD is that of one late-onset form of Parkinson's."""
    is_word = text.strip().capitalize() in terms["synonyms"][row].as_py()  # such as Polio
    if abbreviations.is_short(text) and not is_word:
        return _doubt_of_abbreviation(text, row) or abbreviations.unlisted(entity_at(terms, row))
    return None
