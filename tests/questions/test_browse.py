"""What `browse` asks Browser to draw, and how it opens it."""

import webbrowser
import zipfile
from pathlib import Path

import pytest
from browser_page import query_in
from support import cli, copy_graph, finish, spawn, written

import metabolink
from metabolink.questions.browse import holds

CAH = "21-hydroxylase deficiency"


def picture(kg, name, **options):
    """The caption, the notes and the records of the query."""
    opened = kg.browse(name, open_browser=False, **options)
    query = query_in(opened.at[0, "url"])
    assert not set("&#%+") & set(query)
    return opened.at[0, "caption"], " ".join(opened.attrs["notes"]), kg.graph.read(query)


def far_ends(centre, drawn):
    """The ids at the ends of paths, and of nodes that stand alone."""
    nodes = [node for one in drawn for node in getattr(one, "nodes", [one])]
    return sorted(node["id"] for node in nodes if node != centre)


@pytest.mark.parametrize(
    ("keyword", "name", "other"),
    [
        ("disease", CAH, "metabolite_id"),
        ("drug", "metformin", "metabolite_id"),
        ("metabolite", "ammonia", "target_id"),
    ],
)
def test_it_draws_what_predict_lists_and_counts_what_it_leaves_out(demo_kg, keyword, name, other):
    caption, _, [(centre, predicted, known)] = picture(demo_kg, name)
    rows = demo_kg.predict(**{keyword: name}, top=5, known=True)
    assert far_ends(centre, predicted) == sorted(rows[~rows["known"]][other])
    assert {path.relationships[0].type for path in predicted} == {"PREDICTED"}
    assert len(set(far_ends(centre, known)) & set(rows[rows["known"]][other])) == len(known) == 4
    assert f"4 of its {rows['known'].sum()} known links" in caption
    assert ("not significant" in caption) == (keyword == "drug")


@pytest.mark.parametrize(
    ("keyword", "name", "other"),
    [("disease", "CPS1 deficiency", "metabolite"), ("metabolite", "L-Tryptophan", "target")],
)
def test_predictions_that_are_not_stored_are_drawn_and_named(demo_kg, keyword, name, other):
    caption, _, [(centre, predicted, _)] = picture(demo_kg, name)
    rows = demo_kg.predict(**{keyword: name}, top=5)
    assert far_ends(centre, predicted) == sorted(rows[f"{other}_id"])
    assert f"{rows.at[0, other]} ({rows.at[0, 'score']:.3g}" in caption


def test_ties_and_a_stale_run(remote_kg, demo_kg, tmp_path):
    kg = remote_kg
    copy_graph(demo_kg, kg)
    kg.query("MATCH ()-[p:PREDICTED]->() SET p.score = 0.5", write=True)
    caption, _, [(centre, predicted, _)] = picture(kg, CAH)
    assert far_ends(centre, predicted) == sorted(kg.predict(disease=CAH, top=5)["metabolite_id"])
    assert "stale" not in caption
    kg.ingest(written(tmp_path, "own.tsv", "metabolite\tdisease", f"urea\t{CAH}"))
    caption, notes, _ = picture(kg, CAH)
    assert "stale: own changed" in caption
    assert "stale" in notes


def test_why_draws_the_predicted_link_with_its_reasons(demo_kg):
    reasons = demo_kg.explain("cortisol", CAH)
    caption, _, records = picture(demo_kg, CAH, why="cortisol")
    links = [link for (path,) in records for link in path.relationships]
    assert [link["score"] for link in links if link.type == "PREDICTED"] == [
        pytest.approx(reasons.at[0, "score"], rel=1e-4)
    ]
    assert len(links) > 2
    assert reasons.at[0, "reason"] in caption
    assert picture(demo_kg, "cortisol", why=CAH)[0] == caption
    assert cli(demo_kg, "explain", "cortisol", CAH).stdout.count("[:PREDICTED") == 1
    assert "--why needs the disease" in cli(demo_kg, "browse", "--why", "cortisol").stderr


def test_the_desktops_browser_gets_the_link(demo_kg, tmp_path, monkeypatch):
    url = demo_kg.browse(CAH, open_browser=False).at[0, "url"]
    stand_in = written(tmp_path, "browser", "#!/bin/sh", 'printf "%s\\n" "$1" >> "$0.log"')
    stand_in.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(stand_in))
    assert finish(spawn("demo", "browse", CAH))[0] == 0
    assert (tmp_path / "browser.log").read_text() == f"{url}\n"


def test_a_list_opens_a_page_for_each_and_a_failure_to_open_is_noted(demo_kg, monkeypatch):
    tried = []
    monkeypatch.setattr(webbrowser, "open", tried.append)  # which returns None, as for a failure
    assert cli(demo_kg, "browse", CAH, "--no-open").exit_code == 0
    opened = demo_kg.browse([CAH, "metformin"])
    assert tried == opened["url"].tolist()
    assert [text.split("\n")[0] for text in opened["caption"]] == [
        "21-Hydroxylase deficiency.",
        "Metformin.",
    ]
    assert any("Open the link yourself" in text for text in opened.attrs["notes"])


def test_by_uri_the_link_has_the_servers_own_web_port(demo_kg, monkeypatch):
    local = demo_kg.browse(CAH, open_browser=False).iloc[0]
    monkeypatch.setenv("NEO4J_PASSWORD", Path(local["password_file"]).read_text())
    with metabolink.connect(demo_kg.start().at[0, "uri"]) as kg:
        assert kg.browse(CAH).at[0, "url"] == local["url"]


def test_an_earlier_versions_browser_is_noticed(tmp_path):
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as old:
        old.writestr("style", "a")
    wanted = [{"style": "a"}, {"style": "b"}, {"style": "a", "script": "c"}]
    assert [holds(tmp_path / "old.zip", files) for files in wanted] == [True, False, False]


def test_an_awkward_name_stays_text_in_an_untrained_graph(remote_kg, tmp_path):
    name = "O'Brien & co #1 + 5% \\u0027 \\& \\u000a syndrome'}) DETACH DELETE n //"
    remote_kg.ingest(written(tmp_path, "own.tsv", "metabolite\tdisease", f"glucose\t{name}"))
    remote_kg.query("MATCH (d:Disease) CREATE (:Metabolite)-[:ASSOCIATED_WITH]->(d)", write=True)
    caption, notes, [(centre, predicted, known)] = picture(remote_kg, name)
    assert (centre["name"], predicted, len(known)) == (name, [], 1)
    assert "No predictions. No disease model is trained." in caption
    assert "train" in notes
    opened = remote_kg.browse(name).iloc[0]
    assert "names no web port" in opened["instructions"]
    assert "node.Disease" in Path(opened["style_file"]).read_text()
