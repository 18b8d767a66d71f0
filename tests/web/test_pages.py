"""The pages as a browser without scripts gets them, and the JSON."""

import csv
import io
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

import httpx
import pandas as pd
import pytest
from lxml import html
from support import cli_rows, copy_graph

from metabolink.errors import DatabaseError
from metabolink.store.source_tables import Store
from metabolink.store.version import data_version
from metabolink.web import answers

pytestmark = pytest.mark.server

CAH = "21-hydroxylase deficiency"
PAUSE_SECONDS = 0.1  # between visits, which would otherwise take the time of the other command


def text_of(response):
    return " ".join(html.fromstring(response.text).text_content().split())


def table_of(response):
    return list(csv.DictReader(io.StringIO(response.text)))


@pytest.mark.parametrize(
    ("typed", "page"),
    [
        ("PKU", "/disease/phenylketonuria"),
        ("hydrocortisone", "/metabolite/HMDB0000063"),
        ("HMDB00063", "/metabolite/HMDB0000063"),
        ("cyp21a2", "/search"),  # the gene, and its disease
        ("metformin", "/drug/A_Metformin"),
    ],
)
def test_a_name_leads_to_its_page(demo, typed, page):
    found = demo.get("/search", params={"q": typed})
    assert (found.status_code, found.url.path) == (200, demo.site.guard.root + page)


def test_a_misspelling_gets_a_suggestion(demo):
    for page in (demo.get("/search?q=cortisoll"), demo.get("/metabolite/cortisoll")):
        assert "Did you mean: Cortisol" in text_of(page) and "Modelevidence" in text_of(page)
        [link] = html.fromstring(page.text).xpath("//a[text() = 'Cortisol']/@href")
        assert demo.get(page.url.join(link)).url.path.endswith("/metabolite/HMDB0000063")


def test_every_entity_of_the_demo_has_a_page_and_its_first_prediction_has_reasons(demo, demo_kg):
    for label in ("Disease", "Metabolite", "Gene", "Drug", "Measure"):
        query = f"MATCH (n:{label}) RETURN n.id AS id ORDER BY COUNT {{ (n)--() }}, id"
        ids = list(demo_kg.query(query)["id"])
        for one in (ids[0], ids[-1]):  # the least and the most linked
            page = demo.get(f"/{label.lower()}/{one}")
            assert page.status_code == 200, text_of(page)
            for link in html.fromstring(page.text).xpath("//td[@class='action']/a/@href")[:1]:
                assert demo.get(page.url.join(link)).status_code == 200, link


def test_json_equals_the_command_lines(demo, demo_kg):
    answer = demo.get("/api/predict", params={"disease": CAH}).json()
    assert answer["rows"] == cli_rows(demo_kg, "predict", "--disease", CAH)
    assert answer["database"] == "demo" and "Scored by evidence" in answer["notes"][-1]
    assert demo.get("/api/links?name=nonesuch").status_code == 404
    assert "top" in demo.get("/api/predict?top=0").json()["error"]


def test_a_download_follows_the_filter_and_the_order(demo, demo_kg):
    links = demo_kg.links("phenylketonuria")
    raised = sorted(links[links["direction"] == "up"]["name"], key=str.lower, reverse=True)
    query = {"known_direction": "up", "known_sort": "-name", "download": "known"}
    rows = table_of(demo.get("/disease/phenylketonuria", params=query))
    assert len(raised) > 1 and [row["name"] for row in rows] == raised


def test_a_correction_is_shown_and_can_be_taken_back(demo):
    upload = demo.post("/panel", files={"names": (None, "leucine\nvaline\npeak 17")})
    address = f"{upload.url}/names"

    def saved(**typed):
        form = [
            (key, (None, text))
            for pair in typed.items()
            for key, text in zip(("entry", "name"), pair, strict=True)
        ]
        demo.post(address, files=form)
        rows = table_of(demo.get(address, params={"download": "matches"}))
        return {row["entry"]: row["metabolite"] for row in rows}

    assert saved(leucine="Ile", valine="-") == {
        "leucine": "L-Isoleucine",
        "valine": "",
        "peak 17": "",
    }
    assert saved(valine="") == {"leucine": "L-Isoleucine", "valine": "L-Valine", "peak 17": ""}


def test_a_dropped_files_numbers_are_read_or_asked_about(demo):
    def ranking(heading, **asked):
        content = f"Metabolite,{heading}\nphenylalanine,9\nleucine,0.1\nvaline,0\n".encode()
        upload = demo.post("/panel", files={"file": ("one.csv", content)})
        return demo.get(f"{upload.url}/ranking", params=asked)

    assert table_of(ranking("z", download="diseases"))[0]["target"] == "Phenylketonuria"
    assert "Kind of values (needed)" in text_of(ranking("P1"))
    as_list = ranking("P1", values="list", download="diseases")
    assert table_of(as_list)[0]["target"] == "Maple syrup urine disease"


def test_groups_never_name_a_file_on_the_machine(demo, tmp_path):
    (groups := tmp_path / "groups.csv").write_text("sample,group\nP1,private\n")
    upload = demo.post("/panel", files={"file": ("z.csv", b"Metabolite,P1\nurea,3\nvaline,1\n")})
    refused = demo.get(f"{upload.url}/ranking", params={"groups": str(groups), "control": "x"})
    assert "has no column of groups" in refused.text and "private" not in refused.text


def test_it_follows_the_database_from_empty_to_stale(serve, local_kg, demo_files):
    client, name = serve("scratch"), '=1+<img src=x onerror="a">/é?#%'
    assert "This database is empty" in text_of(client.get("/"))

    local_kg.ingest(demo_files)
    assert "metabolink train --db scratch" in text_of(client.get("/"))
    untrained = text_of(client.get("/disease/phenylketonuria"))
    assert "No disease model is trained" in untrained and "Phenylalanine" in untrained

    own = pd.DataFrame({"metabolite": ["cortisol"], "disease": [name]})
    with ThreadPoolExecutor(1) as other_command:
        training = other_command.submit(local_kg.train, "disease", model="wknn")
        while not wait([training], PAUSE_SECONDS).done:
            assert client.get("/disease/phenylketonuria").status_code == 200
        loading = other_command.submit(local_kg.ingest, own, name="own")
        while not wait([loading], PAUSE_SECONDS).done:
            assert client.get("/disease/phenylketonuria").status_code == 200
    training.result(), loading.result()
    stale = client.get("/metabolite/cortisol")
    assert "run is stale" in text_of(stale) and "/why?" in stale.text

    [link] = html.fromstring(stale.text).xpath("//a[text() = $name]/@href", name=name)
    page = html.fromstring(client.get(stale.url.join(link)).text)
    assert page.findtext(".//h1") == name and not page.xpath("//*[@onerror]")
    known = table_of(client.get("/metabolite/cortisol?download=known"))
    assert f"'{name}" in [row["name"] for row in known]


def test_in_the_middle_of_a_load_it_gives_whole_answers_or_waits(serve, trained_kg, monkeypatch):
    client, written, go_on = serve("scratch"), Event(), Event()
    upload = client.post("/panel", files={"names": (None, "leucine\nvaline")})
    seen = ["/disease/phenylketonuria", "/search?q=phenyl", f"{upload.url}/ranking"]
    known = "/api/links?name=phenylketonuria"
    assert {client.get(address).status_code for address in seen} == {200}
    before = client.get(known).json()["rows"]

    def finish_later(*given, finish=Store.finish):
        written.set()
        go_on.wait(60)
        finish(*given)

    monkeypatch.setattr(Store, "finish", finish_later)
    own = pd.DataFrame({"metabolite": ["cortisol"], "disease": ["phenylketonuria"]})
    with ThreadPoolExecutor() as others:
        loading = others.submit(trained_kg.ingest, own, name="own")
        try:
            assert written.wait(60)  # the new link is in the graph, and the load is not finished
            assert client.get(known).json()["rows"] == before
            for page in map(client.get, seen):
                assert page.status_code == 200 and "from before it" in page.text
            assert client.get("/api/search?q=hydrocort").json()["rows"][0]["name"] == "Cortisol"
            assert "A load is under way" in client.get("/").text
            with monkeypatch.context() as impatient:
                impatient.setattr(answers, "WAIT_SECONDS", 0)
                refused = client.get("/metabolite/cortisol")
            assert refused.status_code == 503 and "Refresh" in refused.headers
            waiting = others.submit(client.get, "/metabolite/cortisol?download=known")
            assert not wait([waiting], timeout=0.5).done
        finally:
            go_on.set()
    loading.result()
    assert "Phenylketonuria" in [row["name"] for row in table_of(waiting.result())]
    assert len(client.get(known).json()["rows"]) == len(before) + 1
    assert "from before it" not in client.get(seen[-1]).text


def test_it_serves_a_database_that_it_knows_only_by_its_uri(serve, remote_kg, demo_kg):
    copy_graph(demo_kg, remote_kg)
    client = serve(remote_kg.name)
    page = client.get("/search?q=PKU")
    assert "L-Phenylalanine" in page.text
    assert remote_kg.name in page.text and remote_kg.location.password not in page.text
    answer = client.get("/api/predict", params={"disease": CAH}).json()
    assert answer["rows"] == cli_rows(demo_kg, "predict", "--disease", CAH)


def test_groups_may_come_in_a_second_file(demo, demo_kg, study, tmp_path):
    study.drop(columns="Group").to_csv(values := tmp_path / "values.csv", index=False)
    study[["Sample", "Group"]].to_csv(groups := tmp_path / "groups.csv", index=False)
    files = {"file": values, "groups": groups}
    upload = demo.post("/panel", files={k: (f.name, f.read_bytes()) for k, f in files.items()})
    asked = {"case": "ill", "control": "well", "values": "raw", "download": "diseases"}
    shown = table_of(demo.get(f"{upload.url}/ranking", params=asked))
    rows = demo_kg.panel(values, groups=groups, case="ill", control="well", values="raw")
    assert shown[0]["target"] == "Maple syrup urine disease"
    assert [float(row["score"]) for row in shown] == list(rows[rows["kind"] == "disease"]["score"])


def test_a_reason_that_lowers_the_score_shows_no_weight(demo, monkeypatch):
    reasons = demo.site.kg.explain("cortisol", CAH).head(2).assign(contribution=[-0.2, 1.5])
    del reasons.attrs["drawings"][2:]
    monkeypatch.setattr(demo.site.kg, "explain", lambda *_, **__: reasons)
    text = text_of(demo.get("/why", params={"metabolite": "cortisol", "target": CAH}))
    assert "does not raise the score" in text and "-0.2" not in text and "weight 1.500" in text


def test_an_old_model_is_fitted_again_in_memory_alone(serve, trained_kg):
    trained_kg.query("MATCH (r:Run) REMOVE r.model_version", write=True)
    before, client = data_version(trained_kg.graph), serve("scratch")
    page = client.get("/why", params={"metabolite": "cortisol", "target": CAH})
    assert page.status_code == 200 and "The new fit is not stored" in page.text
    assert data_version(trained_kg.graph) == before
    with pytest.raises(DatabaseError, match="only reads"):
        client.site.kg.query("CREATE (:Mine)", write=True)


def test_the_command_says_when_the_database_has_stopped_and_ends_at_ctrl_c(trained_kg):
    command = [sys.executable, "-m", "metabolink", "serve", "--db", "scratch", "--no-open"]
    process = subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True)
    try:
        with httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as client:
            start = client.get(process.stdout.readline().strip())
            assert start.status_code == 200 and start.url.host == "127.0.0.1"
            trained_kg.stop()
            assert "metabolink db start --db scratch" in text_of(client.get(start.url))
            assert not trained_kg.location.running()
            trained_kg.start()
            assert client.get(start.url).status_code == 200
    finally:
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=30)
    assert process.returncode == 0
