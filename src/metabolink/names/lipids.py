"""Lipid shorthand at every level, from a sum composition to the places of double bonds."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.names.lipid_dialects import as_shorthand

Composition = tuple[str, int, int, int, bool]

# HMDB's heads and Goslin's, as a class and the variety of it that the head names.
_HEADS = {
    **{
        f"lyso{head.lower()}": (f"L{head}", "")
        for head in ["PC", "PE", "PA", "PI", "PS", "PG", "SM"]
    },
    **dict.fromkeys(["glccer", "glucosylceramide"], ("HexCer", "glucosyl")),
    **dict.fromkeys(["galcer", "galactosylceramide"], ("HexCer", "galactosyl")),
    **dict.fromkeys(["laccer", "lactosylceramide", "lactosyceramide"], ("Hex2Cer", "lactosyl")),
    "galabiosylceramide": ("Hex2Cer", "galabiosyl"),
    "trihexosylceramide": ("Hex3Cer", ""),
    "tetrahexosylceramide": ("Hex4Cer", ""),
    "3-o-sulfogalactosylceramide": ("SHexCer", ""),
}
_GANGLIOSIDE = re.compile(r"(?:ganglioside )?(g[amdtq]\d)([abc]?)")
_SPHINGOLIPID = re.compile(r".*Cer|L?SM|G[AMDTQ]\d")
_BASE_OXYGENS = {"m": 1, "d": 2, "t": 3}
_CHAINS_IN = {
    **dict.fromkeys(["MG", "CE", "LPC", "LPE", "LPA", "LPI", "LPS", "LPG", "LSM"], 1),
    **dict.fromkeys(["DG", "PC", "PE", "PA", "PI", "PS", "PG", "PGP", "PIP", "PIP2", "PIP3"], 2),
    **dict.fromkeys(["SM", "Cer", "HexCer", "Hex2Cer", "Hex3Cer", "Hex4Cer", "SHexCer"], 2),
    **{f"G{series}{number}": 2 for series in "AMDTQ" for number in "123"},
    **{"CDP-DG": 2, "TG": 3, "MLCL": 3, "CL": 4},
}
_REGULAR = re.compile(r"(?P<head>[^()]+?)(?: ?\((?P<bracketed>.+)\)(?:\[rac\])?| (?P<bare>\S+))")
# Goslin's time grows with the cube of a name's length, so it sees only what is shaped like a lipid.
_SHAPE = re.compile(r"[A-Za-z][\w -]{0,20}\(?[\w-]{0,3}\d:\d\S{0,24}( ?\[M.*)?")
_GOSLIN_SUM = re.compile(
    r"(?P<head>\S+) (?:(?P<ether>O)-)?(?P<carbons>\d+):(?P<bonds>\d+)(?:;O(?P<oxygens>\d*))?"
    r"(?:\[M(?!\[).*)?"
)
_REGULAR_CHAIN = re.compile(
    r"(?P<mark>[OPopia]-|[mdt])?(?:(?P<first>\d+[EZ])-)?(?P<carbons>\d+):(?P<bonds>\d+)"
    r"(?P<ether>e)?(?:n\d+|\((?P<places>[\dEZ,]+)\))?"
    r"(?P<hydroxyl>\(OH\))?(?:;O?(?P<oxygens>\d))?"
)


@dataclass(frozen=True, order=True)
class Chain:
    carbons: int
    double_bonds: int = 0
    ether: str = ""  # O for an alkyl chain, P for a plasmalogen's alkenyl
    places: frozenset[str] = field(default=frozenset(), compare=False)  # such as 9Z

    def __str__(self) -> str:
        return f"{self.ether and self.ether + '-'}{self.carbons}:{self.double_bonds}"

    def allows(self, other: Chain) -> bool:
        return self == other and self.places in (frozenset(), other.places)


@dataclass(frozen=True)
class Lipid:
    lipid_class: str
    variety: str  # such as the sugar of a hexosylceramide; empty where not named
    carbons: int
    double_bonds: int  # with that of a plasmalogen's ether
    oxygens: int  # beyond those of the class
    is_ether: bool
    chains: tuple[Chain, ...]  # as far as they are named; an empty position has no carbons
    is_sum: bool = False  # some chain is not named
    is_ordered: bool = True

    def __str__(self) -> str:
        """In shorthand, without positions."""
        base = "d" if _SPHINGOLIPID.fullmatch(self.lipid_class) else ""
        head = f"{self.variety} {self.lipid_class} {base}".lstrip()
        oxygens = "(OH)" * self.oxygens if self.oxygens >= 0 else " (deoxy)"
        if not self.is_sum:
            chains = ("/" if self.is_ordered else "_").join(map(str, self.named_chains))
            return f"{head}{chains}{oxygens}"
        known = "".join(f" with {chain}" for chain in self.chains)
        return f"{head}{'O-' * self.is_ether}{self.carbons}:{self.double_bonds}{known}{oxygens}"

    @property
    def composition(self) -> Composition:
        return self.lipid_class, self.carbons, self.double_bonds, self.oxygens, self.is_ether

    @property
    def named_chains(self) -> list[Chain]:
        return [chain for chain in self.chains if chain.carbons]

    @property
    def species(self) -> Hashable:
        """What sets it apart from others of its composition. A sphingoid base stays first."""
        is_sphingolipid = _SPHINGOLIPID.fullmatch(self.lipid_class)
        return self.variety, *(self.chains if is_sphingolipid else sorted(self.named_chains))

    def includes(self, record: Lipid, in_any_order: bool = False) -> bool:
        if self.composition != record.composition or self.variety not in ("", record.variety):
            return False
        is_sphingolipid = _SPHINGOLIPID.fullmatch(self.lipid_class)
        if self.is_ordered and (is_sphingolipid or not in_any_order):
            return all(map(Chain.allows, self.chains, record.chains))
        left = list(record.chains)
        for chain in sorted(self.named_chains, key=lambda chain: not chain.places):
            if (at := next((n for n, c in enumerate(left) if chain.allows(c)), None)) is None:
                return False
            del left[at]
        return True


class LipidIndex:
    """HMDB's lipids by composition. A class is read only when it is first asked for."""

    def __init__(self, names: pa.Array) -> None:
        rows = pc.indices_nonzero(pc.match_substring_regex(names, r"\(.*\d:\d"))
        self._names = names.take(rows)
        self._rows = rows
        self._heads = pc.replace_substring_regex(self._names, r" ?\(.*", "")
        self._heads_by_class = defaultdict(list)
        for head in pc.unique(self._heads).to_pylist():
            self._heads_by_class[_class_of(head)[0]].append(head)
        self._of_class = cache(self._read_class)
        self._by_chains = cache(self._group_by_chains)

    def isomers(self, lipid: Lipid) -> list[tuple[int, Lipid]]:
        return self._of_class(lipid.lipid_class).get(lipid.composition, [])

    def same_chains(self, lipid: Lipid) -> list[int]:
        """The rows that differ from it only in the places of chains and double bonds."""
        return self._by_chains(lipid.composition).get(lipid.species, [])

    def _group_by_chains(self, composition: Composition) -> dict[Hashable, list[int]]:
        found = defaultdict(list)
        for row, isomer in self._of_class(composition[0]).get(composition, []):
            found[isomer.species].append(row)
        return found

    def _read_class(self, lipid_class: str) -> dict[Composition, list[tuple[int, Lipid]]]:
        heads = pa.array(self._heads_by_class.get(lipid_class, []), pa.string())
        chosen = pc.is_in(self._heads, heads)
        rows, names = (
            pc.filter(column, chosen).to_pylist() for column in (self._rows, self._names)
        )
        found = defaultdict(list)
        for row, name in zip(rows, names, strict=True):
            if lipid := of_record(name):
                found[lipid.composition].append((row, lipid))
        return found


def of_record(name: str) -> Lipid | None:
    """The lipid that HMDB's name gives, where it names all the chains."""
    lipid = _regular(name) if "(" in name else None
    return lipid if lipid and not lipid.is_sum else None


@lru_cache(maxsize=20_000)
def of_text(text: str) -> tuple[Lipid, ...]:
    """The lipids that a name stands for: none, one, or several that a platform reports as one."""
    found = (_regular(name) or _by_goslin(name) for name in as_shorthand(text))
    return tuple(filter(None, found))


def _regular(name: str) -> Lipid | None:
    """The plainest shorthand, which is all of HMDB's. Goslin takes milliseconds for each name."""
    found = _REGULAR.fullmatch(name)
    if not found or (lipid_class := _class_of(found["head"]))[0] not in _CHAINS_IN:
        return None
    written = found["bracketed"] or found["bare"]
    read = [chain for part in re.split("[/_]", written) if (chain := _regular_chain(part))]
    if len(read) != len(re.split("[/_]", written)):
        return None
    chains = tuple(chain for chain, _ in read)
    return _lipid(*lipid_class, chains, sum(oxygens for _, oxygens in read), "/" in written)


def _lipid(
    lipid_class: str, variety: str, chains: tuple[Chain, ...], oxygens: int, is_ordered: bool
) -> Lipid | None:
    """With fewer chains than the class has, the largest is the sum of the rest: "TG 16:0_34:2"."""
    named = sorted(chain for chain in chains if chain.carbons)
    expected = _CHAINS_IN.get(lipid_class, len(named))
    if not named or len(named) > expected:
        return None
    if len(named) < expected and len(named) < len(chains) and is_ordered:
        # An empty position is named outright: PC(16:0/0:0) is a lysolipid.
        lyso = f"L{lipid_class}"
        return _lipid(lyso, variety, chains, oxygens, True) if lyso in _CHAINS_IN else None
    is_sum = len(named) < expected
    if _SPHINGOLIPID.fullmatch(lipid_class):  # its base has two unless the name says otherwise
        oxygens = oxygens - _BASE_OXYGENS["d"] if oxygens else 0
    return Lipid(
        lipid_class,
        variety,
        sum(chain.carbons for chain in named),
        sum(chain.double_bonds + (chain.ether == "P") for chain in named),
        oxygens,
        any(chain.ether for chain in named),
        tuple(named[:-1]) if is_sum else chains,
        is_sum,
        is_ordered and not is_sum,
    )


@cache
def _regular_chain(text: str) -> tuple[Chain, int] | None:
    """The chain and its oxygens."""
    if not (found := _REGULAR_CHAIN.fullmatch(text)):
        return None
    mark = found["mark"] or ""
    ether = mark[0].upper() if mark.upper() in ("O-", "P-") else "O" * bool(found["ether"])
    places = frozenset(re.findall(r"\d+[EZ]", found["places"] or found["first"] or ""))
    chain = Chain(int(found["carbons"]), int(found["bonds"]), ether, places)
    return chain, _BASE_OXYGENS.get(mark, 0) + bool(found["hydroxyl"]) + int(found["oxygens"] or 0)


@cache
def _class_of(head: str) -> tuple[str, str]:
    if ganglioside := _GANGLIOSIDE.fullmatch(head.lower()):
        return ganglioside[1].upper(), ganglioside[2]
    known = next((name for name in _CHAINS_IN if name.lower() == head.lower()), head)
    return _HEADS.get(head.lower(), (known, ""))


@cache
def _grammars() -> list[Any]:
    """Not those of HMDB's names and of spelt-out acids, which are read here."""
    from pygoslin.parser import Parser

    kinds = ("Shorthand", "Goslin", "LipidMaps", "SwissLipids")
    return [getattr(Parser, f"{kind}Parser")() for kind in kinds]


def _parse(name: str) -> tuple[Any, str] | None:
    """Goslin's lipid, and its name at the level of a sum composition."""
    for grammar in _grammars():
        with suppress(Exception):  # for a name that it half understands, it raises plain ones too
            parsed = grammar.parse(name)
            return parsed.lipid, parsed.get_lipid_string(type(parsed.lipid.info.level).SPECIES)
    return None


def _by_goslin(name: str) -> Lipid | None:
    is_shaped = _SHAPE.fullmatch(name) and name.count("(") == name.count(")")
    if not (found := _parse(name) if is_shaped else None):
        return None
    parsed, species = found
    # It counts cholesterol's own carbons in an ester.
    total = _GOSLIN_SUM.fullmatch(species.replace("SE 27:1/", "CE "))
    if not total:  # an isotope-labelled standard, or a modification that HMDB's names do not have
        return None
    own_class = _class_of(re.split(r" ?\(| (?=\S*\d:)", name)[0])
    lipid_class = own_class if own_class[0] in _CHAINS_IN else _class_of(total["head"])
    whole = Chain(int(total["carbons"]), int(total["bonds"]), total["ether"] or "")
    chains = tuple(map(_goslin_chain, parsed.fa_list)) or (whole,)
    oxygens = 0 if total["oxygens"] is None else int(total["oxygens"] or 1)
    lipid = _lipid(*lipid_class, chains, oxygens, "/" in name)
    return lipid if lipid and lipid.carbons == whole.carbons else None


def _goslin_chain(chain: Any) -> Chain:
    ether = {"ETHER_PLASMANYL": "O", "ETHER_PLASMENYL": "P"}.get(chain.lipid_FA_bond_type.name, "")
    bonds = chain.double_bonds if isinstance(chain.double_bonds, dict) else {}
    places = frozenset(f"{place}{shape}" for place, shape in bonds.items() if shape)
    return Chain(chain.num_carbon, chain.db_num(), ether, places)
