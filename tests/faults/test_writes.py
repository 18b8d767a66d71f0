"""Commands that are cut off or overlap. Running them again must give a clean run's graph."""

import signal
import threading
import time

import pytest
from support import cli, db_of, edited, finish, snapshot, spawn, wipe, written

from metabolink.errors import NotReadyError

TRANSACT = "metabolink.graph.writer:Writer.transact"
COMMIT = "neo4j:ManagedTransaction._commit"
TRAIN = ("train", "disease", "--model", "wknn")


@pytest.fixture(scope="module")
def sources(demo_files):
    return [demo_files / "demo_hmdb.xml", demo_files / "demo_medic.tsv"]


@pytest.fixture(scope="module")
def clean(scratch_server, sources):
    """The graph after an undisturbed ingest, and after training too."""
    wipe(scratch_server)
    scratch_server.ingest(sources)
    ingested = snapshot(scratch_server)
    assert cli(scratch_server, *TRAIN).exit_code == 0
    return ingested, snapshot(scratch_server)


@pytest.mark.parametrize(
    "sabotage",
    [
        *((TRANSACT, count, "kill") for count in (2, 5, 10, 13, 14)),
        *((COMMIT, count, "kill-within") for count in (20, 26, 29)),
        (TRANSACT, 10, "interrupt"),
    ],
    ids=lambda sabotage: f"{sabotage[2]}-{sabotage[1]}",
)
def test_an_ingest_that_is_cut_off(clean, local_kg, sources, sabotage):
    code, errors = finish(spawn("scratch", "ingest", *sources, sabotage=sabotage))
    if sabotage[2] == "interrupt":
        assert (code, "run the same command again" in errors) == (130, True)
    else:
        assert code == -signal.SIGKILL
    local_kg.ingest(sources)
    assert snapshot(local_kg) == clean[0]


def test_a_cut_off_update_is_visible_blocks_answers_and_can_be_undone(clean, kg, sources, tmp_path):
    kg.ingest(sources)
    later = edited(sources[0], tmp_path, "CYP21A2", "RENAMED1")
    finish(spawn(db_of(kg), "ingest", later, sabotage=(TRANSACT, 5, "kill")))
    assert kg.status("sources").set_index("name").at["hmdb", "state"] == "loading"
    with pytest.raises(NotReadyError, match="cut off"):
        kg.train()
    panel = written(tmp_path, "panel.txt", "leucine", "valine")
    for words in (
        ("export", "links", "--to", tmp_path / "links.csv"),
        ("export", "scores", "--to", tmp_path / "scores.csv"),
        ("export", "graph", "--to", tmp_path / "graph.graphml"),
        ("predict", "--disease", "alkaptonuria"),
        ("explain", "cortisol", "alkaptonuria"),
        ("panel", panel, "--matches"),
        ("evaluate", "--model", "degree"),
        ("query", "MATCH (g:Gene) RETURN count(g)"),
    ):
        refused = cli(kg, *words)
        assert (refused.exit_code, "cut off" in refused.stderr) == (1, True), words
    assert set(tmp_path.iterdir()) == {later, panel}
    kg.ingest(sources)
    assert snapshot(kg) == clean[0]


def test_a_cut_off_forget(clean, local_kg, sources, demo_files):
    local_kg.ingest([*sources, demo_files / "demo_ctd_genes.tsv"])
    finish(spawn("scratch", "forget", "ctd-genes-curated", sabotage=(TRANSACT, 4, "kill")))
    local_kg.forget("ctd-genes-curated")
    assert snapshot(local_kg) == clean[0]


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_training_that_is_cut_off_leaves_the_old_run_or_the_new(clean, local_kg, sources, count):
    local_kg.ingest(sources)
    local_kg.train("disease", model="wknn", top=2)
    old = snapshot(local_kg)
    assert finish(spawn("scratch", *TRAIN, sabotage=(TRANSACT, count, "kill-within")))[0] < 0
    assert snapshot(local_kg) in (old, clean[1])
    assert len(local_kg.predict(disease="alkaptonuria", known=True)) > 10
    assert cli(local_kg, *TRAIN).exit_code == 0
    assert snapshot(local_kg) == clean[1]


@pytest.mark.parametrize(("stage", "count"), [(0, 11), (1, 2)])
def test_the_server_is_killed(clean, local_kg, sources, stage, count):
    command = TRAIN if stage else ("ingest", *sources)
    if stage:
        local_kg.ingest(sources)
    server = local_kg.location.running().process.pid
    code, errors = finish(spawn("scratch", *command, sabotage=(TRANSACT, count, server)))
    assert (code, "run the same command again" in errors) == (1, True)
    assert cli(local_kg, *command).exit_code == 0
    assert snapshot(local_kg) == clean[stage]


def test_ctrl_c_stops_a_long_query(local_kg):
    query = "UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN sum(a % b) AS endless"
    running = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery ENDS WITH 'AS endless'"
    client = spawn("scratch", "query", query)
    while client.poll() is None and not local_kg.graph.read(running):
        time.sleep(0.1)
    client.send_signal(signal.SIGINT)
    assert finish(client)[0] == 130
    assert local_kg.graph.read(running) == []


def test_two_writers_at_once(clean, kg, sources):
    writers = [spawn(db_of(kg), "ingest", *order) for order in (sources, sources[::-1])]
    assert [finish(writer)[0] for writer in writers] == [0, 0]
    assert snapshot(kg) == clean[0]


def test_a_reader_sees_one_whole_run(kg, sources):
    kg.ingest(sources)
    sizes = {kg.train("disease", model="degree", top=top).at[0, "predicted"] for top in (1, 90)}
    trainer = threading.Thread(
        target=lambda: [kg.train("disease", model="degree", top=top) for top in (1, 90) * 3]
    )
    trainer.start()
    seen = set()
    while trainer.is_alive():
        runs = kg.query("MATCH ()-[p:PREDICTED]->() RETURN p.run, count(*) AS links")
        seen.add(tuple(runs["links"]))
    assert seen == {(size,) for size in sizes}
