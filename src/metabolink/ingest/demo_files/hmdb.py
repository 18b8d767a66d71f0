"""The demo's metabolites, in the layout of HMDB 5.0."""

from __future__ import annotations

from typing import Any
from xml.etree import ElementTree

from rdkit import Chem, rdBase
from rdkit.Chem import rdMolDescriptors

from metabolink.ingest.demo_files.facts import NOTICE, facts, items

_LIPIDS, _ACIDS = "Lipids", "Organic acids"
# kind -> super class, class, and where it is usually measured
_KINDS = {
    "steroid": (_LIPIDS, "Steroids", ["Blood"]),
    "fatty acid": (_LIPIDS, "Fatty acids", ["Blood"]),
    "acylcarnitine": (_LIPIDS, "Carnitines", ["Blood"]),
    "amino acid": (_ACIDS, "Amino acids", ["Blood", "Urine"]),
    "acylglycine": (_ACIDS, "Acylglycines", ["Urine"]),
    "aromatic acid": (_ACIDS, "Aromatic acids", ["Urine"]),
    "keto acid": (_ACIDS, "Keto acids", ["Blood", "Urine"]),
    "hydroxy acid": (_ACIDS, "Hydroxy acids", ["Blood", "Urine"]),
    "diacid": (_ACIDS, "Di- and tricarboxylic acids", ["Urine"]),
    "sugar": ("Organic oxygen compounds", "Carbohydrates", ["Blood", "Urine"]),
    "ketone": ("Organic oxygen compounds", "Ketones", ["Blood", "Breath"]),
    "base": ("Organic nitrogen compounds", "Nitrogenous bases", ["Blood", "Urine"]),
    "inorganic": ("Inorganic compounds", "Non-metal compounds", ["Blood"]),
}
_PATHWAYS = {
    "00010": "Glycolysis and gluconeogenesis",
    "00020": "Citric acid cycle",
    "00052": "Galactose metabolism",
    "00071": "Fatty acid oxidation",
    "00100": "Sterol synthesis",
    "00120": "Bile acid synthesis",
    "00140": "Steroid hormone synthesis",
    "00220": "Urea cycle",
    "00230": "Purine metabolism",
    "00240": "Pyrimidine metabolism",
    "00260": "Glycine and serine metabolism",
    "00270": "Methionine metabolism",
    "00280": "Branched-chain amino acid breakdown",
    "00310": "Lysine breakdown",
    "00330": "Arginine and creatine metabolism",
    "00350": "Tyrosine metabolism",
    "00360": "Phenylalanine metabolism",
    "00380": "Tryptophan metabolism",
    "00640": "Propionate metabolism",
    "00650": "Ketone body metabolism",
    "00790": "Pterin synthesis",
}
_RAISED, _LOWERED = 4, 0.25  # stand-ins for concentrations, which say only the direction

Content = str | list[tuple[str, Any]]  # an element's text, or its children


def metabolites_xml() -> str:
    root = ElementTree.Element("hmdb", xmlns="http://www.hmdb.ca")
    diseases = facts("diseases")
    for metabolite in facts("metabolites"):
        linked = [row for row in diseases if metabolite["name"] in items(row["metabolites"])]
        _append(root, "metabolite", _record(metabolite, linked))
    ElementTree.indent(root)
    body = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {NOTICE} -->\n{body}\n'


def _append(parent: ElementTree.Element, tag: str, content: Content) -> None:
    element = ElementTree.SubElement(parent, tag)
    if isinstance(content, str):
        element.text = content
    else:
        for child in content:
            _append(element, *child)


def _record(metabolite: dict[str, str], diseases: list[dict[str, str]]) -> Content:
    super_class, chemical_class, biospecimens = _KINDS[metabolite["kind"]]
    formula, mass, inchikey = _structure(metabolite["smiles"])
    pathways = [
        ("pathway", [("name", _PATHWAYS[number]), ("kegg_map_id", f"map{number}")])
        for number in metabolite["pathways"].split()
    ]
    places = [("biospecimen", biospecimen) for biospecimen in biospecimens]
    abnormal = [
        _level(biospecimens[0], fold_change, "patient_information", row["name"])
        for row in diseases
        for fold_change in [_LOWERED if metabolite["name"] in items(row["lowered"]) else _RAISED]
    ]
    return [
        ("version", "demo"),
        ("accession", f"HMDB{metabolite['number']:0>7}"),
        ("status", "quantified"),
        ("secondary_accessions", [("accession", f"HMDB{metabolite['number']:0>5}")]),
        ("name", metabolite["name"]),
        ("synonyms", [("synonym", synonym) for synonym in items(metabolite["synonyms"])]),
        ("chemical_formula", formula),
        ("monisotopic_molecular_weight", mass),
        ("cas_registry_number", metabolite["cas"]),
        ("smiles", metabolite["smiles"]),
        ("inchikey", inchikey),
        ("taxonomy", [("super_class", super_class), ("class", chemical_class)]),
        ("biological_properties", [("biospecimen_locations", places), ("pathways", pathways)]),
        ("normal_concentrations", [_level(biospecimens[0], 1, "subject_condition", "Normal")]),
        ("abnormal_concentrations", abnormal),
        (
            "diseases",
            [("disease", [("name", row["name"]), ("omim_id", row["omim_id"])]) for row in diseases],
        ),
        ("kegg_id", metabolite["kegg_id"]),
        (
            "protein_associations",
            [("protein", [("gene_name", gene)]) for gene in metabolite["genes"].split()],
        ),
    ]


def _level(biospecimen: str, value: float, tag: str, condition: str) -> tuple[str, Content]:
    measured = [("concentration_value", str(value)), ("concentration_units", "times normal")]
    return "concentration", [("biospecimen", biospecimen), *measured, (tag, condition)]


def _structure(smiles: str) -> tuple[str, str, str]:
    """Formula, mass and InChIKey. A structure drawn without its stereochemistry gets no key."""
    molecule = Chem.MolFromSmiles(smiles)
    is_exact = all(
        element.specified == Chem.StereoSpecified.Specified
        for element in Chem.FindPotentialStereo(molecule)
    )
    with rdBase.BlockLogs():
        inchikey = Chem.MolToInchiKey(molecule) if is_exact else ""
    mass = rdMolDescriptors.CalcExactMolWt(molecule)
    return rdMolDescriptors.CalcMolFormula(molecule), f"{mass:.4f}", inchikey
