"""Names with a qualifier in brackets or after a comma: "alanine (beta)", "glutathione, reduced".

The qualifier is made part of the name. It is dropped only if it leaves the compound the same.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from metabolink.names import acyls
from metabolink.names.resolver import Entity, Match
from metabolink.names.spelling import plain

_REDOX_STATES = {"ox": "oxidized", "oxidised": "oxidized", "red": "reduced"}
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
_CHAINS = re.compile(
    r"(?:(?=c)|(?=\w*:))[acdit]?(\d+)(?::(\d))?(?: ?n-?\d+|-?(?:\d-)?(?:oh|dc|m))*"
)
# Names that spell their own chains out, so that chains in brackets only repeat them.
_SPELT_OUT = re.compile(
    r"^(?!.*(phosph|fatty|sulf)).*(ate|ic acid)$"
    r"|oyl|acetyl|yl[- ]?(carnitine|glycine)|sphing[ao][ns]ine|amide$"
)
_SHORTEST_ACRONYM, _LONGEST_ACRONYM = 3, 6  # in lower case, a longer one may be a word


@dataclass(frozen=True)
class _Qualified:
    stem: str
    qualifier: str

    def joined(self) -> list[str]:
        part = self.qualifier.strip("- ").removesuffix(" form")
        part = _REDOX_STATES.get(part.lower(), part)
        stem = self.stem
        if re.search(r"\d:\d", stem + part):  # chains stay where they are
            return [f"{stem}({self.qualifier})"]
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
    readings = {text: parts.joined() for text, parts in split.items()}
    pieces = [piece for parts in split.values() for piece in (parts.stem, parts.qualifier)]
    whole = match_whole([reading for group in readings.values() for reading in group])
    found = match_whole(pieces)
    stems = [parts.stem for parts in split.values() if not found[parts.stem].tier]
    found |= match_qualified(stems, match_whole, synonyms)
    matches = {}
    for text, parts in split.items():
        stem = found[parts.stem]
        if honoured := next(
            (whole[r] for r in readings[text] if whole[r].stands_for or whole[r].entities), None
        ):
            matches[text] = replace(honoured, text=text, tier="spelling")
        elif stem.tier:
            matches[text] = _without_qualifier(text, stem, found[parts.qualifier], synonyms)
    return matches


def _split(text: str) -> _Qualified | None:
    text = " ".join(text.split()).rstrip("* ")
    for pattern in _QUALIFIED:
        if parts := pattern.fullmatch(text):
            return _Qualified(parts[1], parts[2].strip())
    return None


def _without_qualifier(
    text: str, stem: Match, qualifier: Match, synonyms: Callable[[Entity], list[str]]
) -> Match:
    tier = "spelling" if stem.tier == "name" else stem.tier
    records = stem.members or stem.entities
    both = [entity for entity in records if entity in (qualifier.members or qualifier.entities)]
    if both and not stem.stands_for:
        return Match(text, both, tier)
    name = plain(stem.text)
    listed = set() if not records or qualifier.entities else set(map(plain, synonyms(records[0])))
    if both or all(
        _changes_nothing(plain(note), name)
        or plain(note) in listed
        or (not qualifier.entities and _is_acronym(note, name))
        for note in qualifier.text.split("; ")
    ):
        return replace(stem, text=text, tier=tier)
    if not records:
        return Match(text)
    refusal = f"not taken for {records[0]}: '{qualifier.text}' may make it another compound"
    return Match(text, refusal=refusal)


def _changes_nothing(note: str, name: str) -> bool:
    if chains := _CHAINS.fullmatch(note):
        acid = acyls.of_acid(name)
        agrees = not acid or (acid.carbons, acid.double_bonds) == (
            int(chains[1]),
            int(chains[2] or 0),
        )
        return agrees and bool(_SPELT_OUT.search(name))
    return all(_CIRCUMSTANCE.fullmatch(word) for word in re.split(r"[,;]? +", note))


def _is_acronym(text: str, name: str) -> bool:
    """Whether it starts as a word of the name does, and has the name's digits and letters."""
    letters = re.findall("[a-z]", text.lower())
    longest = _LONGEST_ACRONYM if text != text.lower() else _SHORTEST_ACRONYM
    if (
        " " in text
        or not sum(map(str.isalnum, text)) >= _SHORTEST_ACRONYM
        or len(letters) > longest
    ):
        return False
    start = re.search(rf"\b{letters[0]}", name) if letters else None
    rest = iter(name[start.start() :] if start else "")
    has_digits = set(re.findall(r"\d+", text)) <= set(re.findall(r"\d+", name))
    return bool(start) and has_digits and all(letter in rest for letter in letters)
