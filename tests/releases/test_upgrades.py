"""A newer metabolink on a database of an older one: models are refitted, and fixes reach it."""

from dataclasses import replace

import pytest
from support import cli, cli_rows, pairs, written

from metabolink.graph import server_settings
from metabolink.ingest import load
from metabolink.ingest.sources import SOURCES
from metabolink.questions import train as training
from metabolink.store import runs, sources
from metabolink.store.schema import DECLARED

KNOWN = ("predict", "--disease", "alkaptonuria", "--known", "--model", "nrlmf")


@pytest.fixture
def trained(local_kg, demo_files):
    local_kg.ingest(demo_files / "demo_hmdb.xml")
    local_kg.train(model="nrlmf", settings={"rank": 4}, exclude="phenylketonuria", seed=3, top=7)
    local_kg.train(model="degree")
    return local_kg


def raise_version(monkeypatch, name, *modules):
    for module in modules:
        monkeypatch.setattr(module, name, getattr(module, name) + 1)


def test_a_model_is_refitted_once_and_only_for_a_version_of_its_own(trained, monkeypatch):
    expected = cli(trained, *KNOWN).stdout
    trained.query("MATCH (r:Run) SET r.version = '0.0.1'", write=True)
    assert "fitted again" not in cli(trained, *KNOWN).stderr
    raise_version(monkeypatch, "MODEL_VERSION", runs, training)
    assert "when first needed" in cli(trained, "status", "runs").stdout
    first, second = cli(trained, *KNOWN), cli(trained, *KNOWN)
    assert ["fitted again" in result.stderr for result in (first, second)] == [True, False]
    assert first.stdout == second.stdout == expected
    assert trained.status("runs")["model"].tolist() == ["degree", "nrlmf"]


def test_a_read_only_server_answers_with_an_old_model(trained, monkeypatch):
    expected, write_settings = cli(trained, *KNOWN).stdout, server_settings.write_settings
    read_only = {"server.databases.default_to_read_only": "true"}
    monkeypatch.setattr(
        server_settings, "write_settings", lambda home, own: write_settings(home, own | read_only)
    )
    raise_version(monkeypatch, "MODEL_VERSION", runs, training)
    trained.stop()
    try:
        result = cli(trained, *KNOWN)
    finally:
        trained.stop()
    assert "not stored" in result.stderr
    assert result.stdout == expected


def test_a_refit_outlasts_a_setting_and_a_name_that_are_gone(trained):
    expected = cli(trained, *KNOWN).stdout
    trained.query(
        "MATCH (r:Run {model: 'nrlmf'}) REMOVE r.model_version "
        "SET r.overrides = r.overrides + 'gone=1', r.excluded = ['no longer a name']",
        write=True,
    )
    result = cli(trained, *KNOWN)
    assert (result.stdout, "no longer has these settings: gone" in result.stderr) == (
        expected,
        True,
    )


def test_a_run_may_lack_any_property(local_kg, demo_files):
    local_kg.ingest(demo_files / "demo_hmdb.xml")
    local_kg.train(model="degree")
    expected = local_kg.predict(disease="alkaptonuria", known=True)
    for key in local_kg.query("MATCH (r:Run) RETURN keys(r) AS k").at[0, "k"]:
        [(whole,)] = local_kg.graph.read("MATCH (r:Run) RETURN properties(r)")
        lacking = {"run": whole | {key: None}}
        local_kg.query("MATCH (r:Run) SET r = $run", lacking, write=True)
        assert local_kg.predict(disease="alkaptonuria", known=True).equals(expected), key
        if local_kg.status("runs").at[0, "name"] in (whole["id"], ""):  # it was not refitted
            local_kg.query("MATCH (r:Run) SET r = $run", {"run": whole}, write=True)


def test_a_mended_reader_reaches_a_loaded_file(trained, tmp_path, monkeypatch):
    table = written(tmp_path, "lab.csv", "metabolite,disease", "cortisol,Sepsis")
    misread = written(tmp_path, "x.csv", "metabolite,disease", "cortisol,Sepsis", "urea,Sepsis")
    with monkeypatch.context() as earlier:
        read = load.read
        earlier.setattr(load, "read", lambda path, *rest: read(misread, *rest))
        trained.ingest(table)
    trained.train(model="degree")
    for registry in (SOURCES, DECLARED):
        monkeypatch.setitem(registry, "links", replace(SOURCES["links"], version=99))
    details = {row["name"]: row["detail"] for row in cli_rows(trained, "status", "sources")}
    assert (details["hmdb"], "ingest lab.csv --name lab" in details["lab"]) == (None, True)
    assert trained.status("runs").at[0, "state"] == "current"
    outcomes = [cli_rows(trained, "ingest", table)[0]["outcome"] for _ in range(2)]
    assert outcomes == ["updated", "unchanged"]
    assert pairs(trained, "(a)-[{source: 'lab'}]->(b)") == [("HMDB0000063", "sepsis")]
    assert trained.status("runs").at[0, "detail"].startswith("lab changed")


def test_mended_linking_reaches_stored_rows(trained, demo_files, tmp_path, monkeypatch):
    table = written(tmp_path, "lab.csv", "metabolite,disease", "cortisol,Sepsis")
    with monkeypatch.context() as earlier:
        earlier.setitem(SOURCES, "links", replace(SOURCES["links"], steps=()))
        trained.ingest(table)
    table.unlink()
    raise_version(monkeypatch, "LINKING_VERSION", sources, load)
    assert "The next ingest" in cli(trained, "status", "sources").stdout
    assert cli_rows(trained, "ingest", demo_files / "demo_hmdb.xml")[0]["outcome"] == "unchanged"
    assert pairs(trained, "(a)-[{source: 'lab'}]->(b)") == [("HMDB0000063", "sepsis")]
    assert trained.status("sources")["detail"].isna().all()
