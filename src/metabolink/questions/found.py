"""An entity that a user's text was taken for."""

from dataclasses import dataclass

from metabolink.names.entities import Entity
from metabolink.names.spelling import folded
from metabolink.notes import note


@dataclass(frozen=True)
class Found(Entity):
    label: str


def noted(text: str, entity: Entity, label: str) -> Found:
    """Says what was matched, unless the text is its own name or id."""
    if folded(text) not in (entity.id.lower(), entity.name.lower()):
        note(f"'{text}' is {entity}.")
    return Found(entity.id, entity.name, label)
