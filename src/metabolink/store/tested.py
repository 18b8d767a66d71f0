"""Which drug pairs the atlas tested. There, a missing link is a negative result."""

from __future__ import annotations

from metabolink.graph.connection import Graph

_TESTED = """
RETURN COLLECT { MATCH (m:Measure {screened: true}) WHERE m.id IS :: STRING NOT NULL RETURN m.id },
    COLLECT { MATCH (d:Drug) WHERE 'atlas' IN d.sources RETURN toStringOrNull(d.id) }
"""


def tested_by_atlas(graph: Graph) -> tuple[set[str], set[str]]:
    """The ids of measures and of drugs. Each of the first was tested against each of the second."""
    [(measures, drugs)] = graph.read(_TESTED)
    return set(measures), set(drugs)
