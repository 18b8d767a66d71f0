"""Plots, reports and Neo4j Browser's assets, made from results."""
