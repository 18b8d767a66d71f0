"""A new local database is written whole. Nothing but the time taken may tell."""

from pathlib import Path

import pytest
from support import edited, snapshot, written

import metabolink
from metabolink.errors import InputError
from metabolink.graph import bulk
from metabolink.ingest.sources import read

EXAMPLES = Path(__file__).with_name("examples")
AWKWARD = "(a;b|c)\\n 'd' \U0001f600 :ID `x` $y"
INDEXES = "SHOW INDEXES YIELD name, type, state WHERE type <> 'LOOKUP' RETURN * ORDER BY name"
STORED = "MATCH (p:_Part) RETURN properties(p) ORDER BY p.owner, p.name"


@pytest.mark.parametrize("fewest_imported", [1, 10**9], ids=["imported", "one statement"])
def test_a_whole_graph_is_the_one_written_in_steps(
    local_kg, demo_files, tmp_path, monkeypatch, fewest_imported
):
    own = written(tmp_path, "own.tsv", "metabolite\tdisease", f"cortisol\t{AWKWARD}", "urea\t007")
    files = [demo_files, own, EXAMPLES / "genes_full.csv", EXAMPLES / "trees.txt"]
    later = edited(demo_files / "demo_hmdb.xml", tmp_path, "CYP21A2", "RENAMED1")
    kg = metabolink.connect(tmp_path / "Zoë, a=b [1].*")
    try:
        with monkeypatch.context() as patch:
            patch.setattr("metabolink.ingest.load.WORTH_IMPORTING", fewest_imported)
            patch.delattr(bulk, "create_links")
            outcome = kg.ingest(files)
        assert outcome.equals(local_kg.ingest(files))
        assert snapshot(kg) == snapshot(local_kg)
        assert AWKWARD in kg.query("MATCH (d:Disease) RETURN d.name AS name")["name"].tolist()
        for query in (INDEXES, STORED):
            assert kg.graph.read(query) == local_kg.graph.read(query)
        assert not list(kg.location.home.rglob("*.parquet"))
        assert set(kg.ingest(files)["outcome"]) == {"unchanged"}

        for either in (kg, local_kg):
            either.ingest(later)
            either.forget("medic")
            either.train("disease", model="lmflnc")
        assert snapshot(kg) == snapshot(local_kg)
    finally:
        kg.stop()


@pytest.mark.server
def test_a_file_saved_again_while_it_is_read_is_loaded_next_time(tmp_path, monkeypatch):
    def read_and_be_overtaken(*arguments):
        content = read(*arguments)
        written(tmp_path, "own.csv", "metabolite,disease", "urea,gout", "urea,uraemia")
        return content

    own = written(tmp_path, "own.csv", "metabolite,disease", "urea,gout")
    monkeypatch.setattr("metabolink.ingest.load.read", read_and_be_overtaken)
    kg = metabolink.connect(tmp_path / "db")
    try:
        assert kg.ingest(own).at[0, "records"] == 1
        assert kg.ingest(own).at[0, "records"] == 2
    finally:
        kg.stop()


def test_a_bad_file_is_refused_before_a_server_starts(demo_files, tmp_path):
    cut = tmp_path / "cut.xml"
    cut.write_bytes((demo_files / "demo_hmdb.xml").read_bytes()[:-200])
    kg = metabolink.connect(tmp_path / "db")
    with pytest.raises(InputError, match=r"cut\.xml"):
        kg.ingest(cut)
    assert not kg.stop()
    assert kg.location.is_new()
