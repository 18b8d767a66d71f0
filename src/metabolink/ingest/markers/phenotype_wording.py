"""What an HPO term says about a compound, read from its wording.

HPO's file has no chemical ids. Its labels follow a few patterns, which give a direction, a fluid
and the name of what is measured. `phenotype_words.tsv` (model-written) holds the exceptions.
"""

from __future__ import annotations

import csv
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from metabolink.names.signs import DOWN, FLUID_WORDS, UP, parse_fluid


@dataclass(frozen=True)
class Statement:
    subject: str  # a compound's name, `class:<key>`, or "a/b" for a ratio
    direction: str | None
    fluid: str | None
    is_guess: bool = False  # the subject was cut out of a longer word, and may be no word at all


_UP_WORDS = r"elevated|increased|high|raised"
_DOWN_WORDS = r"decreased|reduced|low|absent|diminished"
_FLUID = rf"\b(?:{FLUID_WORDS})\b"
# "Elevated circulating X concentration", "Increased level of X in urine"
_MEASURED = re.compile(
    rf"(?:(?P<up>{_UP_WORDS})|(?P<down>{_DOWN_WORDS})|abnormal) (?:(?P<before>{_FLUID}) )?"
    r"(?:(?:levels?|concentrations?) of )?(?P<subject>.+?)"
    r"(?: (?:concentrations?|levels?|content|excretion))?"
    rf"(?: in (?:the )?(?P<after>{_FLUID}))?(?: by mrs)?"
)
# "Transient hyperglycinemia", "Glutaric aciduria"
_SUFFIXED = re.compile(
    r"(?:.*\b(?P<prefix>hyper|hypo))?(?P<stem>.+?)(?P<suffix>a?emia|uria|orrhachia)"
)
_SUFFIX_FLUIDS = {"emia": "blood", "aemia": "blood", "uria": "urine", "orrhachia": "csf"}
_OTHER_FORMS = [
    (re.compile(r"(.+) crystalluria"), UP, "urine"),
    (re.compile(r"(.+) excretion in urine"), UP, "urine"),
    (re.compile(r"urinary (.+) excretion"), UP, "urine"),
    (re.compile(r"renal (.+) wasting"), UP, "urine"),
    (re.compile(r"(.+) accumulation in (?:liver|brain|muscle)"), UP, "tissue"),
    (re.compile(r"(.+) accumulation"), UP, None),
    (re.compile(r"(vitamin \w+) deficiency"), DOWN, "blood"),
]
_RATIO = re.compile(r"(.+?)(?::|/| to )(.+) ratio")
_SMALL_MOLECULE = re.compile(
    r"(ic acid|ate|carnitine|glycine|[^r]ol|sterol|[^u]one|[^l]ose|uracil|adenine|thymine|cysteine"
    r"|pterin|riboside|aldehyde|lysine|tyrosine|alanine|histidine|citrulline|porphyrin)$"
)
_LARGE_MOLECULE = re.compile(
    r"hormone|^(mono)?carboxylic|carbohydrate"
    r"|metabolite|family|acylcarnitine|lipoprotein|\brate\b| sulfate|response|binding"
)


def statements(label: str) -> list[Statement]:
    """The ways to read a label, the likeliest first. None means that it states no level."""
    label = " ".join(label.lower().split())
    if found := _MEASURED.fullmatch(label):
        fluid = parse_fluid(found["before"] or found["after"] or "")
        names = [found["subject"], re.sub(r"ic$", "ic acid", found["subject"])]
        direction = UP if found["up"] else DOWN if found["down"] else None
        return _spelt_out(names, direction, fluid) if direction or fluid else []
    for pattern, direction, fluid in _OTHER_FORMS:
        if found := pattern.fullmatch(label):
            return _spelt_out([found[1]], direction, fluid)
    if found := _SUFFIXED.fullmatch(label):
        stem = re.sub(r"(ic|amino) ?acid$", r"\1 acid", found["stem"]).replace("ate acid", "ate")
        is_cut = not stem.endswith(("acid", "ate"))
        names = [f"{stem}e", stem, f"{stem}ate"] if is_cut else [stem]
        direction = DOWN if found["prefix"] == "hypo" else UP
        return _spelt_out(names, direction, _SUFFIX_FLUIDS[found["suffix"]], is_cut)
    return []


def reworded(label: str) -> str:
    """A label that follows no pattern, such as "Lactic acidosis", in words that do."""
    return _words().get(label.lower(), label)


def ratio_parts(subject: str) -> tuple[str, str] | None:
    found = _RATIO.fullmatch(subject)
    return (_word(found[1]), _word(found[2])) if found else None


def is_small_molecule(subject: str) -> bool:
    """Tells a compound that the loaded HMDB lacks from a protein, a cell or a test."""
    return bool(_SMALL_MOLECULE.search(subject)) and not _LARGE_MOLECULE.search(subject)


def states_a_concentration(label: str) -> bool:
    found = _MEASURED.fullmatch(label.lower())
    return bool(found and found["before"] and label.endswith(("concentration", "level")))


def _spelt_out(
    names: list[str], direction: str | None, fluid: str | None, is_guess: bool = False
) -> list[Statement]:
    if listed := [name for name in names if name in _words()]:
        names, is_guess = [_word(listed[0])], False
    return [Statement(name, direction, fluid, is_guess) for name in dict.fromkeys(names) if name]


def _word(name: str) -> str:
    return _words().get(name, name)


@cache
def _words() -> dict[str, str]:
    """HPO's wording -> ours. An empty entry marks a wording that must not be placed."""
    lines = files(__package__).joinpath("phenotype_words.tsv").read_text("utf-8").splitlines()
    rows = csv.reader((line for line in lines if not line.startswith("#")), delimiter="\t")
    return {
        wording: "".join(meaning) for wordings, *meaning in rows for wording in wordings.split("|")
    }
