"""What the graph says about its sources, and reading from it only while it is whole."""

from collections.abc import Callable
from typing import Any, TypeVar

from metabolink.errors import NameNotResolvedError, UnfinishedChangeError
from metabolink.graph.connection import FORMAT_VERSION, Graph
from metabolink.graph.writer import Statement
from metabolink.store.edits import own_nodes
from metabolink.store.schema import DECLARED, SLOTS

Source = dict[str, Any]
Result = TypeVar("Result")

# For each task, the table of known links and the rows that become such links.
LINK_TABLES = {
    "disease": ("Metabolite-ASSOCIATED_WITH-Disease", "disease_link_rows"),
    "drug": ("Measure-ASSOCIATED_WITH-Drug", "drug_link_rows"),
}

# Raise this when a linking step, or the matching of names, places the same rows differently.
LINKING_VERSION = 4

# A user's own nodes may have this label too.
IS_SOURCE = "s.id IS :: STRING NOT NULL AND (s.checksum IS NOT NULL OR s.state IS NOT NULL)"
RECORD_SOURCES = "UNWIND $rows AS row MERGE (s:Source {id: row.id}) SET s = row"
# Format 2 took these keys, under which a user of format 1 may have stored values of their own.
SET_ASIDE_OWN_PROPERTIES: Statement = (
    """
    MATCH (:_Control {id: 'format', version: 1}) MATCH (n:Disease|Gene)
    FOREACH (key IN [key IN $taken[CASE WHEN n:Gene THEN 'Gene' ELSE 'Disease' END]
        WHERE n[key] IS NOT NULL] | SET n['own_' || key] = n[key] REMOVE n[key])
    """,
    {
        "taken": {
            "Disease": ["mondo_id", "aliases", "alt_ids", "twin_of", "incidence"],
            "Gene": ["aliases"],
        }
    },
)
RECORD_FORMAT: Statement = (
    "MATCH (c:_Control {id: 'format'}) SET c.version = $version",
    {"version": FORMAT_VERSION},
)
FINISH_CHANGE: list[Statement] = [
    ("MATCH (s:Source {state: 'forgetting'}) DETACH DELETE s", {}),
    (f"MATCH (s:Source) WHERE {IS_SOURCE} SET s.state = 'ready'", {}),
]
_DEFAULTS: Source = {
    "state": "ready",
    "file": "",
    "checksum": "",
    "links": 0,
    "unplaced": 0,
    "left_out": [],
    "reader_version": 1,
    "linking_version": 1,
}


def stored_sources(graph: Graph) -> dict[str, Source]:
    """By name. A property that is missing, or of the wrong type, has its default."""
    query = f"MATCH (s:Source) WHERE {IS_SOURCE} RETURN s.id, properties(s) ORDER BY s.id"
    return {
        slot: stored | {k: v for k, v in _DEFAULTS.items() if type(stored.get(k)) is not type(v)}
        for slot, stored in graph.read(query)
    }


def release_of(source: Source) -> str:
    """The file's own stamp, or its checksum if it has none."""
    return source.get("release") or f"sha256:{source['checksum'][:12]}"


def has_newer_reader(source: Source) -> bool:
    if source["id"] in SLOTS:
        kind = source["id"]
    else:  # under a name of the user's, only HMDB's file has a licence
        kind = "hmdb-links" if source.get("licence") else "links"
    return bool(source["reader_version"] < DECLARED[kind].version)


def has_newer_linking(source: Source) -> bool:
    return bool(source["linking_version"] < LINKING_VERSION)


def require_finished(graph: Graph) -> None:
    """Refuse to go on from a graph that is part old and part new."""
    busy = [slot for slot, source in stored_sources(graph).items() if source["state"] != "ready"]
    if busy or graph.read("MATCH (p:_Part {current: false}) RETURN 1 LIMIT 1"):
        raise UnfinishedChangeError(
            f"A change to {', '.join(busy) or 'the mappings'} is under way, or was cut off.\n"
            "Wait for it, or run that ingest, forget, map or link command again to finish it."
        )


def consistent_read(graph: Graph, reading: Callable[[], Result]) -> Result:
    """The result of `reading` on one whole state of the graph. Every answer goes through here."""

    def checked() -> Result:
        require_finished(graph)
        return reading()

    try:
        return graph.consistent_read(checked)
    except NameNotResolvedError as error:
        raise NameNotResolvedError("\n".join([str(error), *own_nodes(graph)])) from None
