"""Killed while diseases merge, a format migrates or `link` writes. Run again, each is clean."""

import tarfile

import pytest
from support import ROOT, cli, copy_graph, cut_off, snapshot, wipe, written

import metabolink

NEW_SOURCES = ("mondo.obo", "hp.obo", "phenotype.hpoa", "genes_to_phenotype.txt", "diem.csv")
NOTE_LINKS = "MATCH (m)-[r:ASSOCIATED_WITH]->(:Disease {id: $id}) SET r.note = m.name"
NOTED = "MATCH ()-[r:ASSOCIATED_WITH]->(d) WHERE r.note IS NOT NULL RETURN DISTINCT d.id"


def assert_clean_after_each_kill(kg, prepare, words, points):
    def run():
        result = cli(kg, *words)
        assert result.exit_code == 0, result.stderr
        return snapshot(kg)

    prepare()
    clean = run()
    for point in points:
        wipe(kg)
        prepare()
        cut_off("scratch", *words, at=point)
        assert run() == clean, point


def test_an_ingest_of_the_sources_that_merge_diseases(local_kg, demo_files, tmp_path):
    own = written(tmp_path, "own.csv", "metabolite,disease", "urea,Folling disease")
    new = [demo_files / f"demo_{name}" for name in (*NEW_SOURCES, "reactions.xlsx")]

    def prepare():
        local_kg.ingest([demo_files / "demo_hmdb.xml", own])
        also = " WITH endNode(r) AS d SET d.clinic = 'Tuesdays'"
        local_kg.query(NOTE_LINKS + also, {"id": "folling disease"}, write=True)

    points = ("after removing relationships", "after merging nodes", "before marking sources ready")
    assert_clean_after_each_kill(local_kg, prepare, ["ingest", *new], points)
    assert local_kg.graph.read(NOTED + ", d.clinic")[0].values() == ["phenylketonuria", "Tuesdays"]


@pytest.fixture
def format_1_kg(tmp_path):
    with tarfile.open(ROOT / "tests/releases/format_1/folder.tar.xz") as archive:
        archive.extractall(tmp_path / "database", filter="data")
    kg = metabolink.connect(tmp_path / "database")
    yield kg
    kg.stop()


def test_a_migration_from_format_1(local_kg, format_1_kg, demo_files):
    def prepare():
        copy_graph(format_1_kg, local_kg)
        local_kg.query(NOTE_LINKS, {"id": "phenylketonuria"}, write=True)

    words = ["ingest", demo_files / "demo_hmdb.xml"]
    points = ("committing switching tables", "after removing relationships")
    assert_clean_after_each_kill(local_kg, prepare, words, points)
    assert local_kg.graph.read(NOTED)[0].values() == ["phenylketonuria"]


@pytest.mark.parametrize(
    ("words", "point"),
    [
        (("link", "glycine", "glycine encephalopathy"), "after switching tables"),
        (("link", "phenylalanine", "PKU", "--reject"), "after removing relationships"),
        (("link", "urea", "PKU", "--undo"), "after switching tables"),
        (("map", "alkaptonuria", "--undo"), "after removing relationships"),
    ],
)
def test_a_correction(local_kg, demo_files, words, point):
    def prepare():
        local_kg.ingest([demo_files / "demo_hmdb.xml", demo_files / "demo_medic.tsv"])
        if "urea" in words:
            local_kg.link("urea", "PKU")
        if words[0] == "map":
            local_kg.map("alkaptonuria", "Tyrosinemias")

    assert_clean_after_each_kill(local_kg, prepare, words, [point])
