"""The first fetch, from a Maven repository of the test's own."""

import hashlib
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from metabolink.errors import DownloadError
from metabolink.graph.jars import jar_folder

JARS = {f"part{n}-1.jar": bytes([n]) * 100_000 for n in range(3)}
FETCH = "import sys, pathlib, metabolink.graph.jars as j; j.jar_folder(pathlib.Path(sys.argv[1]))"


class Repository(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.rpartition("/")[2]
        self.server.requests.append(self.path)
        if self.server.waits:
            self.send_response(429)
            self.send_header("Retry-After", self.server.waits.pop())
            self.end_headers()
            return
        if name not in JARS:
            self.send_error(404)
            return
        body = JARS[name][::-1] + b"!" if self.server.tampered else JARS[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:50_000])
        if self.server.stall and name == "part1-1.jar":
            self.server.stalled.set()
            self.server.released.wait(60)
            return
        self.wfile.write(body[50_000:])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def repository(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Repository) as server:
        server.tampered = server.stall = False
        server.requests, server.waits = [], []
        server.stalled, server.released = threading.Event(), threading.Event()
        server.pins = tmp_path / "pins.txt"
        digests = (hashlib.sha256(body).hexdigest() for body in JARS.values())
        server.pins.write_text("".join(f"test:part{n}:1: {d}\n" for n, d in enumerate(digests)))
        monkeypatch.setenv("METABOLINK_MAVEN", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("METABOLINK_CACHE", str(tmp_path / "cache"))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


def fetched(repository):
    return {
        f.name.removeprefix("test."): f.read_bytes() for f in jar_folder(repository.pins).iterdir()
    }


def test_a_jar_with_another_checksum_is_never_used(repository):
    repository.tampered = True
    with pytest.raises(DownloadError, match="checksum"):
        jar_folder(repository.pins)
    repository.tampered = False
    assert fetched(repository) == JARS


def test_a_fetch_that_is_killed_is_finished_by_the_next(repository):
    repository.stall = True
    client = subprocess.Popen([sys.executable, "-c", FETCH, repository.pins])
    assert repository.stalled.wait(60)
    client.kill()
    client.wait()
    repository.stall = False
    assert fetched(repository) == JARS


def test_each_jar_takes_one_request(repository):
    assert fetched(repository) == JARS
    assert sorted(repository.requests) == [f"/test/part{n}/1/part{n}-1.jar" for n in range(3)]


def test_a_short_limit_on_requests_is_waited_out_aloud(repository, capsys):
    repository.waits = ["1"]
    assert fetched(repository) == JARS
    assert "answered 429" in capsys.readouterr().err


@pytest.mark.parametrize("wait", ["0", "540"])
def test_a_lasting_limit_on_requests_is_named_at_once(repository, wait):
    repository.waits, start = [wait] * 99, time.monotonic()
    with pytest.raises(DownloadError, match=r"(?s)answered 429.*set METABOLINK_MAVEN"):
        jar_folder(repository.pins)
    assert time.monotonic() - start < 20
    assert len(repository.requests) <= 9
