"""Metabolite-disease and drug-metabolite link prediction on Neo4j."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from metabolink.errors import MetabolinkError

if TYPE_CHECKING:
    from metabolink.api import KnowledgeGraph

__all__ = ["MetabolinkError", "connect"]
__version__ = "0.1.0"


def connect(db: str | os.PathLike[str] | None = None) -> KnowledgeGraph:
    """Open a local database by name or folder, or a server by its `neo4j://` URI.

    The default is `METABOLINK_DB`, or else the local database `default`. A local server is
    started when it is first needed, and stays up afterwards.
    """
    from metabolink.api import KnowledgeGraph  # here, so that `--help` need not import Neo4j

    return KnowledgeGraph(db)
