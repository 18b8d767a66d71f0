"""`export`: scores, links, similarities and the graph."""
