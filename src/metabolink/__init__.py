"""Metabolite-disease and drug-metabolite link prediction on Neo4j."""

__version__ = "0.1.0"
