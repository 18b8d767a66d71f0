"""The ways in which people write a name, as keys to look up."""

import re
import unicodedata

_PLAIN = str.maketrans(
    {"\u03b1": "alpha", "\u03b2": "beta", "\u03b3": "gamma", "\u03b4": "delta", "\u03c9": "omega"}
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u2032", "'")
)
_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_WORD = re.compile(r"[^\W_]+")
_NOTE = re.compile(r"(.+?) [(\[]([^()\[\]]*)[)\]]\*?")
_CHAINS = re.compile(r"\d+:\d+|^c\d+")
_STEREO = re.compile(r"\d*[dlrsez]|dl|cis|trans|[+/-]+")
# Names that spell their own chains out, so that chains in brackets only repeat them.
_SPELT_OUT = re.compile(r"^(?!.*(phosph|fatty|sulf)).*(ate|ic acid)$|oyl|acetyl|propionyl|butyryl")
_SUGAR = re.compile(r"ose\b|itol\b|osamine|uron(ic|ate)|glucon(ic|ate)|glycer(ic|ate|aldehyde)")
_L_SUGAR = re.compile(r"fucose|rhamnose|arabinose|sorbose|idur")


def folded(text: str) -> str:
    return " ".join(text.split()).lower()


def bare(text: str) -> str:
    """A compound's name as it is usually said, to compare a misspelling with."""
    return text.lower().removeprefix("l-").removeprefix("d-").replace("ic acid", "ate")


def words(text: str) -> str:
    """The same for any order of the words, any punctuation, and Roman or Arabic numerals."""
    text = text.lower()
    if not text.isascii():
        text = (
            unicodedata.normalize("NFKD", text.translate(_PLAIN)).encode("ascii", "ignore").decode()
        )
    found = _WORD.findall(text.replace("'s", ""))
    return " ".join(sorted([_NUMERALS.get(word, word) for word in found]))


def other_ids(text: str) -> list[str]:
    """An id as HMDB stores it: accessions have 7 digits, and other databases' ids no prefix."""
    text = folded(text)
    if accession := re.fullmatch(r"(?:hmdb:)?hmdb[ :_]?(\d{1,7})", text):
        return [f"hmdb{accession[1]:0>7}"]
    return [re.sub(r"^(inchikey=|kegg:|cpd:|cas[: ] ?|drugbank:)", "", text)]


def compound_spellings(text: str) -> list[list[str]]:
    """Groups of names that `text` may stand for, the closest group first."""
    name = folded(text).translate(_PLAIN).rstrip("*")
    stems = [name]
    if note := _NOTE.fullmatch(name):
        stems.append(f"{note[1]}({note[2]})")
        is_part_of_name = _STEREO.fullmatch(note[2]) or (
            _CHAINS.search(note[2]) and not _SPELT_OUT.search(note[1])
        )
        if not is_part_of_name:
            stems.append(note[1])
    groups = []
    for stem in stems:
        forms = [stem, re.sub(r"ate$", "ic acid", stem), re.sub(r"ic acid$", "ate", stem)]
        natural = "d-" if _SUGAR.search(stem) and not _L_SUGAR.search(stem) else "l-"
        mirrored = [
            f.removeprefix(natural) if f.startswith(natural) else natural + f for f in forms
        ]
        groups += [forms[:1], forms[1:], mirrored]
    return groups
