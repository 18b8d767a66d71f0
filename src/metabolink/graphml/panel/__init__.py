"""Scores diseases for a sample, on arrays."""
