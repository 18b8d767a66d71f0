"""An effect in words."""

from __future__ import annotations

import re

from metabolink.graphml.mechanism.effects import Effect

_VERBS = {1: "raises", -1: "lowers", 0: "changes"}
_STEPS = {"precursor": "is made from", "by-product": "turns into", "downstream": "turns into"}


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
    for step in effect.path[1:]:
        text += f", which {_STEPS[step.role]} {plain_name(step.compound)}"
    return f"{text}, seen as its {effect.form}" if effect.form else text


def _listed(compounds: tuple[str, ...]) -> str:
    return " and ".join(map(plain_name, compounds))


def plain_name(compound: str) -> str:
    return re.sub(r"(-LD\S*)? pool\b.*", "", compound)
