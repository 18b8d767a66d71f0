import gzip
import random
import re

import pytest
from support import cli, cli_rows, edited, pairs, snapshot, wipe, written

from metabolink.errors import DatabaseError, InputError

OWN_LINKS = (
    "metabolite,disease,omim_id",
    "lactate,PHENYLKETONURIA,",
    "HMDB00063,Cushing syndrome,219090",
    "unobtainium,Cushing syndrome,219090",
)
TREES = (
    "Metabolic Diseases;C18.452",
    "A Heading That MEDIC Lacks;C18.452.100",
    "Phenylketonurias;C18.452.100.687",
)


@pytest.fixture
def files(demo_files, tmp_path):
    own, trees = written(tmp_path, "own.csv", *OWN_LINKS), written(tmp_path, "mtrees.bin", *TREES)
    drugs = written(tmp_path, "trial.csv", "drug,measure", "metformin,Total_C", "Newdrug,lactate")
    return [*sorted(demo_files.iterdir()), own, trees, drugs]


def test_order_does_not_matter_and_a_second_ingest_changes_nothing(kg, files):
    assert set(kg.ingest(files)["outcome"]) == {"loaded"}
    together = snapshot(kg)
    assert set(kg.ingest(files)["outcome"]) == {"unchanged"}
    assert snapshot(kg) == together
    wipe(kg)
    for file in reversed(files):
        kg.ingest(file)
    assert snapshot(kg) == together


def test_forgetting_leaves_the_graph_of_never_having_loaded(kg, files):
    random.Random(1).shuffle(files)
    history = []
    for file in files:
        before = snapshot(kg)
        history.append((kg.ingest(file).at[0, "source"], before))
    for source, before in reversed(history):
        kg.forget(source)
        assert snapshot(kg) == before
    assert kg.graph.read("MATCH (n) WHERE NOT n:_Control RETURN n") == []


def test_forgetting_uncovers_what_a_source_had_overridden(local_kg, demo_files, tmp_path):
    local_kg.ingest([demo_files / "demo_hmdb.xml", written(tmp_path, "own.csv", *OWN_LINKS)])
    query = "MATCH (d:Disease {id: 'phenylketonuria'}) RETURN d.name, d.sources, d.omim_id"
    assert list(local_kg.graph.read(query)[0]) == ["Phenylketonuria", ["hmdb", "own"], "261600"]
    local_kg.forget("hmdb")
    assert list(local_kg.graph.read(query)[0]) == ["PHENYLKETONURIA", ["own"], None]


def test_an_update_gives_the_graph_of_a_first_load(kg, demo_files, tmp_path):
    hmdb = edited(demo_files / "demo_hmdb.xml", tmp_path, "CYP21A2", "RENAMED1")
    hmdb = edited(hmdb, tmp_path, "<synonym>Hydrocortisone</synonym>", "")
    hmdb = edited(hmdb, tmp_path, "<name>Alkaptonuria", "<name>Black urine disease")
    old = "MESH:C535979\ttherapeutic\t"
    chemicals = edited(demo_files / "demo_ctd_chemicals.tsv", tmp_path, old, old + "1")
    kg.ingest(demo_files)
    assert set(kg.ingest([hmdb, chemicals])["outcome"]) == {"updated"}
    updated = snapshot(kg)
    wipe(kg)
    same = [file for file in demo_files.iterdir() if file.name not in (hmdb.name, chemicals.name)]
    kg.ingest([hmdb, chemicals, *same])
    assert snapshot(kg) == updated


def test_an_update_keeps_a_users_own_properties(local_kg, demo_files, tmp_path):
    local_kg.ingest(demo_files / "demo_hmdb.xml")
    local_kg.query("MATCH (m:Metabolite {name: 'Cortisol'}) SET m.freezer = 3", write=True)
    local_kg.ingest(edited(demo_files / "demo_hmdb.xml", tmp_path, "Hydrocortisone", "F"))
    query = "MATCH (m:Metabolite {name: 'Cortisol'}) RETURN m.freezer, m.synonyms"
    assert list(local_kg.graph.read(query)[0]) == [3, ["F"]]


def test_an_update_puts_back_a_deleted_node_that_it_needs(kg, demo_files, tmp_path):
    kg.ingest(demo_files / "demo_hmdb.xml")
    linked = {m for m, gene in pairs(kg, "(a)-[:INTERACTS_WITH]->(b)") if gene == "CYP11B1"}
    assert "HMDB0000063" in linked
    kg.query("MATCH (m:Metabolite {id: 'HMDB0000063'}) DETACH DELETE m", write=True)
    kg.ingest(edited(demo_files / "demo_hmdb.xml", tmp_path, "CYP11B1", "RENAMED1"))
    assert pairs(kg, "(a)-->(b:Gene {id: 'RENAMED1'})") == [(m, "RENAMED1") for m in sorted(linked)]


def test_a_subset_over_the_whole_is_refused_unless_meant(local_kg, demo_files, tmp_path):
    text = (demo_files / "demo_hmdb.xml").read_text()
    subset = written(
        tmp_path, "serum.xml", text[: text.index("</metabolite>")], "</metabolite></hmdb>"
    )
    local_kg.ingest(demo_files / "demo_hmdb.xml")
    before = snapshot(local_kg)
    with pytest.raises(InputError, match=r"would remove \d+ of \d+ known links(?s:.*)replace=True"):
        local_kg.ingest(subset)
    assert snapshot(local_kg) == before
    local_kg.ingest(subset, name="serum")
    assert {a for a, _ in pairs(local_kg, "(a)-[{source: 'serum'}]->(b)")} == {"HMDB0000063"}
    local_kg.ingest(subset, replace=True)
    assert local_kg.query("MATCH (m:Metabolite) RETURN m.name")["m.name"].tolist() == ["Cortisol"]


@pytest.mark.parametrize("damage", ["truncated", "cut gzip", "html", "unknown", "twice"])
def test_one_bad_file_leaves_the_graph_as_it_was(local_kg, demo_files, tmp_path, damage):
    local_kg.ingest(demo_files / "demo_go.obo")
    before, whole = snapshot(local_kg), (demo_files / "demo_hmdb.xml").read_bytes()
    bad = tmp_path / "bad file"
    bad.write_bytes(
        {
            "truncated": whole[: len(whole) // 2],
            "cut gzip": gzip.compress(whole)[:-200],
            "html": b"<!DOCTYPE html><html><body>Are you human?</body></html>",
            "unknown": bytes(range(256)),
            "twice": (demo_files / "demo_medic.tsv").read_bytes(),
        }[damage]
    )
    result = cli(local_kg, "ingest", demo_files / "demo_medic.tsv", bad)
    assert result.exit_code == 1
    assert re.search(r"Error: .*bad file", result.stderr)
    assert "Unexpected" not in result.stderr
    assert snapshot(local_kg) == before


def test_users_rows_wait_for_their_metabolites(kg, demo_files, tmp_path):
    [report] = cli_rows(kg, "ingest", written(tmp_path, "own.csv", *OWN_LINKS))
    assert (report["links"], report["why_unplaced"]) == (0, "3 HMDB is not loaded yet")
    kg.ingest(demo_files / "demo_hmdb.xml")
    assert pairs(kg, "(a)-[:ASSOCIATED_WITH {source: 'own'}]->(b)") == [
        ("HMDB0000063", "cushing syndrome"),
        ("HMDB0000190", "phenylketonuria"),
    ]
    [row] = cli_rows(kg, "status", "unplaced")
    assert (row["line"], row["name"], row["detail"]) == (4, "unobtainium", "not in the loaded HMDB")


def test_users_drug_links_meet_the_atlas(local_kg, files):
    local_kg.ingest(files)
    assert pairs(local_kg, "(a)-[:ASSOCIATED_WITH {source: 'trial'}]->(b)") == [
        ("Lac", "newdrug"),
        ("Serum.C", "A_Metformin"),
    ]
    assert ("Lac", "HMDB0000190") in pairs(local_kg, "(a)-[:MEASURES]->(b)")


def test_mesh_gives_its_descriptors_their_parents_and_medic_the_rest(local_kg, files):
    local_kg.ingest(files)
    query = "MATCH (:DiseaseTerm {id: $id})-[r:IS_A]->(p) RETURN p.name, r.source"
    parents = {
        term: [list(row) for row in local_kg.graph.read(query, id=term)]
        for term in ("MESH:D010661", "MESH:C535979")
    }
    assert parents == {
        "MESH:D010661": [["Metabolic Diseases", "mesh-trees"]],
        "MESH:C535979": [["Adrenal Hyperplasia, Congenital", "medic"]],
    }


def test_name_beats_omim_and_a_correction_beats_both_for_good(kg, demo_files, tmp_path):
    def mapping():
        query = "MATCH (:Disease {id: 'alkaptonuria'})-[r:MAPS_TO]->(t) RETURN t.id, r.method"
        return [list(row) for row in kg.graph.read(query)]

    hmdb = edited(demo_files / "demo_hmdb.xml", tmp_path, "203500", "236200")
    kg.ingest([hmdb, demo_files / "demo_medic.tsv"])
    assert mapping() == [["MESH:D000474", "name"]]
    [clash] = [row for row in cli_rows(kg, "status") if row["kind"] == "disagreement"]
    assert clash["detail"] == "OMIM 236200 is Homocystinuria (MESH:D006712)"
    kg.map("alkaptonuria", "Tyrosinemias")
    kg.forget("medic")
    kg.ingest(demo_files / "demo_medic.tsv")
    assert mapping() == [["MESH:D020176", "user"]]
    assert cli(kg, "map", "alkaptonuria", "--none").exit_code == 0
    assert mapping() == []


def test_a_database_that_is_not_ours_is_refused(kg, demo_files):
    with kg.graph.session() as session:
        session.run("CREATE (:Invoice)").consume()
    result = cli(kg, "ingest", demo_files)
    assert (result.exit_code, "did not create" in result.stderr) == (1, True)
    assert kg.graph.read("MATCH (n) RETURN count(n)")[0][0] == 1


def test_a_newer_format_is_refused(local_kg):
    import metabolink

    local_kg.query("MATCH (c:_Control {id: 'format'}) SET c.version = 99", write=True)
    with pytest.raises(DatabaseError, match=r"format 99.*Upgrade"):
        metabolink.connect("scratch").status()
