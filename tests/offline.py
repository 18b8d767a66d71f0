"""Loads files into a store that no database stands behind."""

from metabolink.ingest.linking import link
from metabolink.ingest.load import _stage, read_all
from metabolink.ingest.plan import plan
from metabolink.ingest.source import ReadOptions
from metabolink.store.source_tables import Store


def loaded(*batches):
    """Each batch of paths is one `ingest`."""
    store = Store(None)
    for paths in batches:
        _stage(store, read_all(plan(list(paths), None, None, ReadOptions())))
        link(store)
    return store


def rows(store, owner, name):
    return store.table(owner, name).to_pylist()


def links_of(store, owner, name="Metabolite-ASSOCIATED_WITH-Disease"):
    """By the names of their ends, without the attributes that are not set."""
    names = {}
    for label in name.split("-")[::2]:
        nodes = store.nodes(label)
        names |= dict(zip(nodes["id"].to_pylist(), nodes["name"].to_pylist(), strict=True))
    return {
        (names[row.pop("start")], names[row.pop("end")]): {
            key: value for key, value in row.items() if value is not None
        }
        for row in rows(store, owner, name)
    }
