"""A server that is not ours: wrong passwords, no answer, and connections that drop."""

import socket
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest
from support import db_of, finish, snapshot, spawn, wipe

import metabolink
from metabolink.errors import DatabaseError
from metabolink.graph.writer import writing

COMMIT = b"\x00\x02\xb0\x12\x00\x00"  # Bolt's message


@contextmanager
def relay(port, drops):
    """Forwards to the server. After each commit that `drops(n)` picks, the answer is lost."""
    listener, commits = socket.create_server(("127.0.0.1", 0)), []

    def forward(source, sink, cut, watch):
        with suppress(OSError):
            while data := source.recv(65536):
                if not watch and cut.is_set():
                    break
                if watch and data.endswith(COMMIT):
                    commits.append(drops(len(commits)))
                    if commits[-1]:
                        cut.set()
                sink.sendall(data)
        for end in (source, sink):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def accept():
        with suppress(OSError):
            while True:
                client, cut = listener.accept()[0], threading.Event()
                server = socket.create_connection(("127.0.0.1", port))
                for ends in ((client, server, cut, True), (server, client, cut, False)):
                    threading.Thread(target=forward, args=ends, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    with listener:
        yield f"bolt://127.0.0.1:{listener.getsockname()[1]}", commits


def test_a_write_whose_answer_is_lost_is_not_applied_twice(remote_kg, demo_files):
    remote_kg.ingest(demo_files / "demo_hmdb.xml")
    clean = snapshot(remote_kg)
    wipe(remote_kg)
    with relay(urlsplit(db_of(remote_kg)).port, lambda n: n % 3 == 2) as (uri, commits):
        with metabolink.connect(uri) as kg:
            kg.ingest(demo_files / "demo_hmdb.xml")
        assert sum(commits) >= 5
    assert snapshot(remote_kg) == clean


def test_a_writer_that_lost_its_lock_writes_no_more(kg):
    with writing(kg.graph) as first:
        type(first)(kg.graph)  # as the next holder of the lock does
        with pytest.raises(DatabaseError, match="Another writer"):
            first.write("CREATE (:Late)")
    assert kg.query("MATCH (n:Late) RETURN n").empty


def test_a_wrong_password_is_named_and_never_shown(remote_kg, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    code, errors = finish(spawn(db_of(remote_kg), "status"))
    assert (code, "refused the login" in errors) == (1, True)
    in_uri = finish(spawn("neo4j://me:not-the-password@127.0.0.1:1", "status"))[1]
    assert "NEO4J_PASSWORD" in in_uri
    assert "not-the-password" not in errors + in_uri


def test_an_unreachable_server():
    with socket.socket() as ours:  # bound, so that the port is nobody else's, but not listening
        ours.bind(("127.0.0.1", 0))
        uri = f"neo4j://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(DatabaseError, match=f"No connection to Neo4j at {uri}"):
            metabolink.connect(uri).status()
