"""A load that makes a new database, with enough links for the offline importer."""

import signal
import sys
import time

import psutil
import pytest
from support import cut_off, finish, spawn, written

import metabolink
from metabolink.graph.processes import alive
from metabolink.ingest.load import WORTH_IMPORTING

DISEASES = 500
TERMS = WORTH_IMPORTING // DISEASES
LINKS = "MATCH (a)-[:INVOLVED_IN]->(b) RETURN count(*), count(DISTINCT a.id + b.id)"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    header = ("# Fields:", "# GOName\tGOID\tDiseaseName\tDiseaseID", "#")
    rows = (
        f"process {t}\tGO:{t:07}\tdisease {d}\tMESH:D{d:06}"
        for t in range(TERMS)
        for d in range(DISEASES)
    )
    return written(tmp_path_factory.mktemp("large"), "ctd_go.tsv", *header, *rows)


@pytest.fixture
def new_kg(tmp_path):
    kg = metabolink.connect(tmp_path / "db")
    yield kg
    kg.stop()


def importer_of(client, kg):
    """The importer's process, once it has begun to write."""
    while not (kg.location.data / "databases/neo4j/neostore").exists():
        assert client.poll() is None
        time.sleep(0.01)
    return next(c for c in psutil.Process(client.pid).children() if "import" in c.cmdline())


def assert_whole(kg):
    assert tuple(kg.graph.read(LINKS)[0]) == (TERMS * DISEASES,) * 2
    assert kg.status("sources")["state"].tolist() == ["ready"]


def test_kills_leave_no_half_made_database(new_kg, source):
    home = new_kg.location.home
    client = spawn(home, "ingest", source)
    orphan = importer_of(client, new_kg)
    orphan.suspend()  # or it might be done before the next command starts
    client.kill()
    finish(client)

    # This one gets as far as a running server, with the graph in it but not its tables.
    cut_off(home, "ingest", source, at="before storing blobs")
    assert new_kg.location.running()
    assert not alive(orphan)

    together = [spawn(home, "ingest", source), spawn(home, "ingest", source)]
    assert [finish(client)[0] for client in together] == [0, 0]
    assert_whole(new_kg)


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_an_import_that_fails_says_so_and_frees_its_space(new_kg, source):
    home = new_kg.location.home
    blows = {
        "ctrl-c": (lambda client, importer: client.send_signal(signal.SIGINT), 130, "again"),
        "kill": (lambda client, importer: importer.kill(), 1, "import failed"),
        "full": (lambda _, it: it.rlimit(psutil.RLIMIT_FSIZE, (10**6,) * 2), 1, "free space"),
    }
    for name, (strike, expected, words) in blows.items():
        client = spawn(home, "ingest", source)
        strike(client, importer_of(client, new_kg))
        code, errors = finish(client)
        assert (code, words in errors) == (expected, True), (name, errors)
        assert list(new_kg.location.data.iterdir()) == []
    client = spawn(home, "ingest", source)
    importer_of(client, new_kg)
    assert new_kg.stop()  # it waits until the load has said how it went
    assert finish(client)[0] == 0
    assert_whole(new_kg)
