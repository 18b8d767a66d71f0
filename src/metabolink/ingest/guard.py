"""A subset loaded over the whole, such as HMDB's serum file, is more often a slip than meant."""

from collections import Counter

from metabolink.errors import InputError
from metabolink.ingest.plan import Load
from metabolink.store.compare import differing
from metabolink.store.schema import FINDING, GIVEN, LINKS, NODES, SCHEMAS, SLOTS
from metabolink.store.source_tables import Store
from metabolink.store.tables import Tables
from metabolink.wording import option

MOST_REMOVED = 0.2


def refuse_large_removal(store: Store, load: Load, content: Tables) -> None:
    held: Counter[str] = Counter()
    removed: Counter[str] = Counter()
    for part in store.given_by(load.slot):
        name = part.name.removeprefix(GIVEN)
        if name in NODES:
            if load.slot not in SLOTS:  # a user's records are the rows
                continue
            group, identity = "records", ["id"]
        elif name in LINKS:
            group = "known links" if "ASSOCIATED_WITH" in part.name else "links"
            identity = ["start", "end"]
        else:
            details = ("line", "pubmed_ids", "synonyms", "xrefs", "parents", *FINDING)
            group, identity = "links", [c for c in SCHEMAS[part.name].names if c not in details]
        old = store.table(load.slot, part.name).select(identity)
        new = content.tables.get(name, SCHEMAS[part.name].empty_table()).select(identity)
        held[group] += len(old)
        if not old.equals(new):
            removed[group] += len(differing([old, new])[0])
    if any(removed[group] > MOST_REMOVED * held[group] for group in held):
        counts = ", ".join(f"{removed[g]:,} of {held[g]:,} {g}" for g in sorted(+removed))
        raise InputError(
            f"{load.path} would remove {counts} from '{load.slot}'. Nothing was changed.\n"
            f"Add {option('replace', True)} if that is meant, or load its links beside them "
            f"with {option('name', 'NAME')}."
        )
