"""`panel` and `ingest --diagnoses` on the demo."""

import numpy as np
import pandas as pd
import pytest
from support import cli, cli_rows, snapshot, written

from metabolink.store.source_tables import Store

ALTERED = ["leucine", "Ile", "valine"]
OTHERS = ["glucose", "lactate", "alanine", "glutamine", "tyrosine", "phenylalanine", "pyruvate"]
TABLE = "Metabolite;adj.P.Val;group\n" + "".join(
    f"{name};{0.001 if name in ALTERED else 0.5};up\n" for name in [*ALTERED, "glucose", "lactate"]
)


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "results.csv"
    path.write_text(TABLE, encoding="utf-8-sig")
    return path


def test_a_list_is_ranked_without_p_values(demo_kg, tmp_path):
    path = tmp_path / "altered.txt"
    path.write_text("\n".join([*ALTERED, "glucoze", "HDL.C"]))
    rows = cli_rows(demo_kg, "panel", path)
    assert rows[0]["target"] == "Maple syrup urine disease"
    assert set(rows[0]["metabolites"].split("; ")) == {"L-Leucine", "L-Isoleucine", "L-Valine"}
    assert "Metformin" in [row["target"] for row in rows if row["kind"] == "drug"]
    assert {(row["p_value"], row["fdr"]) for row in rows} == {(None, None)}
    notes = cli(demo_kg, "panel", path).stderr
    assert "'Ile' is L-Isoleucine (HMDB0000172), by abbreviation" in notes
    assert "line 4: No metabolite matches 'glucoze'. Did you mean: D-Glucose" in notes
    assert "The atlas covers 4 of the 5" in notes


def test_a_predicted_link_speaks_too(demo_kg):
    rows = demo_kg.panel(["cortisol", "21-deoxycortisol"])
    reasons = rows.set_index("target")["metabolites"]
    assert reasons["11-beta-Hydroxylase deficiency"].startswith("Cortisol; 21-Deoxycortisol (pred")
    assert reasons["21-Hydroxylase deficiency"] == "21-Deoxycortisol; Cortisol (mechanism)"


def test_the_table_is_its_own_background(demo_kg, table):
    by_where = demo_kg.panel(table, where="adj.P.Val<0.05")
    assert by_where.equals(demo_kg.panel(ALTERED, background=["glucose", "lactate"]))
    assert by_where.equals(demo_kg.panel(ALTERED, background=table))


def test_what_was_measured_is_the_universe(demo_kg):
    narrow, wide = (
        demo_kg.panel(ALTERED, background=measured)
        .set_index("target")
        .loc["Maple syrup urine disease"]
        for measured in (ALTERED, ALTERED + OTHERS)
    )
    assert wide["fdr"] < 0.1 < narrow["fdr"]
    assert narrow["rank"] == wide["rank"] == 1
    assert narrow["score"] == pytest.approx(wide["score"], abs=1)


def test_random_panels_from_one_platform_give_no_hits(demo_kg):
    random, platform = np.random.default_rng(0), ALTERED + OTHERS
    for _ in range(10):
        rows = demo_kg.panel(random.choice(platform, 4, replace=False), background=platform)
        assert rows["fdr"].min() > 0.05


def test_an_unknown_id_falls_back_on_the_name(demo_kg, tmp_path):
    path = tmp_path / "ids.csv"
    path.write_text("name,HMDB ID\nanything,HMDB00687\nvaline,HMDB9999999\nnothing,\n")
    rows = cli_rows(demo_kg, "panel", path, "--matches")
    assert [row["metabolite"] for row in rows] == ["L-Leucine", "L-Valine", None]
    assert [row["measure_id"] for row in rows] == ["Leu", "Val", None]
    assert "No metabolite matches 'nothing'" in rows[2]["problem"]


def test_a_file_of_strangers_is_an_error(demo_kg, table):
    result = cli(demo_kg, "panel", table, "--column", "group")
    assert result.exit_code == 1
    assert "None of the 5 entries" in result.stderr


@pytest.fixture
def cohort(tmp_path):
    """Twelve samples, of which the first four have a pattern that no source gives their disease."""
    z = np.random.default_rng(0).normal(0, 0.6, (10, 12)).round(3)
    z[3:5, :4] += [[7.125], [-5.375]]
    table = pd.DataFrame(z, ALTERED + OTHERS, [f"Person{n}" for n in range(12)])
    table.to_csv(tmp_path / "Person0 and others.csv")
    known = [*["21-hydroxylase deficiency"] * 4, "Made-up syndrome", *["control"] * 7]
    rows = (f"Person{n},{diagnosis}" for n, diagnosis in enumerate(known))
    diagnoses = written(tmp_path, "Person0's diagnosis.csv", "sample,diagnosis", *rows)
    return tmp_path / "Person0 and others.csv", diagnoses


def test_a_labs_samples_teach_links_and_nothing_of_them_is_stored(local_kg, demo_files, cohort):
    table, known = cohort
    local_kg.ingest(demo_files)  # and no model is trained
    before = snapshot(local_kg)
    assert local_kg.panel(table, values="z", diagnoses=known).attrs["found"]["top_ten"] == 0

    result = cli(local_kg, "ingest", table, "--diagnoses", known, "--values", "z")
    assert "no disease is known for them: 'Made-up syndrome'" in result.stderr
    links = local_kg.export("links").query("source == 'diagnosed-samples'")
    assert links[["metabolite", "target", "direction", "frequency"]].values.tolist() == [
        ["D-Glucose", "21-Hydroxylase deficiency", "up", 1],
        ["L-Lactic acid", "21-Hydroxylase deficiency", "down", 1],
    ]
    store = Store(local_kg.graph)
    tables = [str(store.table(part.owner, part.name).to_pydict()) for part in store.parts()]
    stored = [*snapshot(local_kg), *tables]
    assert not [text for text in stored if "Person" in text or "Made-up" in text]
    assert local_kg.panel(table, values="z", diagnoses=known).attrs["found"]["first"] == 1
    local_kg.forget("diagnosed-samples")
    assert snapshot(local_kg) == before


def test_a_study_is_set_beside_its_disease(demo_kg, tmp_path):
    rows = ["phenylalanine,2,0", "leucine,1,0", "valine,0,1"]
    results = written(tmp_path, "r.csv", "name,logFC,p", *rows)
    options = ("--effect", "logFC", "--where", "p<0.05", "--disease", "PKU")
    verdicts = {
        r["metabolite"]: r["verdict"] for r in cli_rows(demo_kg, "panel", results, *options)
    }
    assert verdicts["L-Phenylalanine"] == "confirms"
    assert verdicts["L-Valine"] == "unchanged"
    assert verdicts["Phenylpyruvic acid"] == "not measured"


def test_the_report_has_all_its_parts_and_keeps_a_users_file(demo_kg, tmp_path):
    page = written(tmp_path, "page.html", "mine")
    table = written(tmp_path, "z.csv", "name,P1", "phenylalanine,9", "leucine,0.2")
    words = ("panel", table, "--values", "z", "--report", page)
    assert "--replace" in cli(demo_kg, *words).stderr
    assert page.read_text() == "mine\n"
    assert cli(demo_kg, *words, "--replace").exit_code == 0
    text = page.read_text("utf-8")
    assert all(part in text for part in ("<svg", "Measure next", "Matched (2)", "HMDB metabolites"))


def test_an_entry_can_be_renamed_or_left_out(demo_kg):
    rename = {"my leu": "leucine", "valine": None}
    rows = demo_kg.panel(["my leu", "valine"], rename=rename, matches=True)
    assert list(rows["metabolite"].fillna("")) == ["L-Leucine", ""]
