"""From the graph to matrices, models and scored links."""
