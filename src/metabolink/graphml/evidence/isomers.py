"""Says how two compounds are related where their fingerprints cannot tell them apart."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple


class Structure(NamedTuple):
    smiles: str  # canonical, like the next
    without_stereo: str
    formula: str


def isomerism(smiles: str, other_smiles: str) -> str | None:
    """The words between the two compounds' names, or None if they are no isomers."""
    one, other = _structure(smiles), _structure(other_smiles)
    if one is None or other is None or one.formula != other.formula:
        return None
    if one.without_stereo != other.without_stereo:
        return "is an isomer of"
    if one.smiles == other.smiles:
        return "has the same structure as"
    if one.without_stereo in (one.smiles, other.smiles):  # one leaves its configuration open
        return "is the same as, or a stereoisomer of,"
    return "is a stereoisomer of"


@lru_cache(maxsize=10_000)
def _structure(smiles: str) -> Structure | None:
    from rdkit import Chem, rdBase
    from rdkit.Chem.rdMolDescriptors import CalcMolFormula

    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles) if smiles else None
    if molecule is None:
        return None
    canonical = Chem.MolToSmiles(molecule)
    Chem.RemoveStereochemistry(molecule)
    return Structure(canonical, Chem.MolToSmiles(molecule), CalcMolFormula(molecule))
