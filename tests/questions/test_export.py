import csv
import json

import networkx
import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet
import pytest
from support import cli, written

from metabolink.errors import InputError

READERS = {
    "csv": pd.read_csv,
    "tsv": lambda path: pd.read_csv(path, sep="\t"),
    "xlsx": lambda path: pd.read_excel(path, engine="openpyxl"),
    "parquet": pd.read_parquet,
}


@pytest.mark.parametrize("extension", READERS)
def test_scores_hold_every_pair_and_name_their_run(demo_kg, tmp_path, extension):
    path = tmp_path / f"scores.{extension}"
    assert cli(demo_kg, "export", "scores", "--identifiers", "--to", path).exit_code == 0
    table, data = READERS[extension](path), demo_kg.dataset()
    metabolites = set(table["metabolite_id"])
    assert metabolites > set(data.rows.ids)  # with the candidates from reactions
    assert len(table) == len(metabolites) * len(data.columns)
    assert table["known"].sum() == data.links.nnz
    assert table["rank"].isna().equals(table["known"])
    best = demo_kg.predict(disease="alkaptonuria", top=1).iloc[0]
    [row] = table.query("target_id == 'alkaptonuria' and rank == 1").to_dict("records")
    assert (row["metabolite"], row["score"]) == (best["metabolite"], pytest.approx(best["score"]))
    assert set(table.query("metabolite == 'Cortisol'")["formula"]) == {"C21H30O5"}
    about = {
        "parquet": lambda: pyarrow.parquet.read_schema(path).metadata[b"metabolink"].decode(),
        "xlsx": lambda: pd.read_excel(path, "about", engine="openpyxl").to_csv(),
    }.get(extension, (tmp_path / f"{path.name}.about.json").read_text)()
    assert demo_kg.status("runs").set_index("task").at["disease", "name"] in about


def test_top_scores_come_the_same_from_links_and_model(demo_kg):
    stored = demo_kg.export("scores", top=4)
    fresh = demo_kg.export("scores", top=51).query("rank <= 4")
    assert stored.to_numpy().tolist() == fresh.to_numpy().tolist()


def test_top_scores_have_the_reasons_that_predict_gives(demo_kg):
    columns = ["metabolite_id", "target_id", "score", "reason"]
    for asked in ({"disease": "PKU"}, {"drug": "metformin"}, {"disease": "CPS1 deficiency"}):
        exported = demo_kg.export("scores", top=3, **asked)[columns]
        assert exported.values.tolist() == demo_kg.predict(top=3, **asked)[columns].values.tolist()
    for name in ("cortisol", "tryptophan"):  # the run lacks the second
        exported = demo_kg.export("scores", top=3, metabolite=name)[columns]
        predicted = demo_kg.predict(top=3, metabolite=name)[columns]
        assert sorted(exported.values.tolist()) == sorted(predicted.values.tolist())


def test_named_scores_are_a_part_of_all(demo_kg, tmp_path):
    whole, path = demo_kg.export("scores"), tmp_path / "some.csv"
    words = ("--disease", "alkaptonuria", "--disease", "PKU", "--disease", "phenylketonuria")
    assert cli(demo_kg, "export", "scores", *words, "--to", path).exit_code == 0
    part = whole[whole["target_id"].isin(["alkaptonuria", "phenylketonuria"])]
    columns = ["metabolite_id", "target_id", "score", "known"]
    assert pd.read_csv(path)[columns].values.tolist() == part[columns].values.tolist()
    cortisol = demo_kg.export("scores", metabolite="cortisol")
    assert cortisol.equals(whole[whole["metabolite"] == "Cortisol"].reset_index(drop=True))

    named = {"metabolite": ["cortisol", "tryptophan"], "disease": ["PKU", "CPS1 deficiency"]}
    wide = demo_kg.export("scores", matrix=True, **named).droplevel("name")
    long = demo_kg.export("scores", identifiers=True, **named)
    assert (wide.shape, len(long)) == ((2, 2), 4)
    for row in long.itertuples():
        assert wide.at[row.metabolite_id, row.target_id] == pytest.approx(row.score, rel=1e-5)


@pytest.mark.parametrize(
    ("what", "options", "message"),
    [
        ("links", {"disease": "PKU"}, "does not apply"),
        ("scores", {"disease": "PKU", "drug": "metformin"}, "not both"),
        ("scores", {"disease": "PKU", "task": "drug"}, "is not of"),
    ],
)
def test_names_that_do_not_fit_the_export_are_refused(demo_kg, what, options, message):
    with pytest.raises(InputError, match=message):
        demo_kg.export(what, **options)


def test_matrices_are_labelled(demo_kg, tmp_path):
    demo_kg.export("links", tmp_path / "links.npz", task="drug")
    stored, data = np.load(tmp_path / "links.npz"), demo_kg.dataset("drug")
    assert (stored["matrix"] == data.links.toarray()).all()
    assert stored["row_ids"].tolist() == data.rows.ids
    assert stored["column_names"].tolist() == data.columns.names
    assert "atlas" in json.loads(stored["about"].item())["sources"]
    lin = demo_kg.export("similarity", kind="lin-tree").droplevel("name")
    assert lin.at["tyrosinemia type i", "tyrosinemia type ii"] == 1
    assert 0 < lin.at["alkaptonuria", "homocystinuria"] < 1
    with pytest.raises(InputError, match="`of='metabolites'`: gene-go"):
        demo_kg.export("similarity")
    with pytest.raises(InputError, match="`exclude=` does not apply"):
        demo_kg.export("links", exclude="PKU")


def test_graphml_is_the_networkx_graph(demo_kg, tmp_path):
    for around in (None, "metformin"):
        demo_kg.export("graph", tmp_path / "graph.graphml", around=around, model="Evidence")
        read, made = networkx.read_graphml(tmp_path / "graph.graphml"), demo_kg.networkx(around)
        assert sorted(read.edges()) == sorted(made.edges())
        assert read.nodes["Drug:A_Metformin"]["name"] == "Metformin"
    [[touching]] = demo_kg.graph.read("MATCH (:Drug {id: 'A_Metformin'})-[r]-() RETURN count(r)")
    assert made.number_of_edges() == touching
    scores = [e["score"] for *_, e in read.edges(data=True) if e["interaction"] == "PREDICTED"]
    assert max(scores) == demo_kg.predict(drug="metformin").at[0, "score"]


def test_names_stay_text(local_kg, demo_files, tmp_path):
    names = ["=1+1", "{=2+2}", "<b>&x", "@sum(a1)"]
    own = written(tmp_path, "own.csv", "metabolite,disease", *(f"cortisol,{n}" for n in names))
    local_kg.ingest([demo_files / "demo_hmdb.xml", own])
    for extension in ("xlsx", "csv"):
        local_kg.export("links", tmp_path / f"links.{extension}", links="own")
    cells = list(openpyxl.load_workbook(tmp_path / "links.xlsx")["data"]["D"])[1:]
    assert {(cell.value, cell.data_type) for cell in cells} == {(name, "s") for name in names}
    query = "MATCH (d:Disease) WHERE d.sources = ['own'] RETURN d.name AS target"
    printed = cli(local_kg, "query", query, "--format", "csv").stdout
    for text in ((tmp_path / "links.csv").read_text(), printed):
        found = {row["target"] for row in csv.DictReader(text.splitlines())}
        assert found == {"'=1+1", "{=2+2}", "<b>&x", "'@sum(a1)"}
    local_kg.export("graph", tmp_path / "graph.graphml", around="cortisol")
    assert (
        networkx.read_graphml(tmp_path / "graph.graphml").nodes["Disease:<b>&x"]["name"] == "<b>&x"
    )


@pytest.mark.parametrize(
    ("command", "target", "own"),
    [
        ("export links --to", "a.csv", "a.csv"),
        ("export links --to", "a.tsv", "a.tsv.about.json"),
        ("export links --to", "a.xlsx", "a.xlsx"),
        ("export links --to", "a.npz", "a.npz"),
        ("export graph --around metformin --to", "a.graphml", "a.graphml"),
        ("evaluate disease --model degree --folds 2 --jobs 1 --report", "a.html", "a.html"),
        ("evaluate disease --folds 2 --save-folds", ".", "targets.tsv"),
    ],
)
def test_a_users_file_needs_replace(demo_kg, tmp_path, command, target, own):
    mine, words = written(tmp_path, own, "mine"), [*command.split(), tmp_path / target]
    refused = cli(demo_kg, *words)
    assert (refused.exit_code, "--replace" in refused.stderr) == (1, True)
    assert (list(tmp_path.iterdir()), mine.read_text()) == ([mine], "mine\n")
    assert cli(demo_kg, *words, "--replace").exit_code == 0
    assert mine.read_bytes() != b"mine\n"
    assert cli(demo_kg, *words).exit_code == 0
