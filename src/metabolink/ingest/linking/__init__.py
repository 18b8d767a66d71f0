"""Runs the linking steps after each load: the sources' own, then those that belong to none."""

from metabolink.ingest.linking import diseases, hierarchy
from metabolink.ingest.source import Step
from metabolink.ingest.sources import SOURCES
from metabolink.store.source_tables import Store

FINAL_STEPS = [
    Step("hierarchy", hierarchy.choose_parents, {"DiseaseTerm", "parent_rows"}),
    Step("terms", diseases.map_to_terms, {"Disease", "DiseaseTerm", "correction_rows"}),
]


def link(store: Store, everything: bool = False) -> None:
    """Run the steps whose tables have changed, or all. Each sees what the earlier ones made."""
    for step in [*(step for source in SOURCES.values() for step in source.steps), *FINAL_STEPS]:
        if everything or step.reads & store.staged_names():
            earlier = [part for part in store.parts() if part.step == step.name]
            store.stage(earlier, step.run(store), step.name)
