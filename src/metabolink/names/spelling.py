"""The ways in which people write a name, as keys to look up."""

import re
import unicodedata

from metabolink.names.identifiers import hmdb_accession

LONGEST_NAME = 300  # characters; a longer text matches only exactly
GREEK = {
    "\u03b1": "alpha",
    "\u03b2": "beta",
    "\u03b3": "gamma",
    "\u03b4": "delta",
    "\u03c9": "omega",
}
_PLAIN = str.maketrans(
    GREEK
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u2032", "'")
)
_HAND = re.compile(r"(^|[- (])([dl][-)]|\([rs]\))|^[dl](?=\d)")
_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_WORD = re.compile(r"[^\W_]+")
SUGAR = re.compile(r"ose\b|itol\b|osamine|uron(ic|ate)|glucon(ic|ate)|glycer(ic|ate|aldehyde)")
L_SUGAR = re.compile(r"fucose|rhamnose|arabinose|sorbose|idur")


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
    if accession := hmdb_accession(text):
        return [accession.lower()]
    return [re.sub(r"^(inchikey=|kegg:|cpd:|cas[: ] ?|drugbank:)", "", text)]


def plain(text: str) -> str:
    """Without Greek letters, typographic dashes or the star of a tentative identification."""
    return folded(text).translate(_PLAIN).rstrip("* ")


def hand(text: str) -> str | None:
    """The mark by which a name chooses between mirror images, if it has one."""
    found = _HAND.search(plain(text))
    return found and found[0].strip("-() ")


def as_written(text: str) -> list[str]:
    return [folded(text)]


def as_plain(text: str) -> list[str]:
    return [plain(text)]


def number_after(prefixes: str, text: str) -> list[str]:
    number = re.fullmatch(rf"(?:{prefixes})[:_ ]*(\d+)", folded(text))
    return [number[1]] if number else []


def acid_or_anion(text: str) -> list[str]:
    name = plain(text)
    return [re.sub(r"ate$", "ic acid", name), re.sub(r"ic acid$", "ate", name)]


def natural_form(text: str) -> list[str]:
    """With or without the D- of a sugar or the L- of anything else."""
    name = plain(text)
    natural = "d-" if SUGAR.search(name) and not L_SUGAR.search(name) else "l-"
    forms = [name, *acid_or_anion(name)]
    return [f.removeprefix(natural) if f.startswith(natural) else natural + f for f in forms]


OTHER_FORMS = (acid_or_anion, natural_form)  # the closest first
