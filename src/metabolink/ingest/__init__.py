"""From source files to the graph."""
