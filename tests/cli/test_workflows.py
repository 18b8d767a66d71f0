import functools
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import click
import pytest
from click.testing import CliRunner
from support import cli, cli_rows, edited, snapshot

from metabolink.cli import main
from metabolink.ingest.source import Copy
from metabolink.ingest.sources import SOURCES, publications, recognise


def test_the_demo_keeps_out_of_other_data(local_kg, demo_kg, demo_files, monkeypatch):
    local_kg.ingest(demo_files / "demo_go.obo")
    before = snapshot(local_kg)
    assert "holds other data (go)" in cli(local_kg, "demo").stderr
    monkeypatch.setenv("METABOLINK_DB", "scratch")
    result = CliRunner().invoke(main, ["demo"])
    assert "Cortisol" in result.stdout
    assert "model-written illustration" in result.stderr
    assert snapshot(local_kg) == before


def test_build_does_everything_and_then_only_what_changed(
    local_kg, demo_files, tmp_path, monkeypatch
):
    site = tmp_path / "site"
    site.mkdir()
    for file in demo_files.iterdir():
        shutil.copy(file, site / publications()[recognise(file)].file_name)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=site)
    build = ("build", "hmdb", "medic", "atlas", "--to", tmp_path / "downloads")

    def runs():
        return dict(local_kg.status("runs")[["task", "name"]].to_numpy())

    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("METABOLINK_MIRROR", f"http://127.0.0.1:{server.server_port}")
        partly = cli(local_kg, *build, "mesh-descriptors")
        assert (partly.exit_code, "Not fetched: mesh-descriptors" in partly.stderr) == (1, True)
        first = runs()
        assert {row["outcome"] for row in cli_rows(local_kg, *build)} == {"unchanged"}
        assert runs() == first
        later = edited(demo_files / "demo_hmdb.xml", tmp_path, "Hydrocortisone", "Compound F")
        shutil.copy(later, site / publications()["hmdb"].file_name)
        assert cli(local_kg, *build).exit_code == 0
        server.shutdown()
    assert {task: run == first[task] for task, run in runs().items()} == {
        "disease": False,
        "drug": True,
    }


class BlockingPublisher(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/hmdb_metabolites.zip":
            return super().do_GET()
        self.send_response(403)
        self.send_header("cf-mitigated", "challenge")
        self.end_headers()


@pytest.mark.parametrize("copy", ["demo_hmdb.xml", "gone"])
def test_build_ends_in_predictions_though_hmdb_is_blocked(
    local_kg, demo_files, tmp_path, monkeypatch, copy
):
    handler = functools.partial(BlockingPublisher, directory=demo_files)
    build = ("build", "hmdb", "--to", tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}"
        places = {
            "address": f"{site}/hmdb_metabolites.zip",
            "copy": Copy("OmniPath", f"{site}/{copy}"),
        }
        monkeypatch.setitem(
            SOURCES,
            "hmdb",
            replace(SOURCES["hmdb"], publication=replace(publications()["hmdb"], **places)),
        )
        first = cli(local_kg, *build)
        if copy == "gone":
            assert (first.exit_code, f"open {site}/hmdb_metabolites.zip" in first.stderr) == (
                1,
                True,
            )
            shutil.copy(demo_files / "demo_hmdb.xml", tmp_path / "hmdb_metabolites.zip")
        else:
            assert (first.exit_code, "OmniPath's public copy" in first.stderr) == (0, True)
        assert [row["status"] for row in cli_rows(local_kg, *build)] == ["kept"]
        server.shutdown()
    assert cli_rows(local_kg, "predict", "--disease", "phenylketonuria")


def commands(group, *path):
    for name, command in group.commands.items():
        yield (*path, name)
        if isinstance(command, click.Group):
            yield from commands(command, *path, name)


def test_every_help_has_an_example():
    for path in commands(main):
        text = CliRunner().invoke(main, [*path, "--help"]).stdout
        assert f"metabolink {' '.join(path)}" in text.partition("Example")[2], path


def test_help_imports_nothing_heavy():
    probe = "import sys, metabolink.cli; print({'neo4j', 'pandas', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"


def test_shell_completion():
    asked = {"COMP_WORDS": "metabolink train --model lm", "COMP_CWORD": "3"}
    environment = asked | {"_METABOLINK_COMPLETE": "bash_complete"}
    result = CliRunner().invoke(main, prog_name="metabolink", env=environment)
    assert result.stdout.strip() == "plain,lmflnc"
