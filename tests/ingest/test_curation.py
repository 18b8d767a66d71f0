"""`link`, `map --undo`, and what a merge of two diseases keeps."""

import pytest
from support import cli_rows, edited, pairs, snapshot, written

from metabolink.errors import InputError
from metabolink.ingest.linking.diseases import twins_in_tables
from metabolink.store.mappings import twins_in_graph
from metabolink.store.source_tables import Store

MEDIC_SYNONYMS = 7  # the column
PAIR = """
MATCH (:Metabolite {name: $metabolite})-[r]->(:Disease {name: $disease})
RETURN type(r) AS type, r.source AS source, r.direction AS direction ORDER BY source
"""


@pytest.fixture
def demo(local_kg, demo_files):
    local_kg.ingest(demo_files)
    return local_kg


def said_of(kg, metabolite, disease):
    found = kg.query(PAIR, {"metabolite": metabolite, "disease": disease})
    return found.astype(object).where(found.notna(), None).to_numpy().tolist()


def test_a_link_lasts_through_loads_and_is_exported_until_undone(demo, demo_files, tmp_path):
    cli_rows(demo, "link", "tyrosine", "PKU", "--direction", "down")
    demo.forget("hmdb")
    demo.ingest(demo_files)
    assert said_of(demo, "L-Tyrosine", "Phenylketonuria") == [["ASSOCIATED_WITH", "_user", "down"]]
    demo.export("links", tmp_path / "links.csv")
    exported = (tmp_path / "links.csv").read_text()
    assert "Phenylketonuria,_user,down,,,,261600,MONDO:9900004" in exported
    assert "Lysinuric protein intolerance,diem,both,urine,blood," in exported
    cli_rows(demo, "link", "tyrosine", "PKU", "--undo")
    assert said_of(demo, "L-Tyrosine", "Phenylketonuria") == []
    assert "_user" not in list(demo.status("sources")["name"])
    with pytest.raises(InputError, match="nothing to undo"):
        demo.link("tyrosine", "PKU", undo=True)


def test_the_user_overrules_every_source_until_undone(demo):
    pair = ("L-Phenylalanine", "Phenylketonuria")
    before = said_of(demo, *pair)
    assert [row[1:] for row in before] == [[s, "up"] for s in ("diem", "hmdb", "hpo-annotations")]
    demo.link(*pair, reject=True)
    assert said_of(demo, *pair) == [["REJECTED", None, None]]
    demo.link(*pair, direction="low")
    assert [row[2] for row in said_of(demo, *pair)] == ["down", None, None, None]
    demo.link(*pair, undo=True)
    assert said_of(demo, *pair) == before
    assert demo.status("edits").empty


def test_a_rejected_pair_is_never_predicted(demo):
    def predicted(**options):
        return list(demo.predict(disease="PKU", top=3, **options).query("~known")["metabolite"])

    demo.train("disease", model="degree")
    first, *others = predicted()
    demo.link(first, "PKU", reject=True)
    assert predicted()[:2] == others
    demo.train("disease", model="degree")
    assert predicted() == predicted(known=True)
    assert (len(predicted()), first in predicted()) == (3, False)


def test_a_link_can_start_a_disease_from_a_term_or_join_a_drug(demo):
    demo.link("glycine", "glycine encephalopathy", direction="up")
    assert said_of(demo, "Glycine", "Hyperglycinemia, Nonketotic")[0][2] == "up"
    [row] = demo.link("pyruvate", "metformin").to_dict("records")
    query = "MATCH (:Measure)-[:ASSOCIATED_WITH {source: '_user'}]->(d:Drug) RETURN d.id"
    assert demo.query(query).to_numpy().tolist() == [[row["target_id"]]]


def test_a_mapping_can_be_undone(demo):
    assert demo.map("PKU", "Tyrosinemias")["term"][0] == "Tyrosinemias"
    assert cli_rows(demo, "map", "PKU", "--undo")[0]["term"] == "Phenylketonurias"
    with pytest.raises(InputError, match="nothing to undo"):
        demo.map("PKU", undo=True)


def test_forgetting_the_users_links_keeps_their_mappings(demo):
    demo.map("PKU", "Tyrosinemias")
    demo.link("tyrosine", "PKU")
    demo.link("phenylalanine", "PKU", reject=True)
    notes = " ".join(demo.forget("_user").attrs["notes"])
    assert ("2 pairs" in notes, "Kept 1 correction" in notes) == (True, True)
    assert said_of(demo, "L-Tyrosine", "Phenylketonuria") == []
    assert len(said_of(demo, "L-Phenylalanine", "Phenylketonuria")) == 3
    assert pairs(demo, "(a {id: 'phenylketonuria'})-[:MAPS_TO]->(b)")[0][1] == "MESH:D020176"


def test_every_command_takes_the_same_diseases_for_one(local_kg, demo_files, tmp_path):
    """Both are on alkaptonuria's term, but Mondo knows one of them as another disease."""
    own = written(tmp_path, "own.csv", "metabolite,disease", "uracil,By term", "glycine,Apart")
    known = (demo_files / "demo_mondo.obo").read_text("utf-8")
    mondo = written(tmp_path, "mondo.obo", known, "[Term]", "id: MONDO:9999999", "name: Apart")
    lines = (demo_files / "demo_medic.tsv").read_text("utf-8").splitlines()
    [line] = [line for line in lines if line.startswith("Alkaptonuria\t")]
    cells = line.split("\t")
    cells[MEDIC_SYNONYMS] = "By term|Apart"
    medic = edited(demo_files / "demo_medic.tsv", tmp_path, line, "\t".join(cells))
    local_kg.ingest([demo_files / "demo_hmdb.xml", medic, mondo, own])
    twins = twins_in_graph(local_kg.graph)
    assert twins == twins_in_tables(Store(local_kg.graph))
    assert twins["alkaptonuria"] == ("alkaptonuria", "by term")

    local_kg.train("disease", model="degree")
    rows = local_kg.predict(disease="alkaptonuria", known=True, top=200).set_index("metabolite")
    listed = rows.loc[["Uracil", "Glycine"], "listed_under"].fillna("")
    assert listed.tolist() == ["By term (own)", ""]
    result = local_kg.link(["uracil", "glycine"], "alkaptonuria", reject=True)
    assert "This holds for its other names too: By term." in result.attrs["notes"]
    assert said_of(local_kg, "Uracil", "By term") == [["REJECTED", None, None]]
    assert said_of(local_kg, "Glycine", "Apart") == [["ASSOCIATED_WITH", "own", None]]
    local_kg.link("uracil", "By term", undo=True)
    assert said_of(local_kg, "Uracil", "By term") == [["ASSOCIATED_WITH", "own", None]]


def test_a_merge_keeps_the_users_properties_of_a_sources_relationships(kg, demo_files, tmp_path):
    rows = ("urea,Folling disease,", "phenylalanine,Folling disease,up")
    own = written(tmp_path, "own.csv", "metabolite,disease,direction", *rows)
    kg.ingest([demo_files / "demo_hmdb.xml", own])
    kg.query(
        "MATCH (m)-[r:ASSOCIATED_WITH]->(:Disease {id: 'folling disease'}) "
        "SET r.checked = date('2024-05-01'), r.note = m.name, r.direction = 'down'",
        write=True,
    )
    kg.ingest(demo_files / "demo_mondo.obo")
    kept = kg.graph.read(
        "MATCH ()-[r]->(d) WHERE r.note IS NOT NULL RETURN type(r), r.source, d.id, r.note, "
        "r.checked.year, r.direction, r.own_direction ORDER BY r.note"
    )
    moved = ["ASSOCIATED_WITH", "own", "phenylketonuria"]
    assert list(map(list, kept)) == [
        [*moved, "L-Phenylalanine", 2024, "up", "down"],
        [*moved, "Urea", 2024, "down", None],
    ]


def test_the_users_properties_outlast_whatever_writes_a_link_again(demo, demo_files):
    pair = ("L-Phenylalanine", "Phenylketonuria")
    demo.query(
        "MATCH (:Metabolite {name: $names[0]})-[r]->(:Disease {name: $names[1]}) "
        "SET r.note = r.source",
        {"names": list(pair)},
        write=True,
    )
    before = snapshot(demo)
    demo.link(*pair, direction="down")
    assert "3 relationships" in demo.link(*pair, reject=True).attrs["notes"][-1]
    demo.link(*pair, undo=True)
    demo.forget("diem")
    demo.ingest(demo_files)
    assert snapshot(demo) == before


def test_a_merge_keeps_the_users_additions_and_the_old_id(kg, demo_files, tmp_path):
    own = written(tmp_path, "own.csv", "metabolite,disease", "urea,Folling disease")
    kg.ingest([demo_files / "demo_hmdb.xml", demo_files / "demo_medic.tsv", own])
    kg.map("Folling disease", "Tyrosinemias")
    kg.link("uracil", "Folling disease")
    kg.query(
        "MATCH (d:Disease {id: 'folling disease'}) SET d.clinic = 'Tuesdays', d:Watched "
        "CREATE (:Cohort {id: 'c'})-[:STUDIES {since: 2020}]->(d) SET d.ward = 1 "
        "WITH d MATCH (other:Disease {id: 'phenylketonuria'}) SET other.ward = 2",
        write=True,
    )
    kg.ingest(demo_files / "demo_mondo.obo")
    kept = kg.query(
        "MATCH (:Cohort)-[r:STUDIES]->(d:Watched)-[:MAPS_TO]->(t) "
        "RETURN d.id, d.clinic, r.since, t.name, d.ward, d.`ward (folling disease)`"
    )
    assert kept.to_numpy().tolist() == [["phenylketonuria", "Tuesdays", 2020, "Tyrosinemias", 2, 1]]
    assert said_of(kg, "Urea", "Phenylketonuria")[0][1] == "own"
    assert kg.link("uracil", "folling disease", undo=True)["target_id"][0] == "phenylketonuria"
    assert kg.status("edits").empty
