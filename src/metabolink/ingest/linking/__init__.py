"""The step after each load that places whatever needs more than one source."""

from collections.abc import Callable

import pyarrow as pa

from metabolink.ingest.linking import compounds, diseases, hierarchy, user_links
from metabolink.store.source_tables import Key, Store

Step = Callable[[Store], dict[Key, pa.Table]]

# Each step with the tables that it reads. Stored tables carry these names, so keep them.
# When a step comes to place the same rows differently, raise LINKING_VERSION in sources.py.
STEPS: dict[str, tuple[Step, set[str]]] = {
    "hierarchy": (hierarchy.choose_parents, {"DiseaseTerm", "parent_rows", "tree_rows"}),
    "terms": (diseases.map_to_terms, {"Disease", "DiseaseTerm", "correction_rows"}),
    "disease links": (user_links.place_disease_links, {"Metabolite", "disease_link_rows"}),
    "drug links": (user_links.place_drug_links, {"Measure", "Drug", "drug_link_rows"}),
    "measures": (compounds.place_measures, {"Metabolite", "Measure"}),
    "chemicals": (compounds.place_chemicals, {"Metabolite", "chemical_rows"}),
}


def link(store: Store, everything: bool = False) -> None:
    """Run the steps whose tables have changed, or all of them."""
    changed = store.staged_names()
    for name, (step, reads) in STEPS.items():
        if everything or reads & changed:
            store.stage([part for part in store.parts() if part.step == name], step(store), name)
