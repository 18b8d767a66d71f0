"""Acyl chains, as the names and codes of fatty acids and acylcarnitines give them."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from metabolink.names.spelling import plain


@dataclass(frozen=True)
class Acyl:
    carbons: int
    double_bonds: int = 0
    hydroxyls: int = 0
    is_dicarboxylic: bool = False
    branch: str = ""  # empty for a straight chain

    @property
    def code(self) -> str:
        """As newborn screening writes it. Isomers share one."""
        bonds = f":{self.double_bonds}" if self.double_bonds else ""
        return f"C{self.carbons}{bonds}{'-DC' * self.is_dicarboxylic}{'-OH' * self.hydroxyls}"


_NUMERALS = (
    "eth prop but pent hex hept oct non dec undec dodec tridec tetradec pentadec hexadec heptadec "
    "octadec nonadec eicos heneicos docos tricos tetracos pentacos hexacos heptacos octacos"
)
_CARBONS = {stem: carbons for carbons, stem in enumerate(_NUMERALS.split(), 2)} | {"icos": 20}
_TIMES = {"": 1, "di": 2, "tri": 3, "tetra": 4, "penta": 5, "hexa": 6}
_SATURATED = {
    **{"acet": 2, "propion": 3, "butyr": 4, "valer": 5, "capro": 6, "enanth": 7, "capryl": 8},
    **{"pelargon": 9, "capr": 10, "laur": 12, "myrist": 14, "palmit": 16, "margar": 17},
    **{"stear": 18, "arachid": 20, "behen": 22, "lignocer": 24, "cerot": 26},
}
_UNSATURATED = {
    **{"acryl": (3, 1), "croton": (4, 1), "myristole": (14, 1), "palmitole": (16, 1)},
    **{"ole": (18, 1), "elaid": (18, 1), "vaccen": (18, 1), "linole": (18, 2)},
    **{"linoelaid": (18, 2), "linolen": (18, 3), "stearidon": (18, 4), "gondo": (20, 1)},
    **{"dihomolinole": (20, 2), "dihomolinolen": (20, 3), "mead": (20, 3), "arachidon": (20, 4)},
    **{"eruc": (22, 1), "adren": (22, 4), "cervon": (22, 6), "nervon": (24, 1), "ximen": (26, 1)},
}
_DICARBOXYLIC = {
    **{"malon": 3, "succin": 4, "glutar": 5, "adip": 6, "pimel": 7, "suber": 8, "azela": 9},
    **{"sebac": 10},
}
_TRIVIAL = {
    **{stem: Acyl(carbons) for stem, carbons in _SATURATED.items()},
    **{stem: Acyl(*chain) for stem, chain in _UNSATURATED.items()},
    **{stem: Acyl(carbons, is_dicarboxylic=True) for stem, carbons in _DICARBOXYLIC.items()},
    "glutacon": Acyl(5, 1, is_dicarboxylic=True),
    "tigl": Acyl(5, 1, branch="methyl"),
    "pival": Acyl(5, branch="dimethyl"),
    "valpro": Acyl(8, branch="propyl"),
    "pristan": Acyl(19, branch="tetramethyl"),
    "phytan": Acyl(20, branch="tetramethyl"),
}
_POSITIONS = re.compile(r"cis|trans|all|alpha|beta|gamma|omega|dl|mono|ester|[dlnorsez]")
_SUBSTITUENT = re.compile(r"(di|tri|tetra|)(hydroxy|oh|methyl|ethyl|anteiso|iso)")
_SYSTEMATIC = re.compile(rf"({'|'.join(_CARBONS)})(?:an|a?({'|'.join(_TIMES)})en)(e?di)?o?")
_ADDED_CARBONS = {"methyl": 1, "ethyl": 2}
_ESTER = re.compile(r"\w+yl \w+ate")
_CODE = re.compile(r"c ?(\d\d?)(?:[:._](\d))?((?:[-._ ]?(?:oh|dc|m))*)")
_CARNITINE_WORD = re.compile(r"\b(?:(?:acyl[- ]?)?carnitine|car|acar|acca|ac)(?![a-z])")
_AFTER_CARNITINE_WORD = re.compile(r"c?(dc)?(\d\d?)(?::(\d))?((?:[-;( ]*(?:oh?|dc|m)\)?)*)")


def of_acid(name: str) -> Acyl | None:
    """The chain of "3-hydroxydecanoic acid" or "palmitoleate"."""
    found = re.fullmatch(r"(.+?)(icacid|ate)", _letters(name))
    return _chain(found[1]) if found and not _ESTER.fullmatch(plain(name)) else None


def of_radical(name: str) -> Acyl | None:
    """The chain of "palmitoyl"."""
    return of_conjugate(name, "")


def of_conjugate(name: str, partner: str) -> Acyl | None:
    """The chain of "hexanoylglycine", where the partner is "glycine"."""
    found = re.fullmatch(rf"(.+?)(yl|ic|icacid|(?<=en)){partner}", _letters(name))
    return _chain(found[1]) if found else None


def of_carnitine(name: str) -> Acyl | None:
    if "carnitine" not in name.lower():
        return None
    return of_conjugate(name, "carnitine") or of_coded_carnitine(name)


def as_assayed(name: str) -> str:
    """A record's name, or its code where the name would mislead.

    Sources file C16-OH under 2-hydroxyhexadecanoylcarnitine, an isomer that an assay cannot tell
    from the 3-hydroxy form that patients make.
    """
    place = re.search(r"(\d+)-hydroxy", name.lower())
    chain = of_carnitine(name) if place and place[1] != "3" else None
    return f"{chain.code} carnitine" if chain else name


def of_coded_carnitine(name: str) -> Acyl | None:
    """The chain of a code beside a word for carnitine: "CAR 16:1", "C5-DC acylcarnitine"."""
    rest, words = _CARNITINE_WORD.subn("", plain(name))
    rest = rest.strip("-_ ")
    rest = rest[1:-1] if rest.startswith("(") and rest.endswith(")") else rest
    code = _AFTER_CARNITINE_WORD.fullmatch(rest) if words == 1 else None
    return _coded(code[2], code[3], (code[1] or "") + code[4]) if code else None


def of_codes(text: str) -> list[Acyl]:
    """The chains of "C14:1", or of several that a kit cannot tell apart: "C3-DC (C4-OH)"."""
    parts = re.split(r" ?[(/+\\] ?|\.\.", plain(text).rstrip(")."))
    codes = [_CODE.fullmatch(part) for part in parts]
    chains = [_coded(*code.groups()) for code in codes if code]
    is_ratio = "/" in text and not all(c.hydroxyls or c.is_dicarboxylic for c in chains)
    return chains if all(codes) and not is_ratio else []


def _coded(carbons: str, double_bonds: str | None, marks: str) -> Acyl:
    return Acyl(
        int(carbons) + marks.count("m"), int(double_bonds or 0), marks.count("o"), "dc" in marks
    )


def _letters(name: str) -> str:
    """Without locants and stereo marks, which leave a chain's code the same."""
    text = re.sub(r"3-methylbut(yr|an)", "isovaler", plain(name))
    text = re.sub(r"2-methylprop(ion|an)", "isobutyr", text)
    return "".join(word for word in re.findall("[a-z]+", text) if not _POSITIONS.fullmatch(word))


def _chain(stem: str) -> Acyl | None:
    if chain := _TRIVIAL.get(stem) or _TRIVIAL.get(stem.removesuffix("o")):
        return chain
    if found := _SYSTEMATIC.fullmatch(stem):
        double_bonds = 0 if found[2] is None else _TIMES[found[2]]
        return Acyl(_CARBONS[found[1]], double_bonds, is_dicarboxylic=bool(found[3]))
    first = _SUBSTITUENT.match(stem)
    if not first or not (chain := _chain(stem[first.end() :])):
        return None
    times, group = _TIMES[first[1]], first[2]
    if group in ("hydroxy", "oh"):
        return replace(chain, hydroxyls=chain.hydroxyls + times)
    carbons = chain.carbons + times * _ADDED_CARBONS.get(group, 0)
    return replace(chain, carbons=carbons, branch=first[0] + chain.branch)
