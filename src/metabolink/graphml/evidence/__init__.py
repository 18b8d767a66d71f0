"""The model `evidence`: a small neural network weighs what the graph knows about a pair.

kinds/, kind                  one file for each kind of evidence: its features and its reason
annotations, neighbours       what is known of entities whatever their links; `knowledge` keeps it
block, links, atlas           some rows by some columns, with the links that may be seen
features, reasons             ask every kind about a block
examples, network, model      learning from links that are hidden from the training set in turn
"""
