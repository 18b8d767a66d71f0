"""An edit through Cypher crashes no command. It counts, or the command says that it does not."""

import pytest
from support import cli, cli_rows, pairs, snapshot, written

from metabolink.errors import DatabaseError

CAH = "21-hydroxylase deficiency"
PAIR = f"(m:Metabolite {{name: 'Cortisol'}}), (d:Disease {{id: '{CAH}'}})"
DELETE_ONE = "MATCH ()-[r:ASSOCIATED_WITH]->(:Disease {id: 'alkaptonuria'}) WITH r LIMIT 1 DELETE r"


@pytest.fixture
def trained(local_kg, demo_files):
    local_kg.ingest([demo_files / "demo_hmdb.xml", demo_files / "demo_medic.tsv"])
    train(local_kg)
    return local_kg


def train(kg):
    return cli_rows(kg, "train", "disease", "--model", "wknn")[0]["links"]


def edit(kg, *statements):
    """Past metabolink, as in Neo4j Browser."""
    with kg.graph.session() as session:
        for statement in statements:
            session.run(statement).consume()


def state(kg):
    return cli_rows(kg, "status", "runs")[0]["state"]


def test_a_link_without_a_source_counts(trained):
    before = trained.dataset().links.nnz
    edit(trained, f"MATCH {PAIR} CREATE (m)-[:ASSOCIATED_WITH]->(d)")
    for words in (("predict", "--disease", CAH), ("explain", "cortisol", CAH)):
        result = cli(trained, *words)
        assert (result.exit_code, "(through Cypher) changed" in result.stderr) == (0, True)
    assert (state(trained), train(trained), state(trained)) == ("stale", before + 1, "current")
    assert cli_rows(trained, "explain", "cortisol", CAH)[0]["known"]
    assert trained.export("links")["source"].tolist().count("Cypher") == 1
    chosen = cli(trained, "train", "--model", "wknn", "--links", "hmdb")
    assert "counts only if its `source` is hmdb" in chosen.stderr


@pytest.mark.parametrize("also", [[], [f"MATCH {PAIR} CREATE (m)-[:ASSOCIATED_WITH]->(d)"]])
def test_a_deleted_link_makes_the_run_stale_even_if_another_is_added(trained, also):
    before = trained.dataset().links.nnz
    edit(trained, DELETE_ONE, *also)
    assert (state(trained), train(trained)) == ("stale", before - 1 + len(also))


def test_a_deleted_metabolite_is_named_and_can_be_put_back(trained, demo_files):
    whole, hmdb = snapshot(trained), demo_files / "demo_hmdb.xml"
    edit(trained, "MATCH (m:Metabolite {name: 'Cortisol'}) DETACH DELETE m")
    assert cli(trained, "predict", "--disease", CAH, "--known").exit_code == 0
    assert "deleted through Cypher" in cli(trained, "predict", "--metabolite", "cortisol").stderr
    train(trained)
    assert "deleted through Cypher" in cli(trained, "explain", "cortisol", CAH).stderr
    assert "1 fewer Metabolite" in cli(trained, "ingest", hmdb).stderr
    assert cli_rows(trained, "ingest", hmdb, "--replace")[0]["outcome"] == "restored"
    assert (cli_rows(trained, "status", "edits"), state(trained)) == ([], "stale")
    train(trained)
    assert snapshot(trained) == whole


def test_ingest_writes_every_link_that_it_counts(trained, tmp_path):
    edit(trained, "MATCH (m:Metabolite {name: 'Cortisol'}) DETACH DELETE m")
    table = written(tmp_path, "lab.csv", "metabolite,disease", "cortisol,Sepsis", "urea,Sepsis")
    assert (
        "put back because this load needs it: HMDB0000063" in cli(trained, "ingest", table).stderr
    )
    counted = trained.status("sources").set_index("name").at["lab", "links"]
    assert len(pairs(trained, "(a)-[{source: 'lab'}]->(b)")) == counted == 2
    assert cli_rows(trained, "status", "edits") == []


def test_what_does_not_count_is_said(trained):
    before = trained.dataset().links.nnz
    edit(
        trained,
        f"MATCH {PAIR} CREATE (m)-[:ASSOCIATED_WITH {{source: 'hmdb'}}]->(:Disease {{name: 'X'}}),"
        "(m)-[:ASSOCIATED_WITH]->(:Disease {id: 'own', name: 'Qqq'}), (d)-[:ASSOCIATED_WITH]->(m)",
    )
    said = cli(trained, "train", "--model", "wknn").stderr
    assert "Not counted, for lack of a text `id`: X." in said
    assert "Not counted: 1 ASSOCIATED_WITH" in said
    assert trained.dataset().links.nnz == before + 1
    assert "not found by name: Qqq." in cli(trained, "predict", "--disease", "Qqq").stderr
    renamed = cli(trained, "query", "--write", f"MATCH {PAIR} SET m.name = 'F'")
    assert "looked up in the loaded files" in renamed.stderr


def test_training_keeps_the_users_own_links_and_nodes(trained):
    edit(
        trained,
        f"MATCH {PAIR} CREATE (m)-[:SIMILAR_TO {{own: true}}]->(m), "
        "(m)-[:PREDICTED {own: true, model: 'wknn'}]->(d)",
        "CREATE (:Run {own: true}), (:Source {own: true})",
    )
    train(trained)
    assert len(pairs(trained, "(a)-[{own: true}]->(b)")) == 2
    assert len(trained.query("MATCH (n {own: true}) RETURN n")) == 2


def test_untidy_edits_crash_no_command(kg, demo_files, tmp_path):
    kg.ingest(demo_files)
    kg.train(model="wknn")
    edit(
        kg,
        f"MATCH {PAIR} SET m.smiles = 5, m.formula = [1], m.kegg_id = 7, d.omim_id = 201910 "
        "REMOVE m.name CREATE (m)-[:INTERACTS_WITH]->(:Gene)-[:ANNOTATED_WITH]->(:GOTerm), "
        "(m)-[:IN_PATHWAY]->(:Pathway), (m)-[:IN_PATHWAY]->(:Pathway {id: 'p'}), "
        "(:Metabolite)-[:ASSOCIATED_WITH]->(d), (:Note {id: 1})-[:ASSOCIATED_WITH]->(d), "
        "(m)-[:PREDICTED {model: 'wknn'}]->(d), (m)-[:ASSOCIATED_WITH {source: 3}]->(:Disease), "
        "(:DiseaseTerm), (:DiseaseTerm {id: 't', synonyms: 'one'}), (:Run), (:Source {id: 'x'})",
        "MATCH (d:Drug {id: 'A_Metformin'}) CREATE (:Measure {screened: true})"
        "-[:ASSOCIATED_WITH]->(d), (d)-[:CORRELATES_WITH]->(d), (:Drug)",
        "MATCH (d:Disease {id: 'alkaptonuria'}) REMOVE d.name",
        "MATCH (t:DiseaseTerm {id: 'MESH:D010661'}) "
        "CREATE (:Disease)-[:MAPS_TO]->(t)<-[:MAPS_TO]-(:Disease {id: 'own'})",
        "MATCH (s:Source {id: 'go'}) REMOVE s.left_out, s.links, s.state",
    )
    panel = written(tmp_path, "panel.txt", "leucine", "cortisol", "lactate")
    for words in (
        ("status",),
        ("predict", "--metabolite", "cortisol"),
        ("export", "graph", "--to", tmp_path / "graph.graphml"),
        ("export", "links", "--identifiers", "--to", tmp_path / "links.csv"),
        ("export", "scores", "--top", 3, "--identifiers", "--to", tmp_path / "top.csv"),
        ("train",),
        ("predict",),
        ("predict", "--disease", "MESH:D010661"),
        ("predict", "--disease", "phenylketonuria"),
        ("predict", "--disease", CAH, "--known", "--candidates", "all"),
        ("explain", "cortisol", CAH),
        ("panel", panel),
        ("forget", "ctd-go"),
    ):
        result = cli(kg, *words)
        assert result.exit_code == 0, (words, result.stderr)


def test_a_write_that_lost_its_connection_is_not_called_safe_to_repeat(local_kg, monkeypatch):
    def dropped(*arguments):
        raise DatabaseError("No connection.\nRun the same command again; nothing is doubled.")

    monkeypatch.setattr("metabolink.store.user_queries._run", dropped)
    said = cli(local_kg, "query", "--write", "CREATE (:Note)").stderr
    assert ("may or may not have been applied" in said, "doubled" in said) == (True, False)


def test_a_copy_is_current_until_one_of_its_links_is_moved(trained_kg):
    def states():
        return trained_kg.status("runs").set_index("task")["state"].to_dict()

    assert states() == {"disease": "current", "drug": "current"}
    trained_kg.query(
        """
        MATCH (:Metabolite)-[old:ASSOCIATED_WITH]->(d:Disease), (m:Metabolite)
        WHERE NOT (m)-[:ASSOCIATED_WITH]->(d) WITH old, m, d LIMIT 1
        CREATE (m)-[:ASSOCIATED_WITH {source: old.source}]->(d) DELETE old
        """,
        write=True,
    )
    assert states() == {"disease": "stale", "drug": "current"}
