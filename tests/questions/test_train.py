import pytest
from support import cli, cli_rows, edited, pairs, snapshot, written

from metabolink.errors import NotReadyError

CAH = "21-hydroxylase deficiency"


def test_runs_replace_only_their_own_links_and_repeat_exactly(kg, demo_files):
    kg.ingest(demo_files)
    kg.train("disease", model="wknn")
    runs = kg.train(model="lmflnc", top=7, seed=3)
    assert runs["task"].tolist() == ["disease", "drug"]
    first = snapshot(kg)
    kg.train(model="lmflnc", top=7, seed=3)
    assert snapshot(kg) == first
    assert pairs(kg, "(a)-[:PREDICTED]->(b)<-[:ASSOCIATED_WITH]-(a)") == []
    assert len(pairs(kg, "(a)-[:PREDICTED {model: 'lmflnc'}]->(b)")) == runs["predicted"].sum()
    assert kg.predict(disease=CAH, top=7)["rank"].tolist() == list(range(1, 8))
    assert set(kg.predict(disease=CAH)["model"]) == {"lmflnc"}
    assert set(kg.predict(disease=CAH, model="wknn")["model"]) == {"wknn"}


def test_training_on_hmdb_alone_says_what_it_missed(local_kg, demo_files):
    local_kg.ingest(demo_files / "demo_hmdb.xml")
    result = cli(local_kg, "train")
    assert result.exit_code == 0, result.stderr
    assert "Going on without: disease vocabulary" in result.stderr
    assert len(local_kg.predict(disease=CAH)) == 10


def test_a_stale_run_stays_readable_but_gives_no_fresh_scores(kg, demo_files, tmp_path):
    kg.ingest(demo_files)
    kg.train(model="nrlmf", settings={"rank": 8}, exclude=["alkaptonuria", "metformin"])
    assert pairs(kg, "(a)-[:PREDICTED]->(b WHERE b.name IN ['Alkaptonuria', 'Metformin'])") == []
    best = kg.predict(disease=CAH).iloc[0]
    kg.ingest(written(tmp_path, "lab.csv", "metabolite,disease", f"{best['metabolite_id']},{CAH}"))
    states = {row["task"]: row["state"] for row in cli_rows(kg, "status", "runs")}
    assert states == {"disease": "stale", "drug": "current"}
    assert "stale: lab changed" in cli(kg, "predict", "--disease", CAH).stderr
    assert kg.predict(disease=CAH).at[0, "listed_under"] == "lab"
    command = "metabolink train disease --model nrlmf --exclude alkaptonuria --set rank=8"
    assert command in cli(kg, "predict", "--disease", CAH, "--known").stderr
    with pytest.raises(NotReadyError, match=r"train\('disease', model='nrlmf'"):
        kg.predict(disease=CAH, known=True)
    kg.forget("lab")
    assert set(kg.status("runs")["state"]) == {"current"}
    kg.map("phenylketonuria", None)
    assert (
        "corrections, mappings changed"
        in kg.status("runs").set_index("task").at["disease", "detail"]
    )


def test_a_table_that_remaps_a_disease_makes_runs_stale(local_kg, demo_files, tmp_path):
    local_kg.ingest([demo_files / "demo_hmdb.xml", demo_files / "demo_medic.tsv"])
    local_kg.train(model="degree", links="hmdb")
    local_kg.ingest(written(tmp_path, "synonym.csv", "metabolite,disease", "tyrosine,PKU"))
    assert ("HMDB0000158", "phenylketonuria") in pairs(local_kg, "(a)-[:ASSOCIATED_WITH]->(b)")
    assert "On the same term" in cli(local_kg, "predict", "--disease", "PKU").stderr
    assert local_kg.status("runs").at[0, "state"] == "current"
    rows = ("metabolite,disease,mesh_id", "tyrosine,alkaptonuria,D020176")
    local_kg.ingest(written(tmp_path, "remap.csv", *rows))
    assert local_kg.status("runs").at[0, "state"] == "stale"


def test_large_matrices_store_fewer_links_or_are_refused(local_kg, demo_files, monkeypatch):
    local_kg.ingest(demo_files / "demo_hmdb.xml")
    local_kg.train(model="wknn", top=1)
    expected = local_kg.predict(metabolite="lactate")
    monkeypatch.setattr("metabolink.questions.train.MOST_LINKS", 400)
    assert local_kg.train(model="wknn", top=1).at[0, "predicted"] < 150
    assert local_kg.predict(metabolite="lactate").equals(expected)
    monkeypatch.setattr("metabolink.store.extraction.MOST_PAIRS", 1000)
    assert "a model can score 1,000" in cli(local_kg, "train").stderr


def test_a_run_that_lost_its_links_is_stale(local_kg, demo_files):
    local_kg.ingest([demo_files / "demo_hmdb.xml", demo_files / "demo_atlas.mat"])
    local_kg.train(model="degree")
    local_kg.forget("hmdb")
    local_kg.ingest(demo_files / "demo_hmdb.xml")
    states = dict(local_kg.status("runs")[["task", "state"]].to_numpy())
    assert states == {"disease": "stale", "drug": "current"}


def test_a_link_known_under_a_twin_is_not_new(local_kg, demo_files, tmp_path):
    # Two names that one table keeps apart stay two nodes.
    rows = (f"aldosterone,{CAH},201910", "cortisol,CAH,201910")
    twin = written(tmp_path, "lab.csv", "metabolite,disease,omim_id", *rows)
    local_kg.ingest([demo_files, twin])
    local_kg.train("disease", model="lmflnc")
    assert pairs(local_kg, f"(a {{name: 'Cortisol'}})-[:PREDICTED]->(b {{id: '{CAH}'}})") == []
    row = local_kg.predict(disease=CAH, known=True).set_index("metabolite").loc["Cortisol"]
    assert (row["known"], row["listed_under"]) == (True, "CAH (lab)")


def test_ctds_chemicals_change_no_score(local_kg, demo_files, tmp_path):
    chemicals = edited(demo_files / "demo_ctd_chemicals.tsv", tmp_path, "C535979", "C999999")
    local_kg.ingest([chemicals, *(f for f in demo_files.iterdir() if f.name != chemicals.name)])
    own_terms = "MATCH (t:DiseaseTerm {sources: ['ctd-chemicals']}) RETURN t.id"
    assert "MESH:C999999" in local_kg.query(own_terms)["t.id"].tolist()
    lin = local_kg.export("similarity", kind="lin-tree")
    local_kg.train("disease")
    with_chemicals = local_kg.export("scores")["score"]
    local_kg.forget("ctd-chemicals")
    assert local_kg.export("similarity", kind="lin-tree").equals(lin)
    local_kg.train("disease")
    assert local_kg.export("scores")["score"].equals(with_chemicals)
