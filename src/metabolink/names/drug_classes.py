"""From a drug's own name to its class in the atlas, by a model-written table."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache

from metabolink.names.abbreviations import read_table
from metabolink.names.spelling import plain, words

# What a prescription says beside the drug. A route to the skin or the eye is not among these.
_DOSE = re.compile(r"\d[\d.,]* ?(mg|mcg|\u00b5g|g|iu|units?)(/\w+)?\b")
_FORM = re.compile(
    r"sodium|potassium|calcium|magnesium|hcl|hydrochloride|succinate|tartrate|fumarate|maleate"
    r"|besylate|besilate|mesylate|bisulfate|sulfate|sulphate|bromide|acetate|oxalate|medoxomil"
    r"|cilexetil|tablets?|capsules?|oral|inhaler|er|xr|xl|sr|mr|cr|daily|od|bd|bid|low|dose"
)


def classes_of(text: str) -> list[str]:
    """Keys to look up by words."""
    return [words(row["class"]) for row in _rows_by_name().get(_key(text), [])]


def other_names_of_classes(text: str) -> list[str]:
    """For an atlas whose classes have everyday names."""
    rows = _rows_by_name().get(_key(text), [])
    return [words(name) for row in rows for name in row["also called"].split("|") if name]


def drug_names() -> list[str]:
    return [name for row in read_table("drug_classes.tsv") for name in row["drugs"].split("|")]


@cache
def _rows_by_name() -> dict[str, list[dict[str, str]]]:
    found = defaultdict(list)
    for row in read_table("drug_classes.tsv"):
        names = [row["class"], *row["also called"].split("|"), *row["drugs"].split("|")]
        for key in filter(None, set(map(_key, names))):
            found[key].append(row)
    return found


def _key(text: str) -> str:
    parts = words(_DOSE.sub(" ", plain(text))).split()
    return " ".join(sorted(word.removesuffix("s") for word in parts if not _FORM.fullmatch(word)))
