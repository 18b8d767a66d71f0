"""What a score or a reason must say about itself."""

import pytest
from support import cli, cli_rows, written

from metabolink.graphml.evidence.isomers import isomerism

L_LACTATE, D_LACTATE = "C[C@H](O)C(O)=O", "C[C@@H](O)C(O)=O"


def test_a_pair_that_the_atlas_tested_says_so(demo_kg):
    rows = cli_rows(demo_kg, "predict", "--drug", "metformin", "--known")
    assert all(row["tested"] for row in rows)
    for row in rows:
        assert row["reason"].startswith("tested in the atlas, not significant") != row["known"]
    assert "no significant" in cli(demo_kg, "predict", "--drug", "metformin").stderr
    negative = next(row["metabolite_id"] for row in rows if not row["known"])
    assert "tested this pair" in cli(demo_kg, "explain", negative, "metformin").stderr
    assert not demo_kg.predict(disease="PKU")["tested"].any()


def test_the_best_overall_are_no_tested_pairs(local_kg, demo_files, tmp_path):
    local_kg.ingest(demo_files)
    local_kg.train("drug", model="wknn")
    assert local_kg.predict().empty
    local_kg.ingest(written(tmp_path, "mine.csv", "measure,drug", "LDL.C,Newstatin"))
    local_kg.train("drug", model="wknn")
    rows = local_kg.predict(top=3)
    assert rows["target"].tolist() == ["Newstatin"] * 3
    assert not rows["tested"].any()


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (L_LACTATE, D_LACTATE, "is a stereoisomer of"),
        (r"OC(=O)/C=C/C(O)=O", r"OC(=O)/C=C\C(O)=O", "is a stereoisomer of"),
        (L_LACTATE, "CC(O)C(O)=O", "is the same as, or a stereoisomer of,"),
        (L_LACTATE, "OC(=O)[C@@H](O)C", "has the same structure as"),
        (L_LACTATE, "OCCC(O)=O", "is an isomer of"),
        (L_LACTATE, "CC(=O)C(O)=O", None),
        ("", "", None),
    ],
)
def test_isomers_are_told_apart(one, other, expected):
    assert isomerism(one, other) == expected


def test_a_markers_mirror_image_is_called_a_stereoisomer(demo_kg):
    [row] = cli_rows(
        demo_kg, "predict", "--smiles", "N[C@H](Cc1ccccc1)C(O)=O", "--disease", "phenylketonuria"
    )
    assert "stereoisomer of" in row["reason"]


def test_a_panel_names_the_model_that_ranked(demo_kg, tmp_path):
    panel = written(tmp_path, "panel.txt", "phenylalanine", "tyrosine")
    assert "are evidence's" in cli(demo_kg, "panel", panel, "--model", "evidence").stderr
    rows = demo_kg.panel(panel, model="evidence")
    assert set(rows.query("kind == 'disease'")["model"]) == {"evidence"}
