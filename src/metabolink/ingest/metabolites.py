"""The resolver of the loaded metabolites. The linking steps share it, and so its indexes."""

from metabolink.names.entities import MetaboliteResolver, metabolite_resolver
from metabolink.store.source_tables import Store


def loaded_metabolites(store: Store) -> MetaboliteResolver:
    return store.from_nodes("Metabolite", metabolite_resolver)
