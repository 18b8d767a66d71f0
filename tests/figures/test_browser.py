import os
import shutil
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
def test_browser_draws_the_disease_in_our_style_and_loads_nothing_from_outside(demo_kg):
    opened = demo_kg.browse("21-hydroxylase deficiency", open_browser=False).iloc[0]
    password = Path(opened["password_file"]).read_text()
    assert password not in "".join(opened)
    outside = []

    def only_loopback(route):
        if urlsplit(route.request.url).hostname == "127.0.0.1":
            route.continue_()
        else:
            outside.append(route.request.url)
            route.abort()

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = chromium.new_page(viewport={"width": 1200, "height": 1100})
        page.route("**/*", only_loopback)
        page.goto(opened["url"])
        page.get_by_test_id("password").fill(password, timeout=30_000)
        page.get_by_test_id("connect").click()
        expect(page.get_by_text("Find anything by name or synonym")).to_be_visible(timeout=30_000)
        page.get_by_test_id("editor-Run").first.click()
        disease = page.locator("g.node", has=page.locator("circle[fill='#D55E00' i]"))
        expect(disease).to_have_count(1, timeout=30_000)
        expect(page.locator("g.node").get_by_text("Cortisol", exact=True)).to_have_count(1)
        predicted = page.locator("g.relationship", has=page.locator("path[fill='#E69F00' i]"))
        page.wait_for_timeout(2000)  # for the layout to settle
        captions = predicted.locator("text").all_text_contents()
        expect(page.get_by_text("ERROR", exact=True)).to_have_count(0)
        predicted.filter(has_text=max(captions)).dispatch_event("mousedown")
        expect(page.get_by_test_id("vizInspector")).to_contain_text("reason")
        if folder := os.environ.get("METABOLINK_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/page.png")
            page.get_by_test_id("frame").first.screenshot(path=f"{folder}/browser.png")
        chromium.close()
    stored = demo_kg.predict(disease="21-hydroxylase deficiency", top=5)["score"]
    shown = sorted((float(caption.rstrip("…")) for caption in captions), reverse=True)
    assert shown == pytest.approx(stored.tolist(), abs=0.01)
    assert outside == []


def test_an_awkward_name_stays_text_in_the_link(remote_kg, tmp_path):
    name = "O'Brien & co #1 + 5% \\u0027 \\& syndrome'}) DETACH DELETE n //"
    (tmp_path / "own.tsv").write_text(f"metabolite\tdisease\nglucose\t{name}\n")
    remote_kg.ingest(tmp_path / "own.tsv")
    opened = remote_kg.browse(name).iloc[0]
    [query] = parse_qs(urlsplit(opened["url"]).query)["arg"]
    assert not set("&#") & set(query)
    assert remote_kg.query(query)["n"][0]["name"] == name
    assert "node.Disease" in Path(opened["style_file"]).read_text()
