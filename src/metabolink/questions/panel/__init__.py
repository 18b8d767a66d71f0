"""`panel`: the diseases that could account for a sample."""
