"""Draws one of `explain`'s reasons: as its paths through the graph, or as a blocked reaction."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from metabolink.figures.diagram import Arrow, Box, arrow_between, as_svg

Item = Mapping[str, Any]
Address = Callable[[str, str], str | None]  # of a page, given an entity's kind and id

# In pixels.
WIDE, NARROW = 1060, 320
NARROWEST_BOX, WIDEST_BOX = 170, 250
ARROW_LENGTH, ARROW_HEIGHT = 104, 48
BETWEEN_PATHS = 22
ENZYME_WIDTH = 130

GREY = "#566171"
COLOURS = {
    "metabolite": "#0069a5",
    "measure": "#0069a5",
    "disease": "#b04a00",
    "gene": "#00775a",
    "drug": "#a23f7a",
    "pathway": "#6a51b0",
}
CHANGES = {"up": ("▲ rises", "#b3261e"), "down": ("▼ falls", "#0069a5"), None: ("changes", GREY)}
RELATIONS = {
    "ASSOCIATED_WITH": "known link",
    "IN_PATHWAY": "is in",
    "IS_A": "falls under",
    "HAS_PHENOTYPE": "shows",
    "MAPS_TO": "is filed under",
}
STEPS = {"precursor": ("turns into", -1), "form": ("is seen as", 1)}


def reason_drawing(
    drawing: Item, title: str, width: int = WIDE, address: Address = lambda kind, id: None
) -> str | None:
    """An SVG at most `width` wide, for an item of `attrs["drawings"]`. None if it has no path."""
    if drawing["reaction"]:
        return as_svg(*_reaction(drawing["reaction"], width, address), title)
    boxes: list[Box] = []
    arrows: list[Arrow] = []
    paths = [_without_namesakes(path) for path in drawing["paths"]]
    fitting = (width + ARROW_LENGTH) // (NARROWEST_BOX + ARROW_LENGTH)
    columns = min(fitting, max((len(path["nodes"]) for path in paths), default=1))
    box_width = (width + ARROW_LENGTH) // columns - ARROW_LENGTH
    if columns > 1:
        box_width = min(box_width, WIDEST_BOX)
    for path in paths:
        own = [_node(node, box_width, address) for node in path["nodes"]]
        _wind(own, columns, boxes[-1].bottom + BETWEEN_PATHS if boxes else 0)
        for (first, second), link in zip(pairwise(own), path["links"], strict=True):
            label = RELATIONS.get(link["type"], link["type"].replace("_", " ").lower())
            arrows.append(arrow_between(first, second, label, link["direction"]))
        boxes += own
    return as_svg(boxes, arrows, title) if boxes else None


def _without_namesakes(path: Item) -> Item:
    """A disease stands for its own term, where the two have one name."""
    nodes, links = path["nodes"][:1], []
    for link, node in zip(path["links"], path["nodes"][1:], strict=True):
        if link["type"] != "MAPS_TO" or node["name"].lower() != nodes[-1]["name"].lower():
            nodes.append(node)
            links.append(link)
        elif node["kind"] == "disease":
            nodes[-1] = node
    return {"nodes": nodes, "links": links}


def _node(node: Item, width: int, address: Address) -> Box:
    kind = node["kind"]
    page = address(kind, node["id"]) if node["id"] else None
    return Box(kind, node["name"], COLOURS.get(kind, GREY), width, page, node["is_asked"])


def _wind(boxes: Sequence[Box], columns: int, top: float) -> None:
    """Rows run left and right in turn, so that each box stands beside or under the one before."""
    for number, start in enumerate(range(0, len(boxes), columns)):
        row = boxes[start : start + columns]
        height = max(box.height for box in row)
        for place, box in enumerate(row):
            column = columns - 1 - place if number % 2 else place
            box.x, box.y, box.least_height = column * (box.width + ARROW_LENGTH), top, height
        top += height + ARROW_HEIGHT


def _reaction(reaction: Item, width: int, address: Address) -> tuple[list[Box], list[Arrow]]:
    """The enzyme over its blocked arrow. Further steps hang from the side that they start at."""
    gap = min(width // 7, ENZYME_WIDTH + ARROW_HEIGHT)
    box_width = min((width - gap) // 2, WIDEST_BOX)

    def compound(item: Item) -> Box:
        caption, colour = CHANGES[item["direction"]]
        return Box(item.get("caption", caption), item["name"], colour, box_width)

    gene = reaction["gene"]
    role = "carrier" if reaction["is_transport"] else "enzyme"
    enzyme = Box(f"{role} defect", gene, COLOURS["gene"], ENZYME_WIDTH, address("gene", gene))
    enzyme.x = box_width + (gap - ENZYME_WIDTH) / 2
    left, right = compound(reaction["substrates"]), compound(reaction["products"])
    right.x = box_width + gap
    left.y = right.y = enzyme.bottom + BETWEEN_PATHS / 2
    left.least_height = right.least_height = max(left.height, right.height)
    blocked = arrow_between(left, right, "", is_blocked=True)
    x, y = blocked.middle
    boxes = [enzyme, left, right]
    arrows = [blocked, Arrow((x, enzyme.bottom), (x, y - BETWEEN_PATHS / 2), [], has_head=False)]

    last = right if reaction["starts_at"] == "products" else left
    for step in reaction["steps"]:
        box = compound(step)
        box.x, box.y = last.x, last.bottom + ARROW_HEIGHT
        if box_width < NARROWEST_BOX:
            box.x, box.width = 0, right.x + right.width
        arrows.append(arrow_between(last, box, *STEPS.get(step["role"], ("turns into", 1))))
        boxes.append(last := box)
    last.is_asked = True
    return boxes, arrows
