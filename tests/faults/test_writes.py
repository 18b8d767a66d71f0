"""Commands that are cut off or overlap. Running them again must give a clean run's graph."""

import signal
import threading
import time

import pytest
from support import cli, cut_off, db_of, edited, finish, snapshot, spawn, wipe, written

from metabolink.errors import NotReadyError
from metabolink.graph.writer import writing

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
    "point",
    [
        "after storing blobs",
        "committing switching tables",
        "after writing nodes",
        "committing writing relationships",
        "after writing relationships",
        "before marking sources ready",
        "committing marking sources ready",
        "before sweeping blobs",
    ],
)
def test_an_ingest_that_is_killed(clean, local_kg, sources, point):
    cut_off("scratch", "ingest", *sources, at=point)
    local_kg.ingest(sources)
    assert snapshot(local_kg) == clean[0]


def test_an_ingest_that_is_interrupted(clean, local_kg, sources):
    point = "after writing relationships"
    code, errors = cut_off("scratch", "ingest", *sources, at=point, blow="interrupt")
    assert (code, "run the same command again" in errors) == (130, True)
    local_kg.ingest(sources)
    assert snapshot(local_kg) == clean[0]


def test_a_cut_off_update_is_visible_blocks_answers_and_can_be_undone(clean, kg, sources, tmp_path):
    kg.ingest(sources)
    later = edited(sources[0], tmp_path, "CYP21A2", "RENAMED1")
    cut_off(db_of(kg), "ingest", later, at="after removing relationships")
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
    cut_off("scratch", "forget", "ctd-genes-curated", at="after removing relationships")
    local_kg.forget("ctd-genes-curated")
    assert snapshot(local_kg) == clean[0]


@pytest.mark.parametrize(
    "point", ["before switching runs", "committing switching runs", "before sweeping blobs"]
)
def test_a_training_that_is_cut_off_leaves_the_old_run_or_the_new(clean, local_kg, sources, point):
    local_kg.ingest(sources)
    local_kg.train("disease", model="wknn", top=2)
    old = snapshot(local_kg)
    cut_off("scratch", *TRAIN, at=point)
    with writing(local_kg.graph):  # waits for a commit that is still landing
        assert snapshot(local_kg) in (old, clean[1])
    assert len(local_kg.predict(disease="alkaptonuria", known=True)) > 10
    assert cli(local_kg, *TRAIN).exit_code == 0
    assert snapshot(local_kg) == clean[1]


@pytest.mark.parametrize(
    ("stage", "point"), [(0, "after writing relationships"), (1, "before switching runs")]
)
def test_the_server_is_killed(clean, local_kg, sources, stage, point):
    command = TRAIN if stage else ("ingest", *sources)
    if stage:
        local_kg.ingest(sources)
    server = local_kg.location.running().process.pid
    code, errors = cut_off("scratch", *command, at=point, blow=server)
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
