"""`link`, `map --undo`, and what a merge of two diseases keeps."""

import pytest
from support import cli_rows, written

from metabolink.errors import InputError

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
