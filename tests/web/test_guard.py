"""What the server refuses, which needs no database."""

import tempfile

import httpx
import pytest
from lxml import html

from metabolink.errors import InputError
from metabolink.folders import data_folder
from metabolink.web import uploads
from metabolink.web.guard import HEADERS
from metabolink.web.server import Site


@pytest.fixture(scope="module")
def client(serve):
    return serve("never-made")


@pytest.fixture
def stranger(client):
    with httpx.Client(base_url=client.site.guard.origin, trust_env=False) as fresh:
        yield fresh


@pytest.mark.parametrize("path", ["/", "/panel", "/static/page.js", "/api/openapi.json", "/x"])
def test_nothing_is_served_without_the_secret(client, stranger, path):
    for address in (path, client.site.guard.root + path):
        assert stranger.get(address).status_code == 403
        assert stranger.get(address, params={"token": "wrøng"}).status_code == 403
        assert stranger.post(address).status_code == 403


def test_the_secret_leaves_the_address_for_a_cookie_that_works_under_one_path(client, stranger):
    guard = client.site.guard
    entry = stranger.get("/panel", params={"token": guard.secret, "a": "b"})
    assert entry.headers["location"] == f"{guard.root}/panel?a=b"
    cookie, *limits = entry.headers["set-cookie"].split("; ")
    assert set(limits) == {"HttpOnly", f"Path={guard.root}", "SameSite=lax"}
    page = stranger.get(entry.headers["location"])
    assert page.status_code == 200 and guard.secret not in page.text + cookie
    assert stranger.get("/panel", headers={"Cookie": cookie}).status_code == 403


def test_every_answer_has_the_headers_and_every_page_its_context(client, stranger, monkeypatch):
    monkeypatch.setattr(client.site.kg, "links", lambda *_, **__: 1 / 0)
    pages = [client.get(path) for path in ("/panel", "/nowhere", "/", "/gene/PAH")]
    assert [page.status_code for page in pages] == [200, 404, 503, 500]
    for page in pages:
        context = html.fromstring(page.text).xpath("//dl[@class='context']//dd/text()")
        assert context == ["never-made", "unknown"]
    for answer in (*pages, stranger.get("/")):
        assert {name: answer.headers.get(name) for name in HEADERS} == HEADERS


def test_the_link_that_starts_the_browser_works_once(client, stranger):
    link = client.site.guard.single_use_link()
    assert stranger.get(link).status_code == 303
    stranger.cookies.clear()
    assert stranger.get(link).status_code == 403


@pytest.mark.parametrize(
    "header", [{"Host": "other.test"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}]
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_secret(client, header):
    assert client.get("/panel", headers=header).status_code == 403
    assert client.post("/panel", headers=header, files={"file": b"urea"}).status_code == 403


def test_programs_send_the_secret_in_a_header(client, stranger):
    bearer = {"Authorization": f"Bearer {client.site.guard.secret}"}
    paths = stranger.get("/api/openapi.json", headers=bearer).json()["paths"]
    assert {"/api/search", "/api/links", "/api/predict", "/api/explain", "/api/panel"} <= set(paths)
    assert stranger.get("/docs", headers=bearer).status_code == 404


def test_it_makes_no_database(client):
    page = client.get("/")
    assert page.status_code == 503 and "There is no database" in page.text
    assert not (data_folder() / "databases" / "never-made").exists()


def test_a_large_upload_stays_in_memory_until_it_is_removed(client, monkeypatch):
    spilled = []
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", spilled.append)
    sent = client.post("/api/panel", files={"file": ("<b>.txt", b"urea\n" * 2_000_000)})
    assert not spilled
    assert "&lt;b&gt;.txt" in client.get("/panel").text
    assert ".txt" not in client.post(f"/panel/{sent.json()['upload_id']}/remove").text
    assert "no longer here" in client.get(f"/panel/{sent.json()['upload_id']}").text


@pytest.mark.parametrize("limit", ["LIMIT_MB", "TOTAL_MB"])
def test_uploads_have_limits(client, monkeypatch, limit):
    monkeypatch.setattr(uploads, limit, 1)
    refused = client.post("/panel", files={"file": ("big.txt", b"x" * 1_000_001)})
    assert refused.status_code == 413 and "up to 1 MB" in refused.text


def test_an_upload_of_unstated_length_or_without_a_file_is_refused(client):
    assert client.post("/panel", content=iter([b"x"])).status_code == 411
    assert "Choose a file" in client.post("/panel", files={"names": (None, " ")}).text


def test_a_port_in_use_is_named(client):
    with pytest.raises(InputError, match=f"Port {client.base_url.port} cannot be used"):
        Site("never-made", client.base_url.port)
