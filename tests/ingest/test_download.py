"""Downloads from a real HTTP server on loopback that misbehaves as the publishers' have."""

import gzip
import hashlib
import io
import threading
import zipfile
from dataclasses import replace
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from filelock import FileLock

from metabolink.errors import DownloadError, InputError
from metabolink.ingest import transfer
from metabolink.ingest.download import addresses, download
from metabolink.ingest.source import Copy
from metabolink.ingest.sources import SOURCES, publications

MEDIC = publications()["medic"].file_name
PAGE = b"<!DOCTYPE html><html><body>Prove that you are human</body></html>"


class Publisher(BaseHTTPRequestHandler):
    """Serves `files`, after acting out each of `faults` in turn."""

    def do_GET(self):
        self.server.requests.append(self.headers)
        fault = self.server.faults.pop(0) if self.server.faults else None
        body = PAGE if fault == "page" else self.server.files.get(self.path.lstrip("/"))
        if fault == "challenge":
            self.send_response(503)
            self.send_header("cf-mitigated", "challenge")
            return self.end_headers()
        if fault == "hang up":
            return
        if fault == "stall":
            self.server.finished.wait(5)
            return
        if isinstance(fault, int) or body is None:
            return self.send_error(fault or 404)
        etag = f'"{hashlib.sha256(body).hexdigest()}"'
        if self.headers["If-None-Match"] == etag and fault != "forgetful":
            self.send_response(304)
            return self.end_headers()
        start = 0
        if self.headers["If-Range"] == etag and fault != "forgetful":
            start = 1 if fault == "wrong range" else int(self.headers["Range"][6:-1])
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        self.send_header("ETag", etag)
        if fault != "silent cut":
            self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        self.wfile.write(body[start : start + 100 if fault in ("cut", "silent cut") else None])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(sample, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.files = {
            MEDIC: gzip.compress(sample("medic")),
            "go-basic.obo": sample("go"),
            "met_drug.mat": sample("atlas"),
        }
        server.faults, server.requests, server.finished = [], [], threading.Event()
        server.address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("METABOLINK_MIRROR", server.address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.finished.set()
        server.shutdown()


def fetch(folder, source="medic", **options):
    [row] = download([source], folder, pause=0, **options)
    return row


def visible(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


def test_terms_come_first_and_the_tool_names_itself(server, tmp_path, capsys):
    row = fetch(tmp_path)
    assert (row["status"], row["file"]) == ("downloaded", str(tmp_path / MEDIC))
    assert (tmp_path / MEDIC).read_bytes() == server.files[MEDIC]
    assert visible(tmp_path) == [MEDIC]
    assert server.requests[0]["User-Agent"].startswith("metabolink/")
    assert "about 2 MB. Terms: All rights reserved" in capsys.readouterr().err.splitlines()[0]


def test_only_a_changed_file_is_fetched_again(server, tmp_path, sample):
    fetch(tmp_path)
    assert fetch(tmp_path)["status"] == "unchanged"
    assert server.requests[-1]["If-None-Match"]
    server.faults = ["forgetful"]
    assert fetch(tmp_path)["status"] == "unchanged"
    server.files[MEDIC] = gzip.compress(sample("medic").replace(b"PKU", b"Folling disease"))
    assert fetch(tmp_path)["status"] == "downloaded"
    assert (tmp_path / MEDIC).read_bytes() == server.files[MEDIC]


def test_a_damaged_local_copy_is_replaced(server, tmp_path):
    fetch(tmp_path)
    (tmp_path / MEDIC).write_bytes(b"damaged")
    assert fetch(tmp_path)["status"] == "downloaded"
    assert (tmp_path / MEDIC).read_bytes() == server.files[MEDIC]


def test_a_transfer_resumes_for_as_long_as_it_gets_further(server, tmp_path):
    server.faults = ["cut"] * 6
    assert fetch(tmp_path)["status"] == "downloaded"
    assert [r["Range"] for r in server.requests] == [None] + [f"bytes={n}00-" for n in range(1, 7)]
    assert (tmp_path / MEDIC).read_bytes() == server.files[MEDIC]


@pytest.mark.parametrize(
    "faults",
    [
        [503, 429],
        ["hang up"],
        ["stall"],
        ["cut", "forgetful"],
        ["cut", "wrong range"],
        ["cut", 416],
    ],
    ids=str,
)
def test_a_passing_fault_is_retried(server, tmp_path, monkeypatch, faults):
    if "stall" in faults:
        monkeypatch.setattr(transfer, "TIMEOUT_SECONDS", 0.5)
    server.faults = list(faults)
    assert fetch(tmp_path)["status"] == "downloaded"
    assert (tmp_path / MEDIC).read_bytes() == server.files[MEDIC]


@pytest.mark.parametrize("has_changed", [False, True])
def test_a_later_run_resumes_only_the_same_edition(server, tmp_path, sample, has_changed):
    server.faults = ["cut", 503, 503, 503]
    assert fetch(tmp_path)["status"] == "failed"
    assert visible(tmp_path) == [MEDIC + ".part"]
    if has_changed:
        server.files[MEDIC] = gzip.compress(b"# A newer one\n" + sample("medic"))
    assert fetch(tmp_path)["status"] == "downloaded"
    assert server.requests[-1]["Range"] == "bytes=100-"
    assert (tmp_path / MEDIC).read_bytes() == server.files[MEDIC]


@pytest.mark.parametrize(
    ("fault", "said"), [("page", "is a web page"), ("silent cut", "cut off"), (403, "answered 403")]
)
def test_what_is_not_the_file_is_never_kept(server, tmp_path, fault, said):
    server.faults = [fault]
    row = fetch(tmp_path)
    assert (row["status"], row["file"], visible(tmp_path)) == ("failed", None, [])
    assert said in row["message"]
    assert f"open {server.address}/{MEDIC} in a browser" in row["message"]


def test_a_zip_with_a_bad_checksum_is_not_kept(server, tmp_path, sample):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("hmdb_metabolites.xml", sample("hmdb"))
    server.files["hmdb_metabolites.zip"] = packed.getvalue().replace(b"Cortisone", b"Cortizone")
    assert "CRC" in fetch(tmp_path, "hmdb")["message"]
    assert visible(tmp_path) == []


def test_a_failure_keeps_the_earlier_copy_and_does_not_stop_the_rest(server, tmp_path):
    fetch(tmp_path)
    server.faults = [404]
    rows = download(["medic", "hmdb", "go"], tmp_path, pause=0)
    assert [row["status"] for row in rows] == ["failed", "failed", "downloaded"]
    assert (tmp_path / MEDIC).read_bytes() == server.files[MEDIC]


def test_the_large_file_is_fetched_only_by_name(server, tmp_path):
    fetched = {row["source"] for row in download([], tmp_path, pause=0)}
    assert set(publications()) - fetched == {"ctd-genes-full", "mesh-trees"}


def test_a_pinned_file_must_match_its_checksum(server, tmp_path, monkeypatch):
    entry = replace(publications()["atlas"], address=f"{server.address}/met_drug.mat")
    monkeypatch.setitem(SOURCES, "atlas", replace(SOURCES["atlas"], publication=entry))
    monkeypatch.delenv("METABOLINK_MIRROR")
    assert "published checksum" in fetch(tmp_path, "atlas")["message"]


def test_a_mirrors_password_is_neither_shown_nor_saved(server, tmp_path):
    mirror = server.address.replace("//", "//me:secret@")
    rows = download(["medic", "hmdb"], tmp_path, mirror=mirror, pause=0)
    assert [row["status"] for row in rows] == ["downloaded", "failed"]
    assert "secret" not in str(rows)
    assert not any(b"secret" in path.read_bytes() for path in tmp_path.iterdir())


def test_bad_requests_are_refused_before_any_transfer(server, tmp_path):
    with pytest.raises(InputError, match="no source 'hmbd'"):
        download(["medic", "hmbd"], tmp_path)
    with FileLock(tmp_path / ".download.lock"), pytest.raises(DownloadError, match="Another"):
        fetch(tmp_path)
    assert server.requests == []


def test_mesh_is_sought_under_the_neighbouring_year_too():
    def names(today):
        found = addresses(publications()["mesh-descriptors"], None, today)
        return [address.rpartition("/")[2] for address in found]

    assert names(date(2027, 1, 2)) == ["desc2027.gz", "desc2026.gz"]
    assert names(date(2026, 12, 1)) == ["desc2026.gz", "desc2027.gz"]


@pytest.fixture
def hmdb(server, sample, monkeypatch):
    """HMDB's publisher and OmniPath's copy are both the test's server. Only the copy has a file."""
    copy = Copy("OmniPath", f"{server.address}/copy.zip")
    entry = replace(
        publications()["hmdb"], address=f"{server.address}/hmdb_metabolites.zip", copy=copy
    )
    monkeypatch.setitem(SOURCES, "hmdb", replace(SOURCES["hmdb"], publication=entry))
    monkeypatch.delenv("METABOLINK_MIRROR")
    server.files["copy.zip"] = sample("hmdb")
    return entry


@pytest.mark.parametrize("block", ["challenge", 403, "page"])
def test_a_block_is_respected_and_the_public_copy_is_named(server, hmdb, tmp_path, block):
    for status, requests in (("downloaded", 2), ("kept", 3)):
        server.faults = [block]
        row = fetch(tmp_path, "hmdb")
        assert (row["status"], len(server.requests)) == (status, requests)
        assert "does not let programs download it" in row["message"]
        assert "OmniPath's public copy" in row["message"]
    assert {request["User-Agent"].partition("/")[0] for request in server.requests} == {
        "metabolink"
    }
    server.files["hmdb_metabolites.zip"] = server.files["copy.zip"].replace(
        b"Cortisone", b"Cortizone"
    )
    assert (fetch(tmp_path, "hmdb")["message"], visible(tmp_path)) == (None, [hmdb.file_name])
    assert (tmp_path / hmdb.file_name).read_bytes() == server.files["hmdb_metabolites.zip"]
    server.faults = [block]
    assert fetch(tmp_path, "hmdb")["status"] == "kept"


@pytest.mark.parametrize("name", ["hmdb_metabolites.zip", "hmdb_metabolites.xml"])
def test_a_file_saved_by_hand_counts_from_then_on(server, hmdb, tmp_path, name):
    content = server.files.pop("copy.zip")
    server.faults = ["challenge"]
    row = fetch(tmp_path, "hmdb")
    advice = f"open {hmdb.address} in a browser and save it as {tmp_path / hmdb.file_name}"
    assert (row["status"], advice in row["message"]) == ("failed", True)
    (tmp_path / name).write_bytes(content[:-300])
    row = fetch(tmp_path, "hmdb")
    assert (row["status"], row["file"], "cut off" in row["message"]) == ("failed", None, True)
    (tmp_path / name).write_bytes(content)
    for fault in ("challenge", 404):
        server.faults, server.requests = [fault], []
        row = fetch(tmp_path, "hmdb")
        assert (row["status"], row["file"]) == ("kept", str(tmp_path / name))
        assert len(server.requests) == 1


def test_a_much_smaller_file_replaces_a_good_one_only_when_allowed(server, tmp_path, sample):
    fetch(tmp_path)
    whole, lines = server.files[MEDIC], sample("medic").splitlines(keepends=True)
    # Not packed, so it has more bytes than the whole file.
    server.files[MEDIC] = b"".join(lines[: len(lines) * 2 // 3])
    row = fetch(tmp_path)
    assert (row["status"], row["needs_replace"]) == ("failed", True)
    assert (visible(tmp_path), (tmp_path / MEDIC).read_bytes()) == ([MEDIC], whole)
    assert fetch(tmp_path, replace=True)["status"] == "downloaded"
    assert (tmp_path / MEDIC).read_bytes() == server.files[MEDIC]
