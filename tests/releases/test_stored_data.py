"""What users stored with a release opens whole. make_fixture.py made each format's files."""

import gzip
import json
import tarfile
from pathlib import Path

import pytest
from support import cli_rows, written

import metabolink

pytestmark = pytest.mark.server

FORMATS = sorted(Path(__file__).parent.glob("format_*"))
# Training writes these, and a model of an earlier release is fitted again when first needed.
FROM_TRAINING = {"Run", "PREDICTED", "SIMILAR_TO"}


@pytest.fixture(
    scope="module",
    params=[(fixture, form) for fixture in FORMATS for form in ("folder", "backup")],
    ids=lambda param: f"{param[0].name}-{param[1]}",
)
def opened(request, tmp_path_factory):
    """The database, and what its release saw in it."""
    (fixture, form), folder = request.param, tmp_path_factory.mktemp("released") / "database"
    kg = metabolink.connect(folder)
    try:
        if form == "folder":
            with tarfile.open(fixture / "folder.tar.xz") as archive:
                archive.extractall(folder, filter="data")
        else:
            kg.restore(fixture / "backup.zip")
        yield kg, json.loads(gzip.decompress((fixture / "content.json.gz").read_bytes()))
    finally:
        kg.stop()


def test_every_node_and_relationship_is_there(opened):
    kg, content = opened
    nodes = kg.query("MATCH (n) RETURN labels(n)[0], properties(n)").to_numpy()
    now = {(label, properties.get("id")): properties for label, properties in nodes}
    for label, properties in content["nodes"]:
        if label not in FROM_TRAINING:
            assert properties.items() <= now[label, properties["id"]].items()
    links = {}
    for *ends, properties in kg.query(
        "MATCH (a)-[r]->(b) RETURN a.id, type(r), b.id, properties(r)"
    ).to_numpy():
        links.setdefault(tuple(ends), []).append(properties)
    for *ends, properties in content["relationships"]:
        assert any(properties.items() <= one.items() for one in links[tuple(ends)]), ends


def test_questions_are_answered_with_no_step_by_the_user(opened, tmp_path):
    kg, _ = opened
    disease = "21-hydroxylase deficiency"
    assert "Cortisol" in [
        row["metabolite"] for row in cli_rows(kg, "predict", "--disease", disease)
    ]
    known = cli_rows(kg, "predict", "--disease", "Cushing syndrome", "--known")
    assert "Cortisol" in [row["metabolite"] for row in known if row["known"]]
    assert cli_rows(kg, "explain", "cortisol", disease)[0]["path"].startswith("Cortisol")
    panel = written(tmp_path, "panel.txt", "leucine", "isoleucine", "valine")
    assert cli_rows(kg, "panel", panel)[0]["target"].lower() == "maple syrup urine disease"


def test_the_users_additions_outlast_a_later_load(opened, tmp_path):
    kg, _ = opened
    kg.query("MATCH (d:Disease {name: 'Sepsis'}) SET d.incidence = 'common'", write=True)
    cli_rows(kg, "ingest", written(tmp_path, "later.csv", "metabolite,disease", "urea,Sepsis"))
    set_aside = kg.query("MATCH (d:Disease {name: 'Sepsis'}) RETURN d.own_incidence, d.incidence")
    assert set_aside.to_numpy().tolist() == [["common", None]]
    own = kg.query(
        "MATCH (:Assay)-[r:DETECTS]->(m), (:Cohort)-[:STUDIES]->(d), "
        "(:Disease {name: 'Tyrosinemia type II'})-[to:MAPS_TO]->(t) "
        "RETURN r.limit, m.freezer, d.clinic, to.method, t.id"
    )
    assert own.to_numpy().tolist() == [[0.5, "B2", "Tuesdays", "user", "MESH:D020176"]]
    sepsis = kg.query(
        "MATCH ()-[r:ASSOCIATED_WITH]->(:Disease {name: 'Sepsis'}) RETURN r.source AS source"
    )
    assert {"cohort", "later"} <= set(sepsis["source"])


def test_status_says_what_to_load_again_for_directions(opened, demo_files):
    kg, _ = opened
    signed = "MATCH ()-[r:ASSOCIATED_WITH {source: 'hmdb'}]->() RETURN count(r.direction) AS n"
    steps = kg.status("sources").set_index("name")["detail"]
    assert "directions: " in steps["hmdb"]
    assert "demo-hmdb.xml" in steps["hmdb"]
    assert kg.query(signed)["n"][0] == 0
    kg.ingest(demo_files)
    assert kg.query(signed)["n"][0] > 150
    assert kg.query("MATCH (c:_Control {id: 'format'}) RETURN c.version AS n")["n"][0] == 2
    assert kg.status("sources").set_index("name")["detail"].isna()["hmdb"]
    pku = kg.query("MATCH (:Cohort)-[:STUDIES]->(d) RETURN d.clinic, d.mondo_id")
    assert pku.to_numpy().tolist() == [["Tuesdays", "MONDO:9900004"]]
