"""IS_A between disease terms: MeSH's parents for its descriptors, a vocabulary's for the rest."""

import pyarrow as pa

from metabolink.store.schema import HIERARCHY, VOCABULARY, needs
from metabolink.store.source_tables import Key, Store
from metabolink.store.tables import table_of_rows, tuples

IS_A = "DiseaseTerm-IS_A-DiseaseTerm"


def choose_parents(store: Store) -> dict[Key, pa.Table]:
    """A term has the parents of the first source that gives it any."""
    suppliers = needs("disease")
    known = set(store.nodes("DiseaseTerm", suppliers[VOCABULARY])["id"].to_pylist())
    tables = {}
    settled: set[str] = set()
    for source in dict.fromkeys(suppliers[HIERARCHY] + suppliers[VOCABULARY]):
        given = tuples(store.table(source, "parent_rows"))
        pairs = sorted(
            (term, parent)
            for term, parent in set(given)
            if term not in settled and parent in known and term != parent
        )
        settled.update(term for term, _ in pairs)
        tables[source, IS_A] = table_of_rows(IS_A, [{"start": t, "end": p} for t, p in pairs])
    return tables
