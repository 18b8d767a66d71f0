"""The Python API: a method for each command, returning DataFrames."""

from metabolink.api.knowledge_graph import KnowledgeGraph

__all__ = ["KnowledgeGraph"]
