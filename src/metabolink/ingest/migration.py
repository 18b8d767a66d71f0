"""From format 1 to format 2. Format 1 is read as it is, and migrates with the next change."""

from __future__ import annotations

from dataclasses import replace

from metabolink.ingest.linking.joins import step_of
from metabolink.store.schema import given
from metabolink.store.source_tables import Store

_FORMAT_1_STEPS = (None, "disease links", "drug links")


def keep_tables_as_given(store: Store) -> None:
    """Format 1 wrote a source's diseases and genes straight into the graph, under its own ids.

    Each such table now serves twice: as given, and as the joining step's until that runs.
    """
    for part in store.parts():
        if given(part.name) != part.name and part.step in _FORMAT_1_STEPS:
            store.put(replace(part, name=given(part.name)))
            store.put(replace(part, step=step_of(part.name)))
