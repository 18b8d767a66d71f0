"""The ways in which people write a disease's name and id, as keys to look up."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

from metabolink.names.abbreviations import read_table
from metabolink.names.spelling import words

# Each pattern comes after a text that all its matches hold, which is far quicker to look for.
_SPELLINGS = [
    ("ae", re.compile(r"ae(?=m|d|sth)"), "e"),
    ("oe", re.compile(r"(?<=\bc)oe(?=li)|\boe(?=d|s)|oe(?=a\b)"), "e"),
    ("non", re.compile(r"\bnon[ -]"), "non"),
    ("pre", re.compile(r"\bpre[ -]"), "pre"),
    ("sulph", re.compile(r"sulph"), "sulf"),
    ("tumour", re.compile(r"tumour"), "tumor"),
    ("co", re.compile(r"\bco(enzyme)?[ -]a\b"), "coa"),
    (".", re.compile(r"(?<=\b\w)\.(?=\w\.|$| )"), ""),
    ("carbamoyl", re.compile(r"carbamoyl"), "carbamyl"),
    ("synthetase", re.compile(r"synthetase"), "synthase"),
    ("aciduria", re.compile(r"\baciduria"), "acidemia"),
    ("s", re.compile(r"s\b(?<=[a-z]{3}[^sui]s)|['\u2019]s\b"), ""),
    ("", re.compile(r"\b(type|of|the|due to)\b"), " "),
    ("ca", re.compile(r"\bca$"), "cancer"),
    ("def", re.compile(r"\bdef\.?$"), "deficiency"),
]
_NUMERALS = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "v": 5, "vi": 6, "vii": 7, "viii": 8, "ix": 9}
_SUBTYPE = re.compile(r"\b(i{1,3}|iv|vi{0,3}|ix)([a-d]?)\b")
# Words that people leave out, or swap, without meaning another disease.
_GENERIC = re.compile(r"\b(disease|syndrome|disorder|mellitus)\b")
_NUMBERED = re.compile(r"([a-z]+?)[ -]*(?:type )?((?:\d+|[ivx]+)[a-z]?)")
_ENZYME = re.compile(r"ase\b")
_ID_FORMS = [
    (re.compile(r"mondo[:_ ]*(\d{1,7})"), "MONDO:{:0>7}"),
    (re.compile(r"orpha(?:net|code)?[:_ ]*(\d+)"), "ORPHA:{}"),
    (re.compile(r"(?:o?mim)?[:#_ ]*([1-9]\d{5})"), "OMIM:{}"),
    (re.compile(r"(?:omimps[:_ ]*|(?:omim[:_ ]*)?ps)(\d{6})"), "OMIMPS:{}"),
    (re.compile(r"(?:mesh[:_ ]*)?([cd](?:\d{6}|\d{9}))"), "MESH:{}"),
    (re.compile(r"decipher[:_ ]*(\d+)"), "DECIPHER:{}"),
]
_ICD10 = re.compile(r"(?:icd-? ?10-?(?:cm|who)?[:_ ]*)?([a-z]\d\d)\.?(\d{0,4})")


class Meaning(NamedTuple):
    term_id: str  # in MEDIC, or empty
    names: tuple[str, ...]  # the most exact first, and MEDIC's last


@lru_cache(maxsize=200_000)  # linking asks for most names several times
def name_key(name: str) -> str:
    """The same for any order of the words, British or American spelling, and any numerals."""
    name = name.lower()
    for sign, pattern, plain in _SPELLINGS:
        if sign in name:
            name = pattern.sub(plain, name)
    return words(_SUBTYPE.sub(lambda found: f"{_NUMERALS[found[1]]}{found[2]}", name))


def loose_key(key: str) -> str:
    """A name key as the name is said: "Crohns" for "Crohn disease"."""
    key = _GENERIC.sub("", key)
    if _ENZYME.search(key):  # a diagnosis is often just the enzyme's name
        key = key.replace("deficiency", "")
    return " ".join(key.split())


def has_words(text: str, name: str) -> bool:
    """Whether the text has every word of the name."""
    return set(name_key(name).split()) <= set(name_key(text).split())


def catalogue_id(text: str) -> str | None:
    """Orphanet_716 -> ORPHA:716, and likewise for Mondo, OMIM, MeSH and ICD-10."""
    text = text.strip().lower()
    for pattern, form in _ID_FORMS:
        if found := pattern.fullmatch(text):
            return form.format(found[1].upper())
    found = _ICD10.fullmatch(text)
    return f"ICD10:{found[1].upper()}.{found[2]}".rstrip(".") if found else None


def without_abbreviation(name: str) -> str:
    """The key of "Chronic kidney disease (CKD)" without its last part."""
    return name_key(re.sub(r"(?<=\w) \([A-Z][A-Z0-9]+\)$", "", name))


def numbered_keys(text: str) -> list[str]:
    """The keys of "MPS I" or "GSD1a" written out, and with the number set apart."""
    found = _NUMBERED.fullmatch(text.strip().lower())
    if not found or found[1] not in _series():
        return []
    return [name_key(f"{stem} {found[2]}") for stem in (_series()[found[1]], found[1])]


def usual_meanings(text: str) -> list[Meaning]:
    """What an abbreviation or everyday name means in the clinic. Several need a choice."""
    return _usual_meanings().get(name_key(text), [])


def question(text: str) -> str | None:
    """For an abbreviation with several meanings, what to ask. It follows "is"."""
    names = [meaning.names[-1] for meaning in usual_meanings(text)]
    return f"short for {' or '.join(names)}. Write the one you mean" if len(names) > 1 else None


@cache
def _series() -> dict[str, str]:
    return {row["abbreviation"].lower(): row["name"] for row in read_table("disease_series.tsv")}


@cache
def _usual_meanings() -> dict[str, list[Meaning]]:
    found = defaultdict(list)
    for row in read_table("disease_abbreviations.tsv"):
        names = (*filter(None, row["other_names"].split("|")), row["name"])
        for key in {name_key(short) for short in row["abbreviations"].split("|")}:
            found[key].append(Meaning(row["term"], names))
    return dict(found)
