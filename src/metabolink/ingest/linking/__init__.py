"""Runs the linking steps after each load: the sources' own, then those that belong to none."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pyarrow as pa

from metabolink.ingest.linking import curation, hierarchy, joins
from metabolink.ingest.second_process import second_process
from metabolink.ingest.source import Step
from metabolink.ingest.sources import SOURCES
from metabolink.store.schema import given
from metabolink.store.source_tables import Key, Store

SHARED_STEPS = [
    Step("hierarchy", hierarchy.choose_parents, {"DiseaseTerm", "parent_rows"}),
    Step("assertions", curation.place, {"Metabolite", "Measure", "Drug", "assertion_rows"}),
]


def link(store: Store, everything: bool = False) -> None:
    """Run the steps whose tables have changed, or all. Each sees what the earlier ones made.

    Until the joins have run, diseases and genes have their sources' own ids.
    """
    placing = [*(step for source in SOURCES.values() for step in source.steps), *SHARED_STEPS]

    def keep(step: Step, tables: dict[Key, pa.Table]) -> None:
        if step in placing:
            tables = {(owner, given(name)): rows for (owner, name), rows in tables.items()}
        store.stage([p for p in store.parts() if p.step == step.name], tables, step.name)

    with ExitStack() as stack:
        begun = []
        for step in [*placing, *joins.steps()]:
            if not (everything or step.reads & store.staged_names()):
                continue
            if step.stands_alone and all(map(store.owners, step.reads)):
                begun.append((step, stack.enter_context(_beside(step, store.excerpt(step.reads)))))
            else:
                keep(step, step.run(store))
        for step, tables in begun:
            keep(step, tables.result() or step.run(store))


@contextmanager
def _beside(step: Step, inputs: Store) -> Iterator[Future[dict[Key, pa.Table] | None]]:
    with ThreadPoolExecutor(1) as pool, second_process(inputs.staged_bytes()) as second:
        yield pool.submit(second.call, f"Placing {step.name}", step.run, inputs)
