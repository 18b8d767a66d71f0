import pandas as pd
import pytest
from support import cli, cli_rows, edited, written

from metabolink.errors import NameNotResolvedError
from metabolink.questions.predict.near_copies import merge_near_copies

CAH = "21-hydroxylase deficiency"


@pytest.mark.parametrize(
    ("question", "deeper"),
    [
        ({"disease": CAH}, 60),
        ({"drug": "metformin"}, 60),
        ({"metabolite": "lactate"}, 20),
        ({}, 60),
    ],
)
def test_stored_links_and_the_stored_model_give_one_answer(demo_kg, question, deeper):
    stored = demo_kg.predict(**question, top=5).head(5)
    assert len(stored) == 5
    assert stored["score"].is_monotonic_decreasing
    pd.testing.assert_frame_equal(
        demo_kg.predict(**question, top=deeper).head(5), stored, check_dtype=False
    )


def test_the_table_for_people_keeps_the_answer(demo_kg):
    table = cli(demo_kg, "predict", "--metabolite", "cortisol", "--top", 1, "--model", "Evidence")
    assert demo_kg.predict(metabolite="cortisol").at[0, "target"] in table.stdout
    known = cli(demo_kg, "predict", "--disease", "PKU", "--metabolite", "phenylalanine")
    assert "Add --known" in known.stderr


def test_known_links_have_no_rank(demo_kg):
    rows = cli_rows(demo_kg, "predict", "--disease", CAH, "--known", "--top", 3)
    assert [row["rank"] for row in rows if not row["known"]] == [1, 2, 3]
    assert [row["rank"] for row in rows if row["known"]] == [None] * rows[0]["target_links"]
    assert rows[0]["target_links"] == 6


def test_ctd_supports_a_marker_but_a_therapy_does_not(demo_kg):
    cortisol = demo_kg.predict(disease=CAH, metabolite="hydrocortisone")
    assert cortisol["ctd_evidence"].tolist() == ["marker/mechanism"]
    glycine = demo_kg.predict(disease="isovaleric acidemia", metabolite="glycine", known=True)
    assert glycine["ctd_evidence"].isna().tolist() == [True]


def test_entities_without_a_link_are_answered_and_marked(demo_kg):
    term = demo_kg.predict(disease="CPS1 deficiency")
    assert (set(term["basis"]), set(term["target_id"])) == ({"new_target"}, {"MESH:D020165"})
    assert term["rank"].tolist() == list(range(1, 11))
    assert set(demo_kg.predict(metabolite="tryptophan")["basis"]) == {"new_metabolite"}
    both = demo_kg.predict(disease=CAH, candidates="all", top=3)
    assert both["basis"].tolist() == ["links"] * 3 + ["new_metabolite"] * 3
    assert both["rank"].tolist() == [1, 2, 3] * 2


def test_a_term_broader_than_any_trained_disease_is_not_sure_of_everything(demo_kg):
    assert demo_kg.predict(disease="Metabolism, Inborn Errors", top=200)["score"].median() < 0.05


def test_a_steroids_structure_leads_to_steroid_diseases(demo_kg):
    rows = demo_kg.predict(smiles="CC(=O)C1(O)CCC2C3CCC4=CC(=O)C(O)CC4(C)C3CCC21C", top=3)
    assert rows["target"].str.contains("ydroxy(?:lase|steroid)|mineralocorticoid").all()


def test_a_new_drug_follows_the_one_it_resembles(demo_kg, tmp_path):
    table = written(tmp_path, "newstatin.csv", "drug;similarity", "statins;0,9", "Metformin;0,05")
    rows = demo_kg.predict(similar_to=table, top=3)
    known = demo_kg.export("links", task="drug").query("target == 'Statins'")["metabolite_id"]
    assert set(rows["metabolite_id"]) <= set(known)
    assert (set(rows["target"]), set(rows["basis"])) == ({"newstatin"}, {"new_target"})
    bare = written(tmp_path, "bare.tsv", "statins\t0.9", "Metformin\t0.05")
    assert demo_kg.predict(similar_to=bare, top=3)["score"].equals(rows["score"])
    untidy = written(tmp_path, "untidy.csv", "r,drug,", "-0.9,statins,", "0.05,Metformin,")
    inverse = demo_kg.predict(similar_to=untidy, top=3)
    assert inverse["score"].equals(rows["score"])
    assert "inversely with Statins (-0.90)" in inverse.at[0, "reason"]
    faint = written(tmp_path, "faint.csv", "drug,similarity", "statins,0.05")
    assert demo_kg.predict(similar_to=faint)["score"].max() < rows["score"].min()
    measure = written(tmp_path, "new.csv", "measure,correlation", "LDL.C,0.9")
    assert set(demo_kg.predict(similar_to=measure)["basis"]) == {"new_metabolite"}


def test_biospecimen_keeps_what_can_be_measured_there(demo_kg):
    query = "MATCH (m:Metabolite) WHERE 'Urine' IN m.biospecimens RETURN m.id AS id"
    in_urine = set(demo_kg.query(query)["id"])
    everything = demo_kg.predict(disease=CAH, top=200)["metabolite_id"].tolist()
    found = demo_kg.predict(disease=CAH, biospecimen="URINE")["metabolite_id"].tolist()
    assert found == [one for one in everything if one in in_urine][:10] != everything[:10]


def test_near_copies_share_a_row_and_leave_room_for_other_ideas():
    names = ["PC(16:0/18:1)", "L-Lactic acid", "PE(18:0/19:1)", "PC(O-18:1/16:0)", "D-Lactic acid"]
    pairs = [(name, "a") for name in (*names, "D-Glucose", "D-Galactose", "Leucine")]
    rows = [
        {"metabolite_id": m, "metabolite": m, "target_id": t, "target": t, "known": False}
        for m, t in (*pairs, ("PE(18:0/19:1)", "twin of a"), ("PC(16:0/18:1)", "b"))
    ]
    merged = merge_near_copies(rows, {"twin of a": "a"}, 5)
    assert [(row["metabolite"], row["target"]) for row in merged] == [
        ("PC(16:0/18:1) and 1 like it", "a"),
        ("L-Lactic acid and 1 like it", "a"),
        ("PE(18:0/19:1)", "a and 1 more"),
        ("D-Glucose", "a"),
        ("D-Galactose", "a"),
    ]


def test_the_best_overall_name_each_metabolite_once(demo_kg):
    names = demo_kg.predict(top=40, merge_near_copies=True)["metabolite"]
    assert len(names) == names.nunique() == 40 > demo_kg.predict(top=40)["metabolite"].nunique()


def test_a_prediction_says_which_way_and_by_which_reaction(demo_kg):
    [tyrosine] = cli_rows(demo_kg, "predict", "--disease", "phenylketonuria", "--top", 1)
    assert (tyrosine["metabolite"], tyrosine["direction"]) == ("L-Tyrosine", "down")
    assert tyrosine["direction_score"] < 0.3
    assert tyrosine["reason"] == "PAH turns phenylalanine into tyrosine; a defect lowers it"


def test_a_gene_stands_for_its_defect(demo_kg):
    rows = demo_kg.predict(gene="hpd", top=5).set_index("metabolite")
    assert rows.loc["4-Hydroxyphenylpyruvic acid", "direction"] == "up"
    assert rows.loc["4-Hydroxyphenylpyruvic acid", "reason"].startswith("HPD turns")
    assert set(rows["target"]) == {"HPD defect"}


def test_a_genes_rows_are_not_called_new_and_lead_to_its_known_markers(demo_kg):
    notes = " ".join(demo_kg.predict(gene="PAH").attrs["notes"])
    assert "New means" not in notes and "predict(disease='PAH', known=True)" in notes
    assert demo_kg.predict(disease="PAH", known=True)["known"].any()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--disease", "phenylketonuira"], "Did you mean: Phenylketonuria"),
        (["--disease", CAH, "--drug", "metformin"], "do not go together"),
        (["--gene", "GCHD"], "Did you mean: GCDH"),
        (["--gene", "PAH", "--disease", CAH], "do not go together"),
        (["--smiles", "C1CC("], "not valid SMILES"),
        (["--disease", CAH, "--top", "0"], "at least 1"),
        (["--disease", CAH, "--biospecimen", "sap"], "HMDB has: Blood"),
        (["--disease", CAH, "--model", "grnmf"], "metabolink train disease --model grnmf"),
        (["--similar-to", "absent.csv"], "absent.csv"),
    ],
)
def test_a_mistake_gets_a_short_message(demo_kg, words, message):
    result = cli(demo_kg, "predict", *words)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
    assert len(result.stderr.splitlines()) <= 2


def test_a_synonym_of_a_broad_term_beats_no_diseases_own_name(local_kg, demo_files, tmp_path):
    def found(text):
        return [one.id for one in local_kg.workspace.finder.disease_or_term(text)]

    synonyms = "PKU|Sepiapterin shortage|Pterinosis"
    medic = edited(demo_files / "demo_medic.tsv", tmp_path, "PKU", synonyms)
    rows = ("urea,Pterinosis type 1", "urea,Pterinosis type 2", "urea,Feline pterinosis")
    own = written(tmp_path, "own.csv", "metabolite,disease", *rows)
    local_kg.ingest([demo_files / "demo_hmdb.xml", medic, own])
    subtypes = ["pterinosis type 1", "pterinosis type 2"]
    assert found("Sepiapterin shortage") == ["phenylketonuria"]  # only Mondo knows better
    local_kg.map("phenylketonuria", None)
    assert found("Pterinosis") == subtypes
    local_kg.map("phenylketonuria", undo=True)

    concepts = [
        ["id: MONDO:9999990", "name: sepiapterin shortage"],
        ["id: MONDO:9999991", "name: pterinosis"],
        ["id: MONDO:9999992", "name: pterinosis type 1", "is_a: MONDO:9999991"],
        ["id: MONDO:9999993", "name: pterinosis type 2", "is_a: MONDO:9999991"],
    ]
    known = (demo_files / "demo_mondo.obo").read_text("utf-8")
    stanzas = ("\n".join(["\n[Term]", *concept]) for concept in concepts)
    local_kg.ingest(written(tmp_path, "mondo.obo", known, *stanzas))
    assert found("Pterinosis") == subtypes
    assert found("PKU") == found("MESH:D010661") == ["phenylketonuria"]
    with pytest.raises(NameNotResolvedError, match=r"The term Phenylketonurias .* lists it"):
        found("Sepiapterin shortage")
