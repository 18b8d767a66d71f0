"""Tells whether the data has changed, without reading it."""

from metabolink.graph.connection import Graph

# The tables' digests and the runs' ids tell a restored database from the one before it.
_VERSION = """
RETURN COUNT { () }, COUNT { ()-[]->() },
    COLLECT { MATCH (c:_Control {id: 'swaps'}) RETURN c.count },
    COLLECT { MATCH (p:_Part) RETURN p.blob ORDER BY p.blob },
    COLLECT { MATCH (r:Run) RETURN r.id ORDER BY r.id }
"""


def data_version(graph: Graph) -> object:
    """It differs after any load, correction or training, and after most edits through Cypher."""
    return graph.read(_VERSION)[0].values()
