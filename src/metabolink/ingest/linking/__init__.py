"""Runs the linking steps after each load: the sources' own, then those that belong to none."""

from metabolink.ingest.linking import curation, hierarchy, joins
from metabolink.ingest.source import Step
from metabolink.ingest.sources import SOURCES
from metabolink.store.schema import given
from metabolink.store.source_tables import Store

SHARED_STEPS = [
    Step("hierarchy", hierarchy.choose_parents, {"DiseaseTerm", "parent_rows"}),
    Step("assertions", curation.place, {"Metabolite", "Measure", "Drug", "assertion_rows"}),
]


def link(store: Store, everything: bool = False) -> None:
    """Run the steps whose tables have changed, or all. Each sees what the earlier ones made.

    Until the joins have run, diseases and genes have their sources' own ids.
    """
    placing = [*(step for source in SOURCES.values() for step in source.steps), *SHARED_STEPS]
    for step in [*placing, *joins.steps()]:
        if everything or step.reads & store.staged_names():
            tables = step.run(store)
            if step in placing:
                tables = {(owner, given(name)): rows for (owner, name), rows in tables.items()}
            store.stage([p for p in store.parts() if p.step == step.name], tables, step.name)
