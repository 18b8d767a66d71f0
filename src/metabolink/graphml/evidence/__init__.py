"""The model `evidence`: a small neural network weighs what the graph knows about a pair.

vectors, traits, direct   what is known of entities and pairs, whatever their links
clues, links, features    that knowledge joined with links, as numbers for each pair
atlas                     the same for measures and drugs
examples, network         learning from links that are hidden from the training set in turn
model                     the three cases (warm pair, new row, new column) behind one interface
"""

from metabolink.graphml.evidence.model import Evidence

__all__ = ["Evidence"]
