"""What the graph says about its sources."""

from typing import Any

from metabolink.errors import NotReadyError
from metabolink.graph.connection import Graph

Source = dict[str, Any]

# For each task, the table of known links and the rows that become such links.
LINK_TABLES = {
    "disease": ("Metabolite-ASSOCIATED_WITH-Disease", "disease_link_rows"),
    "drug": ("Measure-ASSOCIATED_WITH-Drug", "drug_link_rows"),
}


def stored_sources(graph: Graph) -> dict[str, Source]:
    records = graph.read("MATCH (s:Source) RETURN s.id, properties(s) ORDER BY s.id")
    return dict(map(tuple, records))


def release_of(source: Source) -> str:
    """The file's own stamp, or its checksum if it has none."""
    return source.get("release") or f"sha256:{source['checksum'][:12]}"


def require_finished(graph: Graph) -> None:
    """Refuse to go on from a graph that is part old and part new."""
    busy = [slot for slot, source in stored_sources(graph).items() if source["state"] != "ready"]
    if busy or graph.read("MATCH (p:_Part {current: false}) RETURN 1 LIMIT 1"):
        raise NotReadyError(
            f"A change to {', '.join(busy) or 'the mappings'} is under way, or was cut off.\n"
            "Wait for it, or run that ingest, forget or map command again to finish it."
        )
