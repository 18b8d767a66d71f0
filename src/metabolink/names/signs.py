"""Direction, fluid and frequency: as people write them, and summed up for one link."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

UP, DOWN, BOTH = "up", "down", "both"

_DIRECTIONS = {
    UP: r"up(.?regulated)?|increased?|increasing|elevat(ed|ion)|raised|high(er)?|enriched"
    r"|accumulat(ed|es|ion)|positive|pos|inc|h|\++|\+?1(\.0)?|[↑▲⬆]+",
    DOWN: r"down(.?regulated)?|decreased?|decreasing|reduc(ed|tion)|low(er|ered)?|depleted"
    r"|deficient|negative|neg|dec|l|-+|-1(\.0)?|[↓▼⬇]+",
    BOTH: r"both|mixed|variable|up ?(/|or|and) ?down|\+/-|±|↑ ?/? ?↓|↓ ?/? ?↑|↕",
}
# In order: "red blood cells" are cells, and "cerebrospinal fluid" is no tissue.
_FLUIDS = {
    "cells": r"(red|white) (blood )?cells?|erythrocytes?|leuko?cytes?|rbcs?|fibroblasts?|platelets?"
    r"|(intra)?cellular( cytoplasm)?|cells?",
    "csf": r"csf|(cerebro.?)?spinal fluid|liquor",
    "blood": r"blood|plasma|serum|sera|dbs|circulating",
    "urine": r"urine|urinary",
    "faeces": r"fa?eces|fa?ecal|stools?",
    "saliva": r"saliva(ry)?",
    "sweat": r"sweat",
    "tissue": r"tissues?|brain|liver|hepatic|(skeletal )?muscle|biopsy",
}
FLUID_WORDS = "|".join(_FLUIDS.values())
# The middles of HPO's ranges, by term and by name.
_FREQUENCY_TERMS = {
    "hp:0040280|obligate|always": 1.0,
    "hp:0040281|very frequent": 0.895,
    "hp:0040282|frequent": 0.545,
    "hp:0040283|occasional": 0.17,
    "hp:0040284|very rare": 0.025,
    "hp:0040285|excluded|never": 0.0,
}
_FREQUENCIES = {word: share for ws, share in _FREQUENCY_TERMS.items() for word in ws.split("|")}
_COUNTS = re.compile(r"(\d+) *(?:/|of|out of) *(\d+)")
_SHARE = re.compile(r"(\d+(?:[.,]\d*)?|[.,]\d+) *(%?)")


@cache
def parse_direction(text: str) -> str | None:
    text = text.strip().lower().replace("\u2212", "-").replace("\ufe0f", "")
    return next((sign for sign, words in _DIRECTIONS.items() if re.fullmatch(words, text)), None)


@cache
def parse_fluid(text: str) -> str | None:
    """Plasma and serum are blood. A fluid without a standard name keeps its own."""
    text = " ".join(text.lower().split())
    known = (fluid for fluid, words in _FLUIDS.items() if re.search(rf"\b({words})\b", text))
    return next(known, text or None)


def case_counts(text: str) -> tuple[int, int] | None:
    """3/7 -> 3 cases among 7 patients"""
    found = _COUNTS.fullmatch(text.strip())
    if found and int(found[1]) <= int(found[2]) and int(found[2]):
        return int(found[1]), int(found[2])
    return None


def parse_frequency(text: str) -> float | None:
    """The share of patients, from 3/7, 45%, 0.45, or one of HPO's frequency terms."""
    text = text.strip().lower()
    if counts := case_counts(text):
        return counts[0] / counts[1]
    if found := _SHARE.fullmatch(text):
        share = float(found[1].replace(",", ".")) / (100 if found[2] else 1)
        return share if share <= 1 else None
    return _FREQUENCIES.get(text)


def summarise(findings: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """One link's attributes, from all that one source says of the pair."""
    return merged([_as_link(finding) for finding in findings])


def merged(links: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Several rows of one pair as one. Nothing is outvoted: up and down make both."""
    link: dict[str, Any] = {}
    for column in links[0]:
        values = [one[column] for one in links if one[column] is not None]
        if values and isinstance(values[0], list):
            link[column] = sorted({item for value in values for item in value})
        elif column == "direction" and len(set(values)) > 1:
            link[column] = BOTH
        else:
            link[column] = max(values, default=None)
    return link


def _as_link(finding: Mapping[str, Any]) -> dict[str, Any]:
    direction, fluid = finding.get("direction"), finding.get("fluid")
    return {
        **finding,
        "up_in": [fluid] if fluid and direction in (UP, BOTH) else None,
        "down_in": [fluid] if fluid and direction in (DOWN, BOTH) else None,
    }
