"""A reason as plain data, from which `figures.reasons` draws it."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

from metabolink.graphml.evidence.kind import Reason
from metabolink.graphml.mechanism.effects import Effect
from metabolink.graphml.mechanism.wording import plain_name
from metabolink.graphml.paths import Node, Path
from metabolink.questions.entity import KINDS
from metabolink.questions.finder import Found

Item = dict[str, Any]

_KINDS = {"DiseaseTerm": "disease term", "GOTerm": "function"}
_DIRECTIONS = {1: "up", -1: "down", 0: None}


def drawing_of(reason: Reason, metabolite: Found, target: Found) -> Item:
    asked = {metabolite.id, target.id}
    return {
        "kinds": [KINDS[metabolite.label], KINDS[target.label]],
        "paths": [_path(path, asked) for path in reason.paths if len(path) > 1],
        "reaction": reason.effect and _reaction(reason.effect, metabolite.name),
    }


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
