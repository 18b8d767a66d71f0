"""Names with a qualifier in brackets or after a comma: "alanine (beta)", "glutathione, reduced".

The qualifier is made part of the name. It is dropped only if it leaves the compound the same.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from metabolink.names.resolver import Entity, Match
from metabolink.names.spelling import plain

_LONGEST_NAME = 300  # characters; each qualifier costs another round of look-ups
_QUALIFIED = (
    re.compile(r"(.+?) ?\(([^()]+)\)"),
    re.compile(r"(.+?) ?\[([^\[\]]+)\]"),
    re.compile(r"(.+), ([^,]+)"),
)
# These say how, where or when a compound was measured.
_CIRCUMSTANCE = re.compile(
    r"fasting|fasted|random|baseline|total|free|plasma|serum|urine|urinary|csf|whole|blood|dbs"
    r"|saliva|stool|fa?eces|fa?ecal|tissue|24 ?h|pos|neg|positive|negative|nmr|[lg]c-?ms|z-?score"
    r"|[mun\u00b5\u03bcp]m|[mun\u00b5\u03bcp]?(mol|g|eq)/([mdu]?l|m?mol|[mk]?g)|creat(inine)?|\d"
)
_CHAINS = re.compile(r"c?\d+:\d+( ?n-?\d+)?|c\d+(:\d)?(-?(oh|dc|m))*")
# Names that spell their own chains out, so that chains in brackets only repeat them.
_SPELT_OUT = re.compile(r"^(?!.*(phosph|fatty|sulf)).*(ate|ic acid)$|oyl|acetyl|yl-?carnitine")
_ACRONYM = re.compile(r"(?=.*[A-Z].*[A-Z])[\w,'-]+")
_SHORTEST_ACRONYM = 3


@dataclass(frozen=True)
class _Qualified:
    stem: str
    qualifier: str

    def joined(self) -> list[str]:
        part = self.qualifier.strip("- ").replace("oxidised", "oxidized").removesuffix(" form")
        stem = self.stem
        return [f"{part}-{stem}", f"{part} {stem}", f"({part})-{stem}", f"{stem} {part}"]


def match_qualified(
    texts: list[str],
    match_whole: Callable[[list[str]], dict[str, Match]],
    synonyms: Callable[[Entity], list[str]],
) -> dict[str, Match]:
    """Matches and refusals for those of `texts` that are a known name with a qualifier."""
    split = {text: parts for text in texts if (parts := _split(text))}
    if not split:
        return {}
    readings = {
        text: [f"{parts.stem}({parts.qualifier})", *parts.joined()] for text, parts in split.items()
    }
    pieces = [piece for parts in split.values() for piece in (parts.stem, parts.qualifier)]
    whole = match_whole([reading for group in readings.values() for reading in group])
    found = match_whole(pieces)
    stems = [parts.stem for parts in split.values() if not found[parts.stem].tier]
    found |= match_qualified(stems, match_whole, synonyms)
    matches = {}
    for text, parts in split.items():
        stem = found[parts.stem]
        if honoured := next((whole[r] for r in readings[text] if whole[r].entities), None):
            matches[text] = Match(text, honoured.entities, "spelling", honoured.refusal)
        elif stem.entities:
            matches[text] = _without_qualifier(text, stem, found[parts.qualifier], synonyms)
    return matches


def _split(text: str) -> _Qualified | None:
    text = " ".join(text.split()).rstrip("* ")
    for pattern in _QUALIFIED if len(text) <= _LONGEST_NAME else ():
        if parts := pattern.fullmatch(text):
            return _Qualified(parts[1], parts[2].strip())
    return None


def _without_qualifier(
    text: str, stem: Match, qualifier: Match, synonyms: Callable[[Entity], list[str]]
) -> Match:
    tier = "spelling" if stem.tier == "name" else stem.tier
    if both := [entity for entity in stem.entities if entity in qualifier.entities]:
        return Match(text, both, tier)
    note, name = plain(qualifier.text), plain(stem.text)
    if (
        all(_CIRCUMSTANCE.fullmatch(word) for word in re.split(r"[,;]? +", note))
        or (_CHAINS.fullmatch(note) and _SPELT_OUT.search(name))
        or (not qualifier.entities and _is_acronym(qualifier.text, name))
        or (not qualifier.entities and note in map(plain, synonyms(stem.entities[0])))
    ):
        return Match(text, stem.entities, tier, stem.refusal)
    refusal = f"not taken for {stem.entities[0]}: '{qualifier.text}' may make it another compound"
    return Match(text, refusal=refusal)


def _is_acronym(text: str, name: str) -> bool:
    """Whether its letters and digits all come in the name, in order."""
    signs, rest = [sign for sign in text.lower() if sign.isalnum()], iter(name)
    is_shaped = _ACRONYM.fullmatch(text) and len(signs) >= _SHORTEST_ACRONYM
    return bool(is_shaped) and all(sign in rest for sign in signs)
