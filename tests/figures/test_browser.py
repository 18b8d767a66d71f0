"""Neo4j Browser's pictures, in Chromium."""

import os
import re
from pathlib import Path

import pytest
from browser_page import CHROMIUM, draw, faults, logged_in, names
from playwright.sync_api import expect

from metabolink.figures.browser import STYLE
from metabolink.questions.pictures import NEIGHBOURS_DRAWN
from metabolink.store.neighbourhood import star_query

CAH = "21-hydroxylase deficiency"
BACKGROUNDS = {"light": "#F9FCFF", "dark": "#292C33"}
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")


def predicted_arrows(frame):
    return frame.locator("g.relationship:has(path[fill='#E69F00' i])")


def scores_in(frame):
    captions = predicted_arrows(frame).locator("text").all_text_contents()
    return sorted((caption.split() for caption in captions), key=lambda words: -float(words[0]))


def caption_of(frame):
    return frame.evaluate("frame => getComputedStyle(frame, '::after').content")


@needs_chromium
def test_the_pictures_read_right_and_load_nothing_from_outside(demo_kg):
    asked = [CAH, "metformin", "ammonia", "multiple acyl-CoA dehydrogenase deficiency"]
    opened = demo_kg.browse(asked, open_browser=False)
    why = demo_kg.browse(CAH, why="cortisol", open_browser=False).at[0, "url"]
    predicted = demo_kg.predict(disease=CAH, top=5)
    password = Path(opened.at[0, "password_file"]).read_text()
    assert password not in opened.to_csv()
    with logged_in(opened.at[0, "url"], password) as page:
        first_screen = page.locator("[data-testid=frame]:visible").first
        expect(first_screen).to_contain_text("A thick orange arrow is a predicted link")

        frame = draw(page)
        assert faults(frame) == []
        assert set(predicted["metabolite"]) < names(frame)
        assert [float(score) for score, *_ in scores_in(frame)] == predicted["score"].tolist()
        assert re.search(r"Thin grey: 4 of its \d+ known links", caption_of(frame))
        best = predicted_arrows(frame).filter(has_text=scores_in(frame)[0][0])
        best.dispatch_event("mousedown")
        expect(page.get_by_test_id("vizInspector")).to_contain_text(predicted.at[0, "reason"])
        if folder := os.environ.get("METABOLINK_SCREENSHOTS"):
            frame.screenshot(path=f"{folder}/browser.png")

        page.emulate_media(color_scheme="dark")
        for url in opened["url"][1:]:
            frame = draw(page, url)
            assert (faults(frame), len(scores_in(frame))) == ([], 5)
            whole = frame.locator("g.node").evaluate_all(
                "nodes => nodes.map((node) => node.__data__.propertyMap.name)"
            )
            assert names(frame) == set(whole)

        frame = draw(page, why)
        assert {"Cortisol", "21-Hydroxylase deficiency"} < names(frame)
        assert (faults(frame), predicted_arrows(frame).count()) == ([], 1)
        expect(page.get_by_text("ERROR", exact=True)).to_have_count(0)

        # The check can fail, and the limit is needed: twice the neighbours make two rings.
        crowded = star_query("Drug", "A_Metformin", 2 * NEIGHBOURS_DRAWN, "", "Measure", [])
        crowded = crowded.replace("ASSOCIATED_WITH", "ASSOCIATED_WITH|PREDICTED")
        assert any("behind" in fault for fault in faults(draw(page, query=crowded)))


def luminance(colour):
    """As WCAG defines it."""
    shares = (int(colour[n : n + 2], 16) / 255 for n in (1, 3, 5))
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(*colours):
    dark, light = sorted(map(luminance, colours))
    return (light + 0.05) / (dark + 0.05)


def test_names_and_known_links_stand_out_in_light_and_dark():
    rules = {
        selector: dict(re.findall(r"([\w-]+): (.*);", body))
        for selector, body in re.findall(r"(?ms)^(\S+) \{$(.*?)^\}", STYLE.read_text())
    }
    assert {"node.Reaction", "node.Phenotype"} < rules.keys()
    for selector, rule in rules.items():
        if selector.startswith("node"):
            assert contrast(rule["color"], rule["text-color-internal"]) >= 4.5, selector
        if selector != "relationship.PREDICTED":  # which is thick
            outline = rule.get("border-color", rule["color"])
            assert min(contrast(outline, one) for one in BACKGROUNDS.values()) >= 3, selector
