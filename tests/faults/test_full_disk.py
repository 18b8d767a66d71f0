"""Running out of space, imitated by a limit on the size of files."""

import sys

import psutil
import pytest
from support import cli, finish, snapshot, spawn, wipe

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")


def test_the_server_runs_out_of_space(local_kg, demo_files):
    hmdb = demo_files / "demo_hmdb.xml"
    local_kg.ingest(hmdb)
    clean = snapshot(local_kg)
    wipe(local_kg)
    local_kg.query("RETURN 1", write=True)
    log = max(
        (local_kg.location.home / "data/transactions/neo4j").glob("neostore.transaction.db.*")
    )
    limit = log.stat().st_size + 40_000
    local_kg.location.running().process.rlimit(psutil.RLIMIT_FSIZE, (limit, limit))
    result = cli(local_kg, "ingest", hmdb)
    assert (result.exit_code, "free space" in result.stderr) == (1, True), result.stderr
    assert cli(local_kg, "ingest", hmdb).exit_code == 0
    assert snapshot(local_kg) == clean


@pytest.mark.parametrize("name", ["scores.csv", "scores.xlsx"])
def test_an_export_that_does_not_fit_leaves_the_earlier_file(demo_kg, tmp_path, name):
    (tmp_path / name).write_text("earlier")
    export = spawn("demo", "export", "scores", "--to", tmp_path / name, "--replace")
    psutil.Process(export.pid).rlimit(psutil.RLIMIT_FSIZE, (20_000, 20_000))
    code, errors = finish(export)
    assert (code, "too large" in errors) == (1, True), errors
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "earlier")]
