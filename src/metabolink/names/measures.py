"""Readable names for the NMR measures of Nightingale Health's platform, from their labels."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import pyarrow as pa


@dataclass(frozen=True)
class Measure:
    name: str
    labels: tuple[str, ...] = ()  # Nightingale's other labels; the current one first
    hmdb_id: str | None = None  # only where the measure is that one compound


_NAMED = {
    "AcAce": Measure("Acetoacetate", (), "HMDB0000060"),
    "Ace": Measure("Acetate", (), "HMDB0000042"),
    "Acetone": Measure("Acetone", (), "HMDB0001659"),
    "Ala": Measure("Alanine", (), "HMDB0000161"),
    "bOHBut": Measure("3-Hydroxybutyrate", ("bOHbutyrate", "b_hydroxybutyrate"), "HMDB0000011"),
    "Cit": Measure("Citrate", (), "HMDB0000094"),
    "Crea": Measure("Creatinine", (), "HMDB0000562"),
    "DHA": Measure("Docosahexaenoic acid", (), "HMDB0002183"),
    "Glc": Measure("Glucose", (), "HMDB0000122"),
    "Gln": Measure("Glutamine", (), "HMDB0000641"),
    "Glol": Measure("Glycerol", (), "HMDB0000131"),
    "Gly": Measure("Glycine", (), "HMDB0000123"),
    "His": Measure("Histidine", (), "HMDB0000177"),
    "Ile": Measure("Isoleucine", (), "HMDB0000172"),
    "LA": Measure("Linoleic acid", (), "HMDB0000673"),
    "Lac": Measure("Lactate", (), "HMDB0000190"),
    "Leu": Measure("Leucine", (), "HMDB0000687"),
    "Phe": Measure("Phenylalanine", (), "HMDB0000159"),
    "Pyr": Measure("Pyruvate", (), "HMDB0000243"),
    "Tyr": Measure("Tyrosine", (), "HMDB0000158"),
    "Val": Measure("Valine", (), "HMDB0000883"),
    "Alb": Measure("Albumin"),
    "ApoA1": Measure("Apolipoprotein A1"),
    "ApoB": Measure("Apolipoprotein B"),
    "CLA": Measure("Conjugated linoleic acids"),
    "DAG": Measure("Diacylglycerols"),
    "EstC": Measure("Esterified cholesterol", ("Total_CE", "Est_C", "Esterified_C")),
    "FALen": Measure("Mean chain length of fatty acids"),
    "FAw3": Measure("Omega-3 fatty acids", ("Omega_3",)),
    "FAw6": Measure("Omega-6 fatty acids", ("Omega_6",)),
    "FreeC": Measure("Free cholesterol", ("Total_FC", "Free_C")),
    "Gp": Measure("Glycoprotein acetyls", ("GlycA",)),
    "MUFA": Measure("Monounsaturated fatty acids"),
    "PC": Measure("Phosphatidylcholines", ("Phosphatidylc",)),
    "PUFA": Measure("Polyunsaturated fatty acids"),
    "Remnant.C": Measure("Remnant cholesterol"),
    "Serum.C": Measure("Total cholesterol", ("Total_C",)),
    "Serum.TG": Measure("Total triglycerides", ("Total_TG",)),
    "SFA": Measure("Saturated fatty acids", ("SAFA",)),
    "SM": Measure("Sphingomyelins"),
    "TotCho": Measure("Total cholines", ("Cholines",)),
    "TotFA": Measure("Total fatty acids", ("Total_FA",)),
    "TotPG": Measure("Phosphoglycerides", ("Phosphoglyc", "PG")),
    "UnsatDeg": Measure("Unsaturation of fatty acids", ("Unsaturation", "UnSat")),
}
_SIZES = {
    "XXL": "extremely large",
    "XL": "very large",
    "L": "large",
    "M": "medium",
    "S": "small",
    "XS": "very small",
}
_PARTICLES = {"VLDL", "IDL", "LDL", "HDL", "HDL2", "HDL3"}
_CONTENTS = {
    "C": "Cholesterol in {}",
    "CE": "Cholesteryl esters in {}",
    "FC": "Free cholesterol in {}",
    "TG": "Triglycerides in {}",
    "PL": "Phospholipids in {}",
    "L": "Total lipids in {}",
    "P": "Concentration of {} particles",
    "D": "Mean diameter of {} particles",
}
_SUBCLASSES = {"VLDL": list(_SIZES), "LDL": ["L", "M", "S"], "HDL": ["XL", "L", "M", "S"]}
_LIPIDS = ["C", "CE", "FC", "TG", "PL"]
_FATTY_ACIDS = ["CLA", "DHA", "FAw3", "FAw6", "LA", "MUFA", "PUFA", "SFA"]
_RATIOS = ["ApoB.ApoA1", "DAG.TG", "TG.PG", *(f"{acid}.FA" for acid in _FATTY_ACIDS)]
_RATIO_PARTS = {"FA": "TotFA", "TG": "Serum.TG", "PG": "TotPG"}


def measure_table(screened: Mapping[str, bool | None]) -> pa.Table:
    """Measure nodes for these labels, each with whether the atlas tested it against drugs."""
    measures = {label: describe(label) for label in screened}
    rows = [
        {
            "id": label,
            "name": measure.name,
            "synonyms": list(measure.labels) or None,
            "hmdb_id": measure.hmdb_id,
            "screened": screened[label],
        }
        for label, measure in measures.items()
    ]
    return pa.Table.from_pylist(rows)


@cache
def known_measures() -> pa.Table:
    """The platform's measures, so that their labels resolve even where no atlas is loaded."""
    subclasses = ["IDL", *(f"{size}.{p}" for p, sizes in _SUBCLASSES.items() for size in sizes)]
    labels = [*_NAMED, "HDL2.C", "HDL3.C", *(f"{ratio}.ratio" for ratio in _RATIOS)]
    labels += [f"{particle}.{content}" for particle in _SUBCLASSES for content in _CONTENTS]
    labels += [f"{s}.{content}" for s in subclasses for content in _CONTENTS if content != "D"]
    labels += [f"{s}.{lipid}.percent" for s in subclasses for lipid in _LIPIDS]
    return measure_table(dict.fromkeys(labels))


def describe(label: str) -> Measure:
    """The measure behind an atlas label such as `M.HDL.C`. An unknown label names itself."""
    parts = label.split(".")
    if label in _NAMED:
        measure = _NAMED[label]
    elif parts[-1] == "ratio" and len(parts) == 3:
        measure = _ratio(parts[0], parts[1])
    elif parts[-1] == "percent" and len(parts) > 1:
        stem = "_".join(parts[:-1])
        name = describe(".".join(parts[:-1])).name + ", % of its lipids"
        measure = Measure(name, (f"{stem}_pct", f"{stem} %", f"{stem}_%"))
    else:
        measure = _lipoprotein(parts) or Measure(label)
    # Nightingale writes a label with underscores or hyphens; older exports run it together.
    spellings = [
        spelling
        for written in (*measure.labels, label.replace(".", "_"))
        for spelling in (written, written.replace("_", "-"), written.replace("_", ""))
    ]
    others = [other for other in dict.fromkeys(spellings) if other not in (label, measure.name)]
    return Measure(measure.name, tuple(others), measure.hmdb_id)


def _lipoprotein(parts: list[str]) -> Measure | None:
    if len(parts) not in (2, 3) or parts[-2] not in _PARTICLES or parts[-1] not in _CONTENTS:
        return None
    *size, particle, content = parts
    where = " ".join([*(_SIZES.get(letter, letter) for letter in size), particle])
    labels = (f"{particle}_size", f"{particle} size", f"{particle} particle size")
    return Measure(_CONTENTS[content].format(where), labels if content == "D" else ())


def _ratio(top: str, bottom: str) -> Measure:
    above, below = (describe(_RATIO_PARTS.get(part, part)) for part in (top, bottom))
    labels = [f"{top}_by_{bottom}", f"{top}/{bottom}", f"{top}to{bottom}", top + bottom]
    if bottom == "FA":
        current = above.labels[0] if top.startswith("FAw") else top
        labels = [f"{current}_pct", f"{current} %", *labels]
    return Measure(f"Ratio of {_in_sentence(above.name)} to {_in_sentence(below.name)}", (*labels,))


def _in_sentence(name: str) -> str:
    return name[:1].lower() + name[1:]
