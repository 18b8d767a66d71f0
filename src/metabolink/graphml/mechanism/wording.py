"""An effect in words."""

from __future__ import annotations

import re

from metabolink.graphml.mechanism.effects import Effect

_VERBS = {1: "raises", -1: "lowers", 0: "changes"}
_RELATIONS = {
    "precursor": "from which it is made",
    "by-product": "which is made from it",
    "downstream": "which is made from it",
}


def in_words(effect: Effect) -> str:
    """Such as "PAH turns phenylalanine into tyrosine; a defect lowers it"."""
    gene, first = effect.gene, plain_name(effect.path[0].compound)
    if effect.path[0].role == "transported":
        action = f"{gene} carries {first} across a membrane"
    elif effect.substrates and effect.products:
        action = f"{gene} turns {_listed(effect.substrates)} into {_listed(effect.products)}"
    else:
        action = f"{gene} {'uses up' if effect.substrates else 'makes'} {first}"
    just_named = effect.path[0].role == "transported" or action.endswith(f"into {first}")
    text = f"{action}; a defect {_VERBS[effect.sign]} {'it' if just_named else first}"
    if further := [plain_name(step.compound) for step in effect.path[1:]]:
        roles = {step.role for step in effect.path[1:]}
        relation = _RELATIONS[roles.pop()] if len(roles) == 1 else "which is joined to it"
        by_way = f" by way of {' and '.join(further[:-1])}" if further[1:] else ""
        text += f", and so {further[-1]}, {relation}{by_way}"
    return f"{text}, seen as its {effect.form}" if effect.form else text


def _listed(compounds: tuple[str, ...]) -> str:
    return " and ".join(map(plain_name, compounds))


def plain_name(compound: str) -> str:
    return re.sub(r"(-LD\S*)? pool\b.*", "", compound)
