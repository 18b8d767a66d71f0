"""The product's Cypher: the sources' tables, extraction, runs and write-back."""
