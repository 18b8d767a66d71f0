"""What metabolink adds to Neo4j Browser: its colours, and the cookbook as a guide."""

from pathlib import Path

from metabolink.figures.cookbook import guide

STYLE = Path(__file__).with_name("assets") / "style.grass"


def additions() -> dict[str, str]:
    """The text of each file, by its path in Browser's archive."""
    return {"browser/style.grass": STYLE.read_text("utf-8"), "browser/guide.html": guide()}
