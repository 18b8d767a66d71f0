"""Times each kind of web page, from the request to the last byte, on a trained database.

python benchmarks/pages.py DB [Z_SCORES]

It starts `metabolink serve` and warms it up on some entities. Then it times the first visit to
others, drawn at random. Z_SCORES is a table of samples, of which it ranks one at a time.
"""

import argparse
import random
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import quote

import httpx
from lxml import html

import metabolink

WARM_UP, TIMED = 15, 15  # entities of each kind
SUGGESTION_MS, PAGE_MS, ANSWER_MS = 100, 300, 1000  # the aims
LINKED = "(n)-[:ASSOCIATED_WITH]-()"
ENTITIES = {
    "disease with links": ("Disease", LINKED),
    "disease without links": ("Disease", f"NOT {LINKED}"),
    "metabolite with links": ("Metabolite", LINKED),
    "metabolite without links": ("Metabolite", f"NOT {LINKED}"),
    "gene of an enzyme": ("Gene", "(n)-[:CATALYSES]->()"),
    "drug": ("Drug", "true"),
    "measure": ("Measure", "true"),
}


class Visitor:
    def __init__(self, client: httpx.Client) -> None:
        self.client = client
        self.times: dict[tuple[str, int], list[float]] = defaultdict(list)

    def get(self, what: str, aim: int, address: str, **query: object) -> httpx.Response:
        start = time.perf_counter()
        response = self.client.get(address, params=query or None).raise_for_status()
        self.times[what, aim].append(1000 * (time.perf_counter() - start))
        return response

    def entity(self, what: str, label: str, entity_id: str, name: str) -> None:
        for letters in (3, 8):
            self.get("suggestions", SUGGESTION_MS, "/api/search", q=name[:letters], top=8)
        page = self.get(what, PAGE_MS, f"/{label.lower()}/{quote(entity_id, safe='')}")
        for link in html.fromstring(page.text).xpath("//td[@class='action']/a/@href")[:1]:
            self.get("reasons", ANSWER_MS, str(page.url.join(link)))

    def samples(self, file: Path) -> None:
        sent = self.client.post("/api/panel", files={"file": (file.name, file.read_bytes())})
        path = f"/panel/{sent.raise_for_status().json()['upload_id']}"
        form = html.fromstring(self.get("a new file's choices", ANSWER_MS, path).text)
        for page in (1, 2, 3):
            self.get("its names", PAGE_MS, f"{path}/names", matches_page=page)
        for sample in form.xpath("//select[@name='sample']/option/@value")[-TIMED:]:
            self.get(
                "one sample's ranking", ANSWER_MS, f"{path}/ranking", sample=sample, values="z"
            )


def draw_entities(db: str) -> tuple[dict[str, list[list[str]]], list[str]]:
    """Ids and names for each kind of page; and, kept apart, the disease with the most links."""
    drawn, chance = {}, random.Random(0)
    with metabolink.connect(db) as kg:
        query = f"MATCH (n:Disease) RETURN n.id, n.name ORDER BY COUNT {{ {LINKED} }} DESC LIMIT 1"
        [largest] = kg.query(query).to_numpy().tolist()
        for what, (label, condition) in ENTITIES.items():
            query = f"MATCH (n:{label}) WHERE {condition} RETURN n.id, n.name ORDER BY n.id"
            found = [one for one in kg.query(query).to_numpy().tolist() if one != largest]
            drawn[what] = chance.sample(found, min(len(found), WARM_UP + TIMED))
    return drawn, largest


def measure(visitor: Visitor, db: str, samples: Path | None) -> None:
    drawn, largest = draw_entities(db)
    for half in (slice(0, None, 2), slice(1, None, 2)):
        visitor.times.clear()  # which drops the warm-up's
        for what, entities in drawn.items():
            visitor.get("start page", PAGE_MS, "/")
            for entity in entities[half]:
                visitor.entity(what, ENTITIES[what][0], *entity)
    visitor.entity("the disease with most links", "Disease", *largest)
    if samples:
        visitor.samples(samples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db")
    parser.add_argument("z_scores", nargs="?", type=Path)
    given = parser.parse_args()
    command = [sys.executable, "-m", "metabolink", "serve", "--no-open", "--port", "0"]
    with subprocess.Popen(
        [*command, "--db", given.db], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            with httpx.Client(follow_redirects=True, trust_env=False, timeout=120) as client:
                client.base_url = client.get(server.stdout.readline().strip()).url
                measure(visitor := Visitor(client), given.db, given.z_scores)
        finally:
            server.terminate()
    print(f"{'ms':<30}{'visits':>8}{'median':>8}{'most':>8}{'aim':>8}")
    for (what, aim), times in visitor.times.items():
        print(
            f"{what:<30}{len(times):>8}{statistics.median(times):>8.0f}{max(times):>8.0f}{aim:>8}"
        )


if __name__ == "__main__":
    main()
