"""The classes of compounds that sources give as markers, told from a name or a record."""

from __future__ import annotations

import re
from functools import cache

from metabolink.names import acyls, lipids
from metabolink.names.abbreviations import read_table
from metabolink.names.acyls import Acyl
from metabolink.names.compound_keys import DIPEPTIDE, spelt_peptide
from metabolink.names.lipids import Lipid
from metabolink.names.shorthand import Reading
from metabolink.names.spelling import LONGEST_NAME, plain

# The fewest carbons of each.
_MEDIUM_CHAIN, _LONG_CHAIN, _VERY_LONG_CHAIN = 6, 13, 23
_BY_LIPID_CLASS = {
    "TG": "triglycerides",
    "CL": "cardiolipins",
    "MLCL": "monolysocardiolipins",
    "SM": "sphingomyelins",
    "Cer": "ceramides",
    "SHexCer": "sulfatides",
    "Hex3Cer": "globotriaosylceramides",
}


def of_reading(reading: Reading) -> frozenset[str]:
    """Of several that come as one, the first is the one that the kit means."""
    if reading.acid:
        return frozenset(_of_acid(reading.acid, ""))
    if reading.carnitines:
        return frozenset(_of_carnitine(reading.carnitines[0]))
    return frozenset(_of_lipid(reading.species[0]))


def of_name(text: str, sub_class: str | None = None) -> frozenset[str]:
    """`sub_class` is HMDB's, where there is a record."""
    if len(text) > LONGEST_NAME:
        return frozenset()
    if lipid := lipids.of_record(text):
        return frozenset(_of_lipid(lipid))
    name = re.sub(r"( \(.*\)| \[.*\]| \d)$", "", plain(text).replace("_", " "))
    name = re.sub(r"ic acid\b", "ate", name)
    found = {
        key
        for key, names, sub_classes in _patterns()
        if names.search(name) or sub_class in sub_classes
    }
    if chain := acyls.of_carnitine(name):
        found |= _of_carnitine(chain)
    elif chain := acyls.of_acid(name):
        found |= _of_acid(chain, name)
    elif acyls.of_conjugate(name, "glycine"):
        found.add("acylglycines")
    elif peptide := DIPEPTIDE.fullmatch(spelt_peptide(name)):
        found |= {"gamma-glutamyl-amino-acids" if peptide[1] else "dipeptides"}
        found |= {"imidodipeptides"} if name.endswith(("proline", "-pro")) else set()
    return frozenset(found)


def _length(chain: Acyl) -> str:
    if chain.carbons < _MEDIUM_CHAIN:
        return "short-chain"
    return "medium-chain" if chain.carbons < _LONG_CHAIN else "long-chain"


def _is_very_long(carbons: int, double_bonds: int) -> bool:
    """Polyunsaturated ones are left out: they are not what builds up when peroxisomes fail."""
    return carbons >= _VERY_LONG_CHAIN and double_bonds <= 1


def _of_carnitine(chain: Acyl) -> set[str]:
    found = {"acylcarnitines"}
    if _is_very_long(chain.carbons, chain.double_bonds):
        return found | {"very-long-chain-fatty-acids"}
    if chain.is_dicarboxylic:
        return found | {"dicarboxylic-acylcarnitines"}
    found.add(f"{_length(chain)}-acylcarnitines")
    return found | {"hydroxyacylcarnitines"} if chain.hydroxyls else found


def _of_acid(chain: Acyl, name: str) -> set[str]:
    length = _length(chain)
    if length == "short-chain" or (chain.branch and length == "medium-chain"):
        return {"organic-acids"}
    if chain.is_dicarboxylic and chain.hydroxyls:
        return {"3-hydroxydicarboxylic-acids"} if name.startswith("3-") else set()
    if chain.is_dicarboxylic:
        return {"dicarboxylic-acids", f"{length}-dicarboxylic-acids"}
    if chain.hydroxyls:
        return {"hydroxy-fatty-acids"}
    if _is_very_long(chain.carbons, chain.double_bonds):
        return {"fatty-acids", "very-long-chain-fatty-acids"}
    return {"fatty-acids", f"{length}-fatty-acids"}


def _of_lipid(lipid: Lipid) -> set[str]:
    found = {_BY_LIPID_CLASS[lipid.lipid_class]} if lipid.lipid_class in _BY_LIPID_CLASS else set()
    if re.fullmatch(r"G[MDTQ]\d", lipid.lipid_class):
        found.add("gangliosides")
    if lipid.is_ether:
        found.add("ether-lipids")
        # A sum with a double bond does not say whether that is the ether's.
        if any(chain.ether == "P" for chain in lipid.chains) or (
            lipid.is_sum and lipid.double_bonds
        ):
            found.add("plasmalogens")
    if any(_is_very_long(chain.carbons, chain.double_bonds) for chain in lipid.chains):
        is_screened = lipid.lipid_class == "LPC"  # C26:0-lysoPC is how labs measure the class
        found.add("very-long-chain-fatty-acids" if is_screened else "very-long-chain-lipids")
    return found


@cache
def _patterns() -> list[tuple[str, re.Pattern[str], list[str]]]:
    return [
        (
            row["class"],
            _pattern(row["class"], row["names"]),
            list(filter(None, row["sub classes"].split("|"))),
        )
        for row in read_table("compound_classes.tsv")
    ]


def _pattern(key: str, names: str) -> re.Pattern[str]:
    """An entry may also be the class itself: "total bile acids"."""
    own_name = f"^(total )?{key.replace('-', '[- ]')}?$"
    return re.compile(f"{own_name}|{names}" if names else own_name)
