import re

import pytest
from support import ROOT, cli, cli_rows, written

from metabolink.figures import cookbook

NEEDS_THE_ATLAS = {"figure5", "figure6"}


def test_query_is_read_only_unless_told(kg):
    for statement in ("CREATE (:Note)", "CREATE INDEX FOR (n:Note) ON n.text"):
        refused = cli(kg, "query", statement)
        assert (refused.exit_code, "--write" in refused.stderr) == (1, True)
    assert (
        cli(kg, "query", "--write", "CREATE (:Note {text: $t})", "--param", "t=it's").exit_code == 0
    )
    rows = cli_rows(
        kg, "query", "MATCH (n:Note) RETURN n, $k + 1 AS k, null AS x", "--param", "k=1"
    )
    assert rows == [{"n": {"text": "it's"}, "k": 2, "x": None}]
    mistake = cli(kg, "query", "MATCH (n RETURN n")
    assert mistake.stderr.startswith("Error: Cypher: Invalid input")
    assert len(mistake.stderr.splitlines()) == 1


def test_every_recipe_runs_on_either_server(kg, demo_files):
    kg.ingest(demo_files)
    kg.train()
    kg.train("disease", model="lmflnc")
    answers = {key: kg.query(recipe.query) for key, recipe in cookbook.RECIPES.items()}
    assert {key for key, rows in answers.items() if rows.empty} == NEEDS_THE_ATLAS
    assert answers["search"].at[0, "name"] == "Cortisol"
    assert answers["compare"]["lmflnc"].notna().any()
    assert ("L-Phenylalanine", "up") in set(
        answers["direction"].iloc[:, :2].itertuples(index=False)
    )


def test_recipes_take_names_with_brackets_and_apostrophes(trained_kg, tmp_path):
    lipid, disease = "PC(16:0/18:1(9Z))", "Alzheimer's disease"
    trained_kg.ingest(written(tmp_path, "own.tsv", "metabolite\tdisease", f"urea\t{disease}"))
    trained_kg.query("MATCH (m {name: 'Urea'}) SET m.name = $name", {"name": lipid}, write=True)
    search = cookbook.RECIPES["search"].query
    for typed, name in ((lipid, lipid), (disease, disease), ("alzheimer Disease", disease)):
        assert trained_kg.query(search.replace("hydrocortisone", typed)).at[0, "name"] == name
    origin = cookbook.RECIPES["origin"].query.replace("21-hydroxylase deficiency", disease.lower())
    assert trained_kg.query(origin)["metabolite"].tolist() == [lipid]


def test_a_recipe_names_any_other_model_that_it_needs():
    for recipe in cookbook.RECIPES.values():
        models = set(re.findall(r"model(?::| =) '(\w+)'", recipe.query)) - {"evidence"}
        assert all(f"rain {model}" in recipe.text for model in models), recipe.title


@pytest.mark.parametrize(("key", "size"), [("figure5", 3 * 6), ("figure6", 2 * 7)])
def test_the_ilmf_papers_sub_networks(real_kg, key, size):
    real_kg.train("drug", model="ilmf")
    rows = real_kg.query(cookbook.RECIPES[key].query)
    assert len(rows) == size
    assert "PREDICTED" in {link["type"] for link in rows["r"].dropna()}


def test_the_manuals_page_is_the_cookbook():
    assert (ROOT / "docs" / "cookbook.md").read_text("utf-8") == cookbook.page()
