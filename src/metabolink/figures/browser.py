"""What metabolink adds to Neo4j Browser: its colours, captions, and the cookbook as a guide."""

from pathlib import Path

from metabolink.figures.cookbook import guide

_ASSETS = Path(__file__).with_name("assets")
STYLE = _ASSETS / "style.grass"


def additions() -> dict[str, str]:
    """The text of each file, by its path in Browser's archive."""
    names = (STYLE.name, "captions.js", "captions.css")
    files = {name: (_ASSETS / name).read_text("utf-8") for name in names} | {"guide.html": guide()}
    return {f"browser/{name}": text for name, text in files.items()}
