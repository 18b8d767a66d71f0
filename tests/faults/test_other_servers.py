"""What a cluster or a small cloud server does, and the local one does not."""

import threading

import pyarrow as pa
import pytest
from servers import SmallNeo4j
from support import snapshot, wipe, written

import metabolink
from metabolink.graph import bulk
from metabolink.graph.bulk import LinkKind
from metabolink.graph.connection import RETRY_SECONDS
from metabolink.graph.jobs import run_jobs
from metabolink.graph.writer import Writer, ensure_schema, unique_ids, writing

KIND = LinkKind("Probe", "NEAR", "Probe")


@pytest.fixture(scope="module")
def small_server(tmp_path_factory):
    kg = metabolink.connect(tmp_path_factory.mktemp("small"))
    kg.location = SmallNeo4j(kg.location.home, "small")
    try:
        kg.start()
        yield kg
    finally:
        kg.stop()


@pytest.fixture
def small_kg(small_server):
    """Emptied in steps, as it has no memory for more."""
    some = "MATCH ()-[r]->() WITH r LIMIT 5000 DELETE r"
    while small_server.graph.read("MATCH ()-[r]->() RETURN 1 LIMIT 1"):
        small_server.query(some, write=True)
    wipe(small_server)
    return small_server


def test_a_batch_that_exceeds_the_servers_memory_is_halved(small_kg):
    ids = [f"G{number}" for number in range(300)]
    ends = {"start": [a for a in ids for _ in ids], "end": ids * len(ids)}
    links = pa.table(ends | {"note": ["x" * 200] * len(ids) ** 2})
    with writing(small_kg.graph) as writer:
        ensure_schema(writer.graph, unique_ids("Probe"))
        run_jobs(writer, "Nodes", [bulk.put_nodes("Probe", pa.table({"id": ids}))])
        job = bulk.create_links(KIND, links, {})
        first_size = job.batch_rows
        run_jobs(writer, "Links", [job])
    assert job.batch_rows < first_size
    count = "MATCH (a:Probe) RETURN DISTINCT COUNT { (a)-[:NEAR]->() }"
    assert [tuple(row) for row in small_kg.graph.read(count)] == [(len(ids),)]


def test_training_writes_in_steps_where_one_transaction_is_too_much(
    small_kg, demo_files, tmp_path, capsys
):
    small_kg.ingest(demo_files / "demo_hmdb.xml")
    ids = small_kg.query("MATCH (m:Metabolite) RETURN m.id AS id")["id"].tolist()
    rows = (f"{ids[n % len(ids)]},disease {n}" for n in range(500))
    small_kg.ingest(written(tmp_path, "own.csv", "HMDB ID,disease", *rows))
    for _ in range(2):
        run = small_kg.train("disease", model="degree", top=100).iloc[0]
        assert "smaller steps" in capsys.readouterr().err
    links = small_kg.graph.read("MATCH ()-[p:PREDICTED]->() RETURN p.run, count(*)")
    assert [count for _, count in links] == [run["predicted"]]
    assert len(small_kg.predict(disease="disease 3", top=5)) == 5


def test_a_batch_finds_its_nodes_in_its_own_transaction(local_kg):
    with writing(local_kg.graph) as writer:
        writer.write("CREATE (:Probe {id: 'A'}), (:Probe {id: 'B'})")
        link = pa.table({"start": ["A"], "end": ["B"]})
        statements = [*bulk.create_links(KIND, link, {}).statements]
        statements += bulk.delete_nodes("Probe", pa.array(["A"])).statements
        # To those statements, it is as if Neo4j had given the two element ids to other nodes.
        writer.write("MATCH (n:Probe) SET n.id = 'other ' + n.id")
        writer.write("CREATE (:Probe {id: 'A'}), (:Probe {id: 'B'})")
        writer.transact(statements[:1])
        assert local_kg.graph.read("MATCH (a)-->(b) RETURN a.id + b.id")[0][0] == "AB"
        writer.transact(statements[1:])
    left = local_kg.graph.read("MATCH (n:Probe) RETURN n.id ORDER BY n.id")
    assert [name for (name,) in left] == ["B", "other A", "other B"]


def test_a_load_outlasts_a_failover(remote_kg, server_526, demo_files, monkeypatch):
    remote_kg.ingest(demo_files / "demo_hmdb.xml")
    clean = snapshot(remote_kg)
    wipe(remote_kg)
    election = threading.Timer(RETRY_SECONDS, server_526.start)
    transact, first = Writer.transact, threading.Lock()

    def lose_the_leader(writer, statements, lane=0):
        if "CREATE (a)-" in statements[0][0] and first.acquire(blocking=False):
            server_526.running().process.kill()
            election.start()
        transact(writer, statements, lane)

    monkeypatch.setattr(Writer, "transact", lose_the_leader)
    remote_kg.ingest(demo_files / "demo_hmdb.xml")
    election.join()
    assert snapshot(remote_kg) == clean
