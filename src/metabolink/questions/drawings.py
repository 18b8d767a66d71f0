"""A reason as plain data, from which `figures.reasons` draws it."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any, cast

from metabolink.graphml.evidence.kind import Reason
from metabolink.graphml.mechanism.effects import Effect
from metabolink.graphml.mechanism.wording import plain_name
from metabolink.graphml.paths import Node, Path
from metabolink.questions.entity import KINDS
from metabolink.questions.found import Found

Item = dict[str, Any]

_KINDS = {"DiseaseTerm": "disease term", "GOTerm": "function"}
_DIRECTIONS = {1: "up", -1: "down", 0: None}


def drawing_of(reason: Reason, metabolite: Found, target: Found) -> Item:
    ends = [Node(end.label, end.id, end.name) for end in (metabolite, target)]
    paths = [path for path in reason.paths if len(path) > 1]
    paths = paths if reason.effect else joined(paths, *ends)
    return {
        "kinds": [KINDS[metabolite.label], KINDS[target.label]],
        "paths": [_path(path, {metabolite.id, target.id}) for path in paths],
        "reaction": reason.effect and _reaction(reason.effect, metabolite.name),
    }


def joined(paths: list[Path], start: Node, end: Node) -> list[Path]:
    """As one way from `start`, as far as the paths meet, and then the others.

    A likeness of structures or of names is no relationship in the graph, so it leaves a gap
    before the last path. That gap is bridged.
    """
    way: Path = (start,)
    left = list(paths)
    while not _is(way[-1], end) and (onward := _take(left, way[-1])):
        way += onward[1:]
    if not _is(way[-1], end) and len(left) == 1 and (last := _take(left, end)):
        here, there = cast(Node, way[-1]), cast(Node, last[-1])
        is_alike = here.label in (there.label, "Disease")
        way += ("-[:RESEMBLES]-" if is_alike else "-[:NAME_MATCHES]-", *_reversed(last))
    return [way, *left] if len(way) > 1 else left


def _take(paths: list[Path], node: Node | str) -> Path | None:
    """Removes a path that has the node at one end, and returns it from that end."""
    for path in paths:
        if _is(path[0], node) or _is(path[-1], node):
            paths.remove(path)
            return path if _is(path[0], node) else _reversed(path)
    return None


def _is(one: Node | str, other: Node | str) -> bool:
    one, other = cast(Node, one), cast(Node, other)
    return one.id is not None and (one.label, one.id) == (other.label, other.id)


def _reversed(path: Path) -> Path:
    return tuple(_turned(step) if isinstance(step, str) else step for step in reversed(path))


def _turned(arrow: str) -> str:
    return "<" * arrow.endswith(">") + arrow.strip("<>") + ">" * arrow.startswith("<")


def _path(path: Path, asked: Collection[str]) -> Item:
    nodes = [
        {"kind": _KINDS.get(step.label, step.label.lower()), "id": step.id, "name": step.name}
        | {"is_asked": step.id in asked}
        for step in path
        if isinstance(step, Node)
    ]
    links = [
        {
            "type": re.findall(r"\w+", step)[0],
            "direction": (">" in step) - ("<" in step),
        }
        for step in path
        if isinstance(step, str)
    ]
    return {"nodes": nodes, "links": links}


def _reaction(effect: Effect, metabolite: str) -> Item:
    first, *further = effect.path
    direction = _DIRECTIONS[effect.sign]
    sides: Item = {
        "substrates": _side(effect.substrates, "up"),
        "products": _side(effect.products, "down"),
    }
    starts_at = "products" if first.role == "product" else "substrates"
    if first.role == "transported":
        sides["substrates"] = _side((first.compound,), direction)
        sides["products"] = {"name": "the other side", "direction": None, "caption": "membrane"}
    # Other reactions of the gene may leave the direction open.
    sides[starts_at]["direction"] = direction
    steps = [{"name": plain_name(step.compound), "role": step.role} for step in further]
    if effect.form:
        steps.append({"name": metabolite, "role": "form"})
    return sides | {
        "gene": effect.gene,
        "is_transport": first.role == "transported",
        "starts_at": starts_at,
        "steps": [step | {"direction": direction} for step in steps],
    }


def _side(compounds: tuple[str, ...], direction: str | None) -> Item:
    if not compounds:  # it has only such as water and ATP
        return {"name": "common cofactors", "direction": None, "caption": "unchanged"}
    return {"name": " + ".join(map(plain_name, compounds)), "direction": direction}
