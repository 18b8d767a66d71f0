import ipaddress
import socket
import stat
import subprocess
import sys
import time

import psutil
import pytest
from support import finish, spawn

import metabolink
from metabolink.errors import DatabaseError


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
            first = spawn(home, "status")
            while first.poll() is None and not (home / "data/databases/system/neostore").exists():
                time.sleep(0.005)
            kg.location.running().process.kill()  # with its store half made
            assert "did not start" in finish(first)[1]
            (home / "server.pid").write_text(f"{bystander.pid} {port} {port}")
            together = [finish(one) for one in [spawn(home, "status"), spawn(home, "status")]]
        assert [code for code, _ in together] == [0, 0]
        assert sum("metabolink db stop" in errors for _, errors in together) == 1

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
