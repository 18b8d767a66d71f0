import json
import zipfile

import psutil
import pytest
from support import cli, cut_off, finish, snapshot, spawn, wipe

from metabolink.errors import MetabolinkError
from metabolink.graph.server import LocalServer


@pytest.fixture(scope="module")
def backup(scratch_server, demo_files, tmp_path_factory):
    """The file, the graph in it, an answer that needs its model, and what backup said."""
    kg, path = scratch_server, tmp_path_factory.mktemp("backups") / "caf\u00e9 1.metabolink"
    wipe(kg)
    kg.ingest([demo_files / "demo_hmdb.xml", demo_files / "demo_go.obo"])
    kg.train(model="lmflnc")
    kg.query("CREATE (:Note {text: 'mine'})", write=True)
    answer = kg.predict(metabolite="tryptophan")
    result = cli(kg, "db", "backup", path)
    assert result.exit_code == 0, result.stderr
    return path, snapshot(kg, without=()), answer, result.stderr


@pytest.fixture
def occupied(backup, local_kg):
    local_kg.query("CREATE (:Note {text: 'newer work'})", write=True)
    return local_kg


def altered(backup, folder, name, content):
    with zipfile.ZipFile(backup[0]) as whole, zipfile.ZipFile(folder / "altered", "w") as copy:
        for entry in whole.namelist():
            copy.writestr(entry, content(whole.read(entry)) if entry == name else whole.read(entry))
    return folder / "altered"


def test_backup_names_what_may_not_be_shared_and_overwrites_nothing(backup, scratch_server):
    assert "limit sharing this file: hmdb." in backup[3]
    assert "--replace" in cli(scratch_server, "db", "backup", backup[0]).stderr


def test_a_refused_or_failed_restore_changes_nothing(backup, occupied, tmp_path):
    before = snapshot(occupied)
    with pytest.raises(MetabolinkError, match="holds data"):
        occupied.restore(backup[0])
    (tmp_path / "cut").write_bytes(backup[0].read_bytes()[:-100])
    with pytest.raises(MetabolinkError, match="damaged"):
        occupied.restore(tmp_path / "cut", replace=True)
    newer = altered(backup, tmp_path, "manifest.json", lambda _: json.dumps({"format": 99}))
    with pytest.raises(MetabolinkError, match="format 99"):
        occupied.restore(newer, replace=True)
    with pytest.raises(MetabolinkError, match="load failed"):
        occupied.restore(altered(backup, tmp_path, "neo4j.dump", lambda b: b[:2000]), replace=True)
    assert snapshot(occupied) == before


def test_a_killed_restore_leaves_the_old_graph_or_the_whole_new_one(backup, occupied):
    before, restore = snapshot(occupied), ("db", "restore", backup[0], "--replace")
    cut_off("scratch", *restore, at="after starting the trial server")
    assert snapshot(occupied) == before
    cut_off("scratch", *restore, at="after adopting the trial's data")
    assert snapshot(occupied, without=()) == backup[1]
    assert occupied.location.trial().running() is None


def test_data_that_arrives_during_a_restore_is_kept(backup, local_kg, monkeypatch):
    def load_slowly(trial, *arguments):
        local_kg.query("MERGE (:Note {text: 'meanwhile'})", write=True)
        admin(trial, *arguments)

    admin = LocalServer.admin
    monkeypatch.setattr(LocalServer, "admin", load_slowly)
    with pytest.raises(MetabolinkError, match="holds data"):
        local_kg.restore(backup[0])
    assert local_kg.query("MATCH (n:Note) RETURN n.text AS text")["text"].tolist() == ["meanwhile"]


def test_restore_brings_the_graph_and_its_models(backup, local_kg):
    assert local_kg.restore(backup[0])["source"].tolist() == ["go", "hmdb"]
    assert snapshot(local_kg, without=()) == backup[1]
    assert local_kg.predict(metabolite="tryptophan").equals(backup[2])


def test_a_backup_waits_for_a_command_that_is_under_way(occupied, demo_files, tmp_path):
    occupied.ingest(demo_files / "demo_go.obo")
    with occupied.location.in_use():
        server = occupied.location.running()
        client = spawn("scratch", "db", "backup", tmp_path / "late")
        assert "waits for another command" in client.stderr.readline()
        assert len(occupied.query("MATCH (n:Note) RETURN n")) == 1
        assert server.alive()
        (tmp_path / "late").write_text("saved meanwhile")
    code, errors = finish(client)
    assert (code, "--replace" in errors) == (1, True)
    assert (tmp_path / "late").read_text() == "saved meanwhile"


def test_every_method_holds_the_database_in_use(local_kg, monkeypatch):
    holders = []
    monkeypatch.setattr(
        "metabolink.api.knowledge_graph.frame",
        lambda *given: holders.extend(local_kg.location._usage.processes()),
    )
    local_kg.status()
    assert holders == [str(psutil.Process().pid)]
    assert local_kg.location._usage.processes() == []


def test_a_killed_backup_leaves_no_copy_behind(occupied, demo_files, tmp_path):
    occupied.ingest(demo_files / "demo_go.obo")
    cut_off("scratch", "db", "backup", tmp_path / "cut", at="before zipping the backup")
    assert occupied.location.dump.exists()
    assert len(list(tmp_path.iterdir())) == 1
    occupied.status()
    assert not occupied.location.dump.exists()
    assert list(tmp_path.iterdir()) == []


def test_a_backup_works_where_stopping_is_a_kill(occupied, demo_files, tmp_path, monkeypatch):
    occupied.ingest(demo_files / "demo_go.obo")
    before = snapshot(occupied)
    monkeypatch.setattr(psutil.Process, "terminate", psutil.Process.kill)  # as on Windows
    occupied.backup(tmp_path / "whole")
    wipe(occupied)
    occupied.restore(tmp_path / "whole")
    assert snapshot(occupied) == before
