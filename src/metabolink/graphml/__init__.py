"""Similarities, models, evaluation and the panel's scoring, on arrays."""
