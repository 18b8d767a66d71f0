"""Names that lead to a disease only through a group, a term or shorthand."""

import pytest
from support import edited, written

from metabolink.errors import NameNotResolvedError

CONCEPTS = {
    "hyperpterinemia due to cofactor shortage": None,
    "pterinuria": None,
    "hereditary pterinuria": "pterinuria",
    "pterinuria type 1": "hereditary pterinuria",
    "carrier shortage": None,
    "early ureosis": "carrier shortage",
    "late ureosis": "carrier shortage",
    "lone group": None,
    "lone form": "lone group",
}
GROUPS = ("pterinuria", "carrier shortage", "lone group")
IDS = {name: f"MONDO:99999{n:02}" for n, name in enumerate(CONCEPTS)}
SYNONYMS = "PKU|Hyperpterinemia due to cofactor shortage|Cofactor shortage|Atypical PKU"


def test_indirect_names(local_kg, demo_files, tmp_path):
    def found(text):
        return sorted(one.id for one in local_kg.workspace.finder.disease_or_term(text))

    stanzas = [
        f"\n[Term]\nid: {IDS[name]}\nname: {name}" + (f"\nis_a: {IDS[above]}" if above else "")
        for name, above in CONCEPTS.items()
    ]
    known = (demo_files / "demo_mondo.obo").read_text("utf-8")
    linked = [name for name in CONCEPTS if name not in GROUPS]
    linked += ["mucopolysaccharidosis type 4A", "primary hyperoxaluria I", "QRST deficiency"]
    local_kg.ingest(
        [
            demo_files / "demo_hmdb.xml",
            edited(demo_files / "demo_medic.tsv", tmp_path, "PKU", SYNONYMS),
            written(tmp_path, "mondo.obo", known, *stanzas),
            written(tmp_path, "own.csv", "metabolite,disease", *(f"urea,{one}" for one in linked)),
        ]
    )

    assert found("cofactor shortage") == ["hyperpterinemia due to cofactor shortage"]
    with pytest.raises(NameNotResolvedError, match=r"you mean: hyperpter.*; Phenylketonuria"):
        found("atypical PKU")

    assert found("pterinuria") == ["hereditary pterinuria", "pterinuria type 1"]
    assert found("carrier shortage") == ["early ureosis", "late ureosis"]
    with pytest.raises(NameNotResolvedError, match="only lone form has links"):
        found("lone group")

    assert found("MPS IVA") == found("mps4a") == ["mucopolysaccharidosis type 4a"]
    assert found("PH1") == ["primary hyperoxaluria i"]
    assert found("QRST") == ["qrst deficiency"]
    with pytest.raises(NameNotResolvedError, match="No disease matches 'PH2'"):
        found("PH2")
