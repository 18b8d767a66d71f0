"""`evaluate` and `tune`: how good a model is."""
