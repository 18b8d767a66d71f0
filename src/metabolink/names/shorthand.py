"""Names that give chains and not a structure, and so may stand for several records."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, field

from metabolink.names import acyls, lipids
from metabolink.names.acyls import Acyl
from metabolink.names.lipid_dialects import without_run_tag
from metabolink.names.lipids import Lipid
from metabolink.names.records import Records
from metabolink.names.spelling import plain

CARNITINES, FATTY_ACIDS = "acylcarnitine codes", "fatty acid codes"  # families that a list shows
_SHARED_LENGTHS = range(16, 20)  # C18:1 is as usual for the acid as for its carnitine
_NO_DOUBLE_BOND = re.compile("[:._]0")
_LEAVES_ISOMER_OPEN = re.compile("/| or |eno(ate|ic)")
_FREE_ACID = re.compile(r"(?:f?fa|nefa|fatty acid)[ (]*c?(\d+):(\d)(?:[ (]*[nw]-?(\d+))?\)*")
_OMEGA_CODE = re.compile(r"c?(\d+):(\d)[ (]*(?:n|w|omega)-?(\d+)\)?")
_NAMED_ACID = re.compile(
    r"([a-z/-]+(?:ate|ic acid)) [(\[].*?(\d+):(\d)((?:n-?\d+(?: or \d?n?\d+)?)?)\W*"
)


@dataclass(frozen=True)
class Reading:
    """What a name was understood as. `rows` is empty where HMDB has no such record."""

    tier: str
    name: str  # the same for any way of writing it
    rows: list[int]
    is_sum: bool = False  # it is none of its records alone, even if only one is loaded
    carnitines: list[Acyl] = field(default_factory=list)
    acid: Acyl | None = None
    species: tuple[Lipid, ...] = ()


def read(text: str, records: Records, families: Set[str] = frozenset()) -> list[Reading]:
    """None, one, or two where a code may be a carnitine's or a fatty acid's.

    `families` are those that the text's list shows.
    """
    name = plain(without_run_tag(text))
    if chains := acyls.of_codes(name):
        return [
            _carnitines(chains, records) if kind == CARNITINES else _acid(chains[0], records)
            for kind in _kinds(name, chains[0], families)
        ]
    if chain := acyls.of_coded_carnitine(name):
        return [_carnitines([chain], records)]
    if code := _FREE_ACID.fullmatch(name) or _OMEGA_CODE.fullmatch(name):
        omegas = [int(code[3])] if code[3] else []
        return [_acid(Acyl(int(code[1]), int(code[2])), records, omegas)]
    if (named := _NAMED_ACID.fullmatch(name)) and _LEAVES_ISOMER_OPEN.search(name):
        chain = Acyl(int(named[2]), int(named[3]))
        if all(acyls.of_acid(stem) == chain for stem in named[1].split("/")):
            return [_acid(chain, records, [int(n) for n in re.findall(r"\d+(?!n)", named[4])])]
    return [_lipids(found, records)] if (found := lipids.of_text(text)) else []


def read_carnitine(text: str, records: Records) -> Reading | None:
    """A name that HMDB spells otherwise, or whose isomer it has."""
    if not (chain := acyls.of_carnitine(text)):
        return None
    is_one_structure = not (chain.double_bonds or chain.hydroxyls)
    name = f"{chain.code} {chain.branch} carnitine".replace("  ", " ")
    return Reading(
        "acylcarnitine", name, records.carnitines_like(chain), not is_one_structure, [chain]
    )


def family_shown(text: str) -> set[str]:
    """Screening writes C16 for the carnitine, and a fatty acid profile writes C16:0."""
    name = plain(text)
    chains = acyls.of_codes(name)
    if chains and _is_surely_carnitine(name, chains[0]):
        return {CARNITINES}
    is_shared = chains and chains[0].carbons in _SHARED_LENGTHS
    is_acid = _OMEGA_CODE.fullmatch(name) or (is_shared and _NO_DOUBLE_BOND.search(name))
    return {FATTY_ACIDS} if is_acid else set()


def _is_surely_carnitine(name: str, chain: Acyl) -> bool:
    is_bare = name == f"c{chain.carbons}" and chain.carbons < _SHARED_LENGTHS.stop
    return is_bare or chain.is_dicarboxylic or bool(chain.hydroxyls) or "(" in name


def _kinds(name: str, chain: Acyl, families: Set[str]) -> list[str]:
    is_long = chain.carbons >= _SHARED_LENGTHS.stop
    if _is_surely_carnitine(name, chain):
        return [CARNITINES]
    if _NO_DOUBLE_BOND.search(name):
        return [CARNITINES if CARNITINES in families and not is_long else FATTY_ACIDS]
    if len(shown := [kind for kind in (CARNITINES, FATTY_ACIDS) if kind in families]) == 1:
        return shown
    if chain.carbons in _SHARED_LENGTHS:
        return [CARNITINES, FATTY_ACIDS]
    return [FATTY_ACIDS if is_long else CARNITINES]


def _carnitines(chains: list[Acyl], records: Records) -> Reading:
    rows = [row for chain in chains for row in records.carnitines(chain)]
    name = "/".join(chain.code for chain in chains) + " carnitine"
    return Reading("acylcarnitine", name, rows, len(chains) > 1, carnitines=chains)


def _acid(chain: Acyl, records: Records, omegas: Sequence[int] = ()) -> Reading:
    rows = [row for row in records.fatty_acids(chain) if not omegas or records.omega(row) in omegas]
    name = f"FA {chain.carbons}:{chain.double_bonds}" + "/".join(f"n{omega}" for omega in omegas)
    return Reading("fatty acid", name, rows, acid=chain)


def _lipids(found: tuple[Lipid, ...], records: Records) -> Reading:
    pairs = [(lipid, *isomer) for lipid in found for isomer in records.lipids.isomers(lipid)]
    rows = [row for lipid, row, record in pairs if lipid.includes(record)]
    is_sum = len(found) > 1 or found[0].is_sum or not rows
    rows = rows or [
        row for lipid, row, record in pairs if lipid.includes(record, in_any_order=True)
    ]
    return Reading("lipid", ", ".join(map(str, found)), rows, is_sum, species=found)
