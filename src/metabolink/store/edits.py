"""How the graph differs from the sources' tables, after edits through Cypher.

Relationships are only counted, which Neo4j does without reading them.
"""

from collections import Counter
from collections.abc import Iterable

from metabolink.graph.connection import Graph
from metabolink.store.schema import CATALOGUES, LINKS
from metabolink.wording import call

NAMED_LABELS = ("Metabolite", "Disease", "DiseaseTerm", "Drug", "Measure")
MOST_SCANNED = 50_000  # a larger label is searched only if its count is off
NAMES_SHOWN = 5
HOW_TO_RESTORE = f"To put back what was deleted: {call('ingest', 'FILE', replace=True)}"

_ROWS = "MATCH (p:_Part {current: true}) RETURN p.name, sum(p.rows), max(p.rows)"
_KNOWN_LINK_COUNTS = """
RETURN COUNT { ()-[:ASSOCIATED_WITH]->() },
    COUNT { (:Metabolite)-[:ASSOCIATED_WITH]->() }, COUNT { ()-[:ASSOCIATED_WITH]->(:Disease) },
    COUNT { (:Measure)-[:ASSOCIATED_WITH]->() }, COUNT { ()-[:ASSOCIATED_WITH]->(:Drug) }
"""


def has_id(node: str) -> str:
    """A Cypher condition. Commands pass over a node that has no text as its id."""
    return f"{node}.id IS :: STRING NOT NULL"


def name_of(node: str) -> str:
    """A Cypher expression: the node's name, or else its id."""
    return f"coalesce(toStringOrNull({node}.name), toStringOrNull({node}.id), 'unnamed')"


def is_named_by_a_source(disease: str) -> str:
    """A Cypher condition: the disease is more than an entry of HPO's catalogue."""
    sources = f"toStringList([] + coalesce({disease}.sources, ''))"
    return f"any(source IN {sources} WHERE NOT source IN {list(CATALOGUES)})"


def link_surplus(graph: Graph) -> dict[str, int]:
    """How many more relationships the graph has than the tables, by `TYPE-End`, where not 0."""
    return graph.until_next_commit("link surplus", lambda: _link_surplus(graph))


def _link_surplus(graph: Graph) -> dict[str, int]:
    expected: Counter[str] = Counter({name.partition("-")[2]: 0 for name in LINKS})
    for name, rows, _ in graph.read(_ROWS):
        if name in LINKS:
            expected[name.partition("-")[2]] += rows
    found = _counts(graph, ("()-[:{}]->(:{})".format(*kind.split("-")) for kind in expected))
    surplus = {kind: count - expected[kind] for kind, count in zip(expected, found, strict=True)}
    return {kind: count for kind, count in surplus.items() if count}


def describe_edits(graph: Graph) -> list[str]:
    """A sentence for each kind of edit: whether it counts, and if not, how to make it."""
    surplus = {
        label: n - listed for label, (n, listed) in _node_counts(graph).items() if n < listed
    }
    surplus |= link_surplus(graph)
    messages = []
    if surplus:
        changes = ", ".join(
            f"{abs(count):,} {'more' if count > 0 else 'fewer'} {kind.replace('-', ' to ')}"
            for kind, count in surplus.items()
        )
        messages.append(
            f"After edits through Cypher, the graph has {changes} than the loaded files list. "
            "Training reads the graph as it stands."
            + (f" {HOW_TO_RESTORE}" if min(surplus.values()) < 0 else "")
        )
    [(total, *ends)] = graph.read(_KNOWN_LINK_COUNTS)
    if misplaced := total - min(ends[:2]) - min(ends[2:]):
        messages.append(
            f"Not counted: {misplaced:,} ASSOCIATED_WITH made through Cypher. To count, a link "
            "goes from a Metabolite to a Disease, or from a Measure to a Drug."
        )
    return messages + own_nodes(graph)


def own_nodes(graph: Graph) -> list[str]:
    """Sentences on the nodes that no file gave, or that lack an id."""
    counts = _node_counts(graph).items()
    labels = [label for label, (n, listed) in counts if n <= MOST_SCANNED or n != listed]
    query = f"""
        MATCH (n:{"|".join(labels)}) WHERE n.sources IS NULL OR NOT {has_id("n")}
        WITH {has_id("n")} AS has_id, {name_of("n")} AS name ORDER BY name
        RETURN has_id, count(*), collect(name)[..$shown] ORDER BY has_id
    """
    messages = []
    for with_id, count, names in graph.read(query, shown=NAMES_SHOWN) if labels else []:
        listing = "; ".join(names) + f" and {count - len(names):,} more" * (count > len(names))
        messages.append(
            f"Made through Cypher, and so trained on but not found by name: {listing}. To be "
            "found, it has to be in a file that you ingest."
            if with_id
            else f"Not counted, for lack of a text `id`: {listing}. Set one through Cypher, or "
            "ingest a table with its links."
        )
    return messages


def _node_counts(graph: Graph) -> dict[str, tuple[int, int]]:
    """For each label, how many nodes the graph has, and how many its largest table lists."""
    largest = {name: rows for name, _, rows in graph.read(_ROWS)}
    found = _counts(graph, (f"(:{label})" for label in NAMED_LABELS))
    return {label: (n, largest.get(label, 0)) for label, n in zip(NAMED_LABELS, found, strict=True)}


def _counts(graph: Graph, patterns: Iterable[str]) -> list[int]:
    return list(graph.read("RETURN " + ", ".join(f"COUNT {{ {one} }}" for one in patterns))[0])
