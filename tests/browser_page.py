"""Drives Neo4j Browser in Chromium, and measures its pictures."""

import shutil
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PATIENCE = 90_000  # milliseconds

# Browser keeps each node's and arrow's place in its element's __data__.
FAULTS = """frame => {
  const all = (selector) => [...frame.querySelectorAll(selector)];
  const room = frame.querySelector("svg:has(g.node)").getBoundingClientRect(), faults = [];
  for (const arrow of all("g.relationship")) {
    const { source: a, target: b, caption } = arrow.__data__;
    if (arrow.querySelector("text").textContent !== caption) faults.push(`cut: ${caption}`);
    for (const { __data__: n } of all("g.node")) {
      const dx = b.x - a.x, dy = b.y - a.y;
      const share = ((n.x - a.x) * dx + (n.y - a.y) * dy) / (dx * dx + dy * dy);
      const along = Math.min(1, Math.max(0, share));
      const distance = Math.hypot(a.x + along * dx - n.x, a.y + along * dy - n.y);
      if (n !== a && n !== b && distance < n.radius + 8) faults.push("behind a node");
    }
  }
  for (const node of all("g.node")) {
    const box = node.querySelector("circle.b-outline").getBoundingClientRect();
    if (box.top < room.top - 1 || box.bottom > room.bottom + 1) faults.push("outside the frame");
    if (box.left < room.left - 1 || box.right > room.right + 1) faults.push("outside the frame");
    if (box.width < 0.6 * 2 * node.__data__.radius) faults.push("too small to read");
  }
  return faults;
}"""
NAMES = """nodes => nodes.map((node) => [...node.querySelectorAll("text.caption, foreignObject")]
  .filter((part) => getComputedStyle(part).display !== "none")
  .map((part) => part.textContent.trim()).join(" "))"""


@contextmanager
def logged_in(url, password):
    """Fails if the page asks any other host for anything."""
    outside = []

    def only_loopback(route):
        if urlsplit(route.request.url).hostname == "127.0.0.1":
            route.continue_()
        else:
            outside.append(route.request.url)
            route.abort()

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = chromium.new_page(viewport={"width": 1280, "height": 1100})
        page.set_default_timeout(PATIENCE)
        page.route("**/*", only_loopback)
        page.goto(url)
        page.get_by_test_id("password").fill(password)
        page.get_by_test_id("connect").click()
        expect(page.get_by_text("How to read a picture")).to_be_visible(timeout=PATIENCE)
        page.locator("[data-login]", has_text="style.grass").wait_for(state="attached")
        yield page
        chromium.close()
    assert outside == []


def query_in(url):
    [query] = parse_qs(urlsplit(url).query)["arg"]
    return query


def draw(page, url=None, query=None):
    """Runs what waits in the editor, another link, or a query. Returns the settled frame."""
    pictures = page.get_by_test_id("frame").filter(has=page.locator("g.node"))
    before = pictures.count()
    if url or query:
        page.locator("#monaco-main-editor textarea").focus()
        page.evaluate(
            """text => {
              const clipboardData = new DataTransfer();
              clipboardData.setData("text/plain", text);
              document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
            }""",
            query or query_in(url),
        )
    page.get_by_test_id("editor-Run").first.click()
    expect(pictures).to_have_count(before + 1, timeout=PATIENCE)
    layers, last = pictures.first.locator("g:has(> g.nodes)"), None
    while last != (last := layers.evaluate("layers => layers.outerHTML")):
        page.wait_for_timeout(900)
    return pictures.first


def faults(frame):
    """Arrows that pass behind a node or whose text is cut, and nodes that are out of sight."""
    return frame.evaluate(FAULTS)


def names(frame):
    return set(frame.locator("g.node").evaluate_all(NAMES))
