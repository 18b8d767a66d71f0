"""Each job as a user does it, on the demo. The numbers on the page are the command line's."""

import os
import re
import shutil
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright
from support import cli, cli_rows

from metabolink.figures.markers import marker_plot
from metabolink.figures.reasons import NARROW, WIDE, reason_drawing
from metabolink.wording import decimal

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
CAH = "21-hydroxylase deficiency"
Z_SCORES = (
    "Metabolite,P1,P2\nphenylalanine,9.1,0.3\ntyrosine,-1.8,0.2\npeak 17,6.0,0.1\n"
    "leucine,0.1,6.2\nisoleucine,-0.3,4.9\nvaline,0.4,3.8\nlactate,0.9,0.1\n"
)
LONG_NAMES = [
    "CL(18:2(9Z,12Z)/20:4(5Z,8Z,11Z,14Z)/22:6(4Z,7Z,10Z,13Z,16Z,19Z)/18:1(11Z))",
    "MITOCHONDRIAL COMPLEX V (ATP SYNTHASE) DEFICIENCY, NUCLEAR TYPE 2 WITH MYOPATHY",
    "Dimethylaminomethylammoniummethanesulfonamidomethylmalonate",
    "<b>&amp;</b>",
]
# Any text that leaves its box or its drawing, and any box or label that touches another.
OVERLAPS = """() => [...document.querySelectorAll('svg:has(text)')].flatMap(svg => {
    const area = node => node.getBoundingClientRect();
    const inside = (a, b) =>
        a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
    const meet = (a, b) =>
        a.left < b.right && b.left < a.right && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    const parts = [...svg.querySelectorAll('.box, text:not(.box text)')];
    return [
        ...[...svg.querySelectorAll('.box text')].filter(
            text => !inside(area(text), area(text.parentNode.querySelector('rect')))),
        ...parts.filter(part => !inside(area(part), area(svg))),
        ...parts.filter(a => parts.some(b => a !== b && meet(area(a), area(b)))),
    ].map(node => node.textContent);
})"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(chromium, demo, demo_kg):
    """On the start page. Afterwards: nothing came from outside, and no script or policy failed."""
    with chromium.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        page, asked, errors = context.new_page(), [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", errors.append)
        page.on("console", lambda said: "Policy" in said.text and errors.append(said.text))
        page.goto(demo.site.guard.link)
        yield page
    assert not errors
    assert all(url.startswith(demo.site.guard.origin) for url in asked)


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_label(label).first.click()
    return Path(download.value.path()).read_text("utf-8")


def tab_to(page, target):
    for _ in range(60):
        if target.evaluate("node => node === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail("The keyboard does not reach it.")


def test_from_a_half_typed_name_to_a_reason_with_the_keyboard_alone(page, demo_kg):
    assert "token" not in page.url and page.evaluate("document.cookie") == ""
    tab_to(page, page.get_by_role("combobox"))
    page.keyboard.type("21-hydroxylase d")
    expect(page.get_by_role("option").first).to_contain_text(CAH, ignore_case=True)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(CAH, ignore_case=True)
    expect(page.locator(".context")).to_contain_text(re.compile(r"demo\s*Model\s*evidence"))
    scores = page.locator("#predicted data").all_text_contents()
    assert scores == re.findall(r" (0\.\d+) ", cli(demo_kg, "predict", "--disease", CAH).stdout)

    tab_to(page, page.get_by_label("Why Cortisol"))
    page.keyboard.press("Enter")
    reasons = cli_rows(demo_kg, "explain", "cortisol", CAH)
    expect(page.locator("h3")).to_have_text([row["reason"] for row in reasons])
    page.reload()
    expect(page.locator(".figures data")).to_have_text(decimal(reasons[0]["score"]))
    reaction = page.locator(".wide").first
    expect(reaction).to_contain_text(re.compile("CYP21A2.*RISES.*FALLS.*cortisol", re.DOTALL))
    assert page.evaluate(OVERLAPS) == []
    if folder := os.environ.get("METABOLINK_SCREENSHOTS"):
        height = page.locator("article").nth(2).evaluate("third => third.offsetTop")
        area = {"x": 0, "y": 0, "width": 1280, "height": height}
        page.screenshot(path=f"{folder}/web.png", full_page=True, clip=area)
    assert downloaded(page, "as SVG").startswith("<svg xmlns")

    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 400


def test_a_metabolite_has_its_structure_and_a_table_that_sorts_and_filters(page):
    page.get_by_role("combobox").fill("Phe")
    page.get_by_role("option").filter(has_text="metabolite").first.click()
    page.wait_for_url("**/metabolite/HMDB0000159")
    assert page.get_by_alt_text("The structure of").evaluate("image => image.naturalWidth") > 0
    expect(page.get_by_role("link", name="HMDB HMDB0000159")).to_have_attribute("rel", "noreferrer")
    predicted = page.locator("#predicted")
    scores = predicted.locator("data").all_text_contents()
    for order in ("descending", "ascending"):
        predicted.get_by_role("link", name="Score").click()
        expect(predicted.locator("[aria-sort]")).to_have_attribute("aria-sort", order)
    expect(predicted.locator("data")).to_have_text(scores[::-1])
    page.locator("#known").get_by_label("Filter by text").fill("KETON")
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("known_find"))
    expect(page.locator("#known tbody th")).to_have_text(["Phenylketonuria"])
    assert len(downloaded(page, "known links as CSV").splitlines()) == 2


def test_a_dropped_file_is_corrected_and_ranked(page, demo_kg, tmp_path):
    page.get_by_role("link", name="Rank a sample").first.click()
    page.wait_for_url("**/panel")
    files = page.evaluate_handle(
        "text => { let d = new DataTransfer(); d.items.add(new File([text], 'z.csv')); return d }",
        Z_SCORES.replace("tyrosine", "tyrosinne"),
    )
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": files})
    page.locator("[name=sample]").select_option("all")
    page.locator("[name=values]").select_option("z")
    page.get_by_role("button", name="Check the names").click()
    expect(page.locator("tbody tr").first).to_contain_text(re.compile(r"peak 17\s*not matched"))
    page.locator("#matches small").get_by_role("link", name="L-Tyrosine", exact=True).click()
    expect(page.get_by_label("Correction for tyrosinne")).to_have_value("L-Tyrosine")
    page.get_by_label("Correction for peak 17").fill("phenylpyruvate")
    page.get_by_role("button", name="Save and rank").click()
    expect(page.locator("#samples tbody td a")).to_have_text(
        ["Phenylketonuria", "Maple syrup urine disease"]
    )
    page.get_by_role("link", name="P1", exact=True).click()
    expect(page.locator("#markers svg[role=img]").first).to_contain_text("Phenylpyruvic acid")
    page.reload()

    (file := tmp_path / "z.csv").write_text(Z_SCORES.replace("peak 17", "phenylpyruvate"))
    rows = cli_rows(demo_kg, "panel", file, "--values", "z", "--sample", "P1")
    scores = [decimal(row["score"]) for row in rows if row["kind"] == "disease"]
    expect(page.locator("#diseases data")).to_have_text(scores)
    assert "Phenylpyruvic acid" in downloaded(page, "this plot as SVG")


def test_a_table_of_results_is_set_beside_its_disease(page, demo_kg, tmp_path):
    (file := tmp_path / "results.csv").write_text(
        "Metabolite,logFC,FDR\nleucine,1.5,0.001\nvaline,-1.1,0.01\nglucose,-0.3,0.52\n"
    )
    page.get_by_role("link", name="Rank a sample").first.click()
    page.wait_for_url("**/panel")
    page.locator("[name=file]").set_input_files(file)
    page.locator("[name=where]").fill("FDR<0.05")
    page.locator("[name=effect]").select_option("logFC")
    page.locator("[name=disease]").fill("maple")
    page.locator(".suggestions li").first.click()
    page.get_by_role("button", name="Rank now").click()
    options = ("--where", "FDR<0.05", "--effect", "logFC", "--disease", "MSUD")
    verdicts = [row["verdict"] for row in cli_rows(demo_kg, "panel", file, *options)]
    expect(page.locator("#verdicts tbody td:first-of-type")).to_have_text(verdicts[:25])


def test_groups_are_compared_with_the_keyboard_alone(page, demo_kg, study, tmp_path):
    def press(target, key="Enter"):
        tab_to(page, target)
        with page.expect_navigation():
            page.keyboard.press(key)

    def fill(target, text):
        tab_to(page, target)
        page.keyboard.type(text)

    study.rename(columns={"valine": "peak 17"}).to_csv(file := tmp_path / "study.csv", index=False)
    press(page.get_by_role("link", name="Rank a sample").first)
    with page.expect_file_chooser() as chooser:  # it takes a moment to start listening
        tab_to(page, page.locator("[name=file]"))
        page.keyboard.press("Space")
    with page.expect_navigation():
        chooser.value.set_files(file)
    for name, start in {"control": "well", "case": "ill", "values": "conc"}.items():
        fill(page.locator(f"[name={name}]"), start)
    press(page.get_by_role("button", name="Check the names"))

    # A correction outlasts any way of leaving the page.
    fill(page.get_by_label("Correction for peak 17"), "L-Val")
    expect(page.get_by_role("option").filter(has_text="L-Valine")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    press(page.get_by_role("link", name="In your file"))
    expect(page.get_by_label("Correction for peak 17")).to_have_value("L-Valine")
    fill(page.get_by_label("Correction for urea"), "-")
    press(page.get_by_role("link", name="Ranking"))

    study.drop(columns="urea").to_csv(file, index=False)
    options = ("--groups", "Group", "--case", "ill", "--control", "well", "--values", "raw")
    rows = [row for row in cli_rows(demo_kg, "panel", file, *options) if row["kind"] == "disease"]
    expect(page.locator(".headline")).to_contain_text("Matched 7 of 8")
    expect(page.locator("#diseases data")).to_have_text([decimal(row["score"]) for row in rows])
    press(page.get_by_role("link", name="Compare").first)
    expect(page.locator("main")).to_contain_text("Compared with Maple syrup urine disease")
    press(page.get_by_role("link", name="confirms"))
    expect(page.locator("#verdicts tbody th")).to_have_count(3)


def test_another_local_port_learns_nothing_that_opens_the_page(page, demo):
    heard = []

    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.headers)
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Other) as other:
        Thread(target=other.serve_forever).start()
        try:
            with page.context.new_page() as tab:
                tab.goto(page.url)
                with tab.expect_navigation():
                    tab.evaluate("to => location = to", f"http://127.0.0.1:{other.server_port}/")
        finally:
            other.shutdown()
    assert heard and not any("Cookie" in headers for headers in heard)
    assert demo.site.guard.root not in "".join(map(str, heard))


@pytest.mark.parametrize("is_narrow", [False, True])
@pytest.mark.parametrize("unit", ["z", "log2 fold change", None])
def test_a_marker_plot_has_whole_names_and_nothing_overlaps(chromium, unit, is_narrow):
    marker = {"expected": "up", "basis": "hmdb, hpo-annotations, a table of our own laboratory"}
    values = zip(LONG_NAMES, (312.5, -48.2, 0.04, 0), cycle(["for", "against", "unchanged"]))
    points = [marker | {"metabolite": n, "effect": e, "verdict": v} for n, e, v in values]
    with chromium.new_page() as page:
        page.set_content(marker_plot(points, unit, is_narrow, heading=LONG_NAMES[1]))
        assert page.evaluate(OVERLAPS) == []
        shown = "".join(page.locator(".marker > text").all_text_contents())
        assert all(name in shown for name in LONG_NAMES)


@pytest.mark.parametrize("width", [WIDE, NARROW])
def test_long_names_stay_whole_and_nothing_overlaps(chromium, width):
    names = LONG_NAMES
    nodes = [{"kind": "disease term", "id": None, "name": n, "is_asked": False} for n in names * 2]
    links = [{"type": "IS_A", "direction": n % 3 - 1} for n in range(len(nodes) - 1)]
    compounds = [{"name": name, "direction": "up", "role": "precursor"} for name in names]
    reaction = {"gene": "SLC25A20", "is_transport": True, "starts_at": "products"}
    reaction |= {"substrates": compounds[0], "products": compounds[1], "steps": compounds[2:]}
    with chromium.new_page() as page:
        for drawn in (None, reaction):
            paths = [{"nodes": nodes, "links": links}] * 2
            page.set_content(reason_drawing({"paths": paths, "reaction": drawn}, "title", width))
            assert page.evaluate(OVERLAPS) == []
            assert page.locator("svg").bounding_box()["width"] <= width + 8
            shown = "".join(page.locator(".box text").all_text_contents())
            assert all(name in shown for name in names)
