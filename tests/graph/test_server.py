import ipaddress
import os
import socket
import stat
import subprocess
import sys
import time

import psutil
import pytest
from support import cli, finish, spawn, written

import metabolink
from metabolink.errors import DatabaseError
from metabolink.graph import processes


@pytest.mark.server
def test_the_life_of_a_local_server(tmp_path):
    home = tmp_path / "donn\u00e9es de Zo\u00eb"
    kg = metabolink.connect(home)
    bystander = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    try:
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            kg.location.prepare()
            (home / "server.pid").write_text(f"{bystander.pid} {port} {port}")
            assert not kg.stop()
            first = spawn(home, "db", "start")
            while first.poll() is None and not (home / "data/databases/system/neostore").exists():
                time.sleep(0.005)
            kg.location.running().process.kill()  # with its store half made
            assert "did not start" in finish(first)[1]
            (home / "server.pid").write_text(f"{bystander.pid} {port} {port}")
            together = [
                finish(one) for one in [spawn(home, "db", "start"), spawn(home, "db", "start")]
            ]
        assert [code for code, _ in together] == [0, 0]
        assert sum("metabolink db stop" in errors for _, errors in together) == 1
        assert sum(errors.count("--db") for _, errors in together) == 1

        running = kg.location.running()
        assert port not in (running.bolt, running.http)
        for connection in running.process.net_connections():
            address = ipaddress.ip_address(connection.laddr.ip)
            assert (getattr(address, "ipv4_mapped", None) or address).is_loopback
            assert connection.type == socket.SOCK_STREAM  # fleet discovery would be UDP
        query = "SHOW SETTINGS YIELD name, value WHERE name =~ $names RETURN value"
        names = ".*(fleet_discovery|fleet_manager|usage_report).enabled|.*allow_telemetry"
        assert kg.query(query, {"names": names})["value"].tolist() == ["false"] * 4

        password = (home / "password").read_text()
        assert stat.S_IMODE((home / "password").stat().st_mode) == 0o600
        assert stat.S_IMODE(home.stat().st_mode) == 0o700
        visible = [*running.process.cmdline(), *running.process.environ().values()]
        visible += [log.read_text(errors="replace") for log in home.rglob("*.log")]
        assert not any(password in text for text in visible)

        (home / "server.pid").unlink()
        assert kg.stop()
        assert not running.alive()
        assert psutil.Process(bystander.pid).status() != psutil.STATUS_ZOMBIE
    finally:
        kg.stop()
        bystander.kill()
        bystander.wait()


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(DatabaseError, match="holds other files"):
        metabolink.connect(tmp_path).status()
    assert [file.name for file in tmp_path.iterdir()] == ["thesis.tex"]


@pytest.mark.parametrize(
    "words",
    [
        ["status"],
        ["predict", "--disease", "gout"],
        ["query", "RETURN 1"],
        ["train"],
        ["browse", "--no-open"],
        ["db", "backup", "never-written"],
    ],
    ids=lambda words: words[0],
)
def test_a_misspelt_name_makes_no_database(scratch_server, words):
    kg = metabolink.connect("scartch")
    result = cli(kg, *words)
    assert result.exit_code == 1
    assert "There is no database 'scartch'. Beside it:" in result.stderr
    assert "scratch" in result.stderr
    assert not kg.location.home.exists()


@pytest.mark.server
def test_a_server_follows_its_renamed_folder(tmp_path):
    old, new = metabolink.connect(tmp_path / "old"), metabolink.connect(tmp_path / "new")
    try:
        old.ingest(written(tmp_path, "own.csv", "metabolite,disease", "urea,gout"))
        first = old.location.running()
        old.location.home.rename(new.location.home)
        assert not old.stop()
        assert new.status("sources")["name"].tolist() == ["own"]
        assert not first.alive()
        second = new.location.running()
        new.location.home.rename(old.location.home)
        assert old.stop()
        assert not second.alive()
        assert not new.location.home.exists()
    finally:
        old.stop()
        new.stop()


def test_the_main_test_server_speaks_cypher_25(local_kg):
    assert local_kg.query("LET answer = 25 RETURN answer").at[0, "answer"] == 25


def test_on_windows_the_server_gets_a_console_of_its_own(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert processes.detached() == {"creationflags": 0x08000000}


@pytest.mark.parametrize("style", ["table", "csv", "json"])
def test_redirected_output_is_utf_8_under_a_windows_code_page(local_kg, style):
    query = ["query", "RETURN '\u03b2-alanine' AS name", "--db", "scratch", "--format", style]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([sys.executable, "-m", "metabolink", *query], env=environment)
    assert "\u03b2-alanine".encode() in printed
