"""The Cypher cookbook, as Browser's guide and as the manual's page.

To renew the page: python -m metabolink.figures.cookbook > docs/cookbook.md
"""

import tomllib
from html import escape
from pathlib import Path
from typing import NamedTuple

_BOOK = tomllib.loads((Path(__file__).with_name("assets") / "cookbook.toml").read_text("utf-8"))


class Recipe(NamedTuple):
    title: str
    text: str
    query: str


RECIPES = {key: Recipe(**recipe) for key, recipe in _BOOK["recipes"].items()}


def guide() -> str:
    slides = [
        f'<slide class="row-fluid"><div class="col-sm-3"><h3>{escape(recipe.title)}</h3>'
        f"<p>{escape(recipe.text)}</p><p>Click the query, then Run. The arrow below leads on.</p>"
        f'</div><div class="col-sm-9"><pre class="pre-scrollable code runnable">'
        f"{escape(recipe.query.strip())}</pre></div></slide>"
        for recipe in RECIPES.values()
    ]
    key = "".join(f"<li>{escape(line)}</li>" for line in _BOOK["key"])
    opening = (
        '<slide class="row-fluid"><div class="col-sm-3"><h3>How to read a picture</h3>'
        "<p>If a query waits above, press its blue Run arrow. The arrow below leads to more.</p>"
        f'</div><div class="col-sm-9"><ul>{key}</ul></div></slide>'
    )
    deck = "".join([opening, *slides])
    return f'<article class="guide"><carousel class="deck">{deck}</carousel></article>'


def page() -> str:
    sections = [f"## {r.title}\n\n{r.text}\n\n```cypher\n{r.query}```\n" for r in RECIPES.values()]
    return "\n".join([f"# Cypher cookbook\n\n{_BOOK['introduction']}", *sections])


if __name__ == "__main__":
    print(page(), end="")
