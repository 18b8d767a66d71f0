"""The demo's drug classes and NMR measures, in the layout of the atlas's MATLAB file.

The correlations are made up by one rule: high within a group, low across groups.
"""

from __future__ import annotations

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy.io
from numpy.typing import NDArray

from metabolink.ingest.demo_files.facts import NOTICE, facts

_MEASURE_GROUPS = {
    "glycolysis": "Glc Lac Pyr Ala Cit",
    "amino acids": "Leu Ile Val Phe Tyr Gln",
    "ketone bodies": "AcAce bOHBut",
    "cholesterol": "Serum.C LDL.C L.LDL.C M.LDL.C S.LDL.C IDL.C ApoB LA",
    "triglycerides": "Serum.TG VLDL.TG L.VLDL.TG M.VLDL.TG VLDL.C Gp",
    "HDL": "HDL.C L.HDL.C M.HDL.C ApoA1",
    "kidney": "Crea",
}
_OPPOSED_GROUPS = {"HDL", "triglycerides"}
_MICROBES = {
    "s__Prevotella_copri": "Leu Ile Val",
    "s__Faecalibacterium_prausnitzii": "Gp Serum.TG VLDL.TG TG.PG.ratio",
}
_MICROBIAL_PATHWAYS = {"BRANCHED-CHAIN-AA-SYN-PWY": "Leu Ile Val", "GLYCOLYSIS": "Glc Lac Pyr"}
_HEADER_TEXT_BYTES = 116


def matlab_file() -> bytes:
    drugs = facts("drugs")
    groups = {m: group for group, members in _MEASURE_GROUPS.items() for m in members.split()}
    measures = list(groups)
    struct: dict[str, Any] = {
        "drug_name": _cells([drug["label"] for drug in drugs]),
        "met_name": _cells(measures),
        "interaction": _membership(measures, {d["label"]: d["measures"] for d in drugs}).T,
        "drug_corr": _correlations([drug["use"] for drug in drugs], within=0.3, across=0.0),
        "met_corr": _correlations(list(groups.values()), within=0.75, across=0.125),
    }
    for kind, members in (("sp", _MICROBES), ("pwy", _MICROBIAL_PATHWAYS)):
        named = sorted({measure for cell in members.values() for measure in cell.split()})
        screened = _membership(measures, members).astype(float)
        struct |= {
            f"met_{kind}_inter": _membership(named, members),
            f"met_{kind}_sim": screened @ screened.T,
            f"metname_in_met{kind}asso": _cells(named),
            f"{kind}name_in_met{kind}asso": _cells(list(members)),
        }
    saved = io.BytesIO()
    scipy.io.savemat(saved, {"DATA": struct})
    # SciPy's header holds the time, which would make every file differ.
    header = f"MATLAB 5.0 MAT-file. {NOTICE}".encode().ljust(_HEADER_TEXT_BYTES)
    return header + saved.getvalue()[_HEADER_TEXT_BYTES:]


def _cells(labels: list[str]) -> NDArray[np.object_]:
    return np.array(labels, dtype=object).reshape(-1, 1)


def _membership(measures: list[str], members: Mapping[str, str]) -> NDArray[np.uint8]:
    return np.array([[m in cell.split() for cell in members.values()] for m in measures], np.uint8)


def _correlations(groups: list[str], within: float, across: float) -> NDArray[np.float64]:
    matrix = np.array(
        [
            [within if a == b else -0.5 if {a, b} == _OPPOSED_GROUPS else across for b in groups]
            for a in groups
        ]
    )
    np.fill_diagonal(matrix, 1.0)
    return matrix
