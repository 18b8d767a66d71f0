"""Features that speak for no pair, but tell how much the other evidence is worth."""

import numpy as np

from metabolink.graphml.data import Diseases, Metabolites
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.annotations import Annotations, own_genes, own_terms
from metabolink.graphml.evidence.atlas import Atlas, cut_to
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features, Kind
from metabolink.graphml.evidence.neighbours import mean_weights


def annotation_counts(pairs: Annotations) -> Features:
    # The network knows nothing of a disease that is broader than all it was fitted on.
    seen, counts = (
        _counts(pairs.fitted_rows, pairs.fitted_columns),
        _counts(pairs.rows, pairs.columns),
    )
    return {name: np.minimum(values, seen[name].max()) for name, values in counts.items()}


def _counts(rows: Metabolites, columns: Diseases) -> Features:
    descendants = sparse.document_frequency(columns.all_terms.ancestors)
    return {
        "metabolite genes": np.log1p(rows.genes.sum(axis=1))[:, None],
        "metabolite pathways": np.log1p(rows.pathways.sum(axis=1))[:, None],
        "disease genes": np.log1p(own_genes(columns).sum(axis=1))[None],
        "disease breadth": np.log1p(own_terms(columns) @ descendants)[None],
    }


def from_neighbours(block: Block) -> Features:
    links, near = block.links, block.neighbours["columns"]
    column_weights = block.of_columns(
        ("weights", near), lambda: mean_weights(near.overall, links.column_degrees > 0)
    )
    return {
        "neighbours of both": sparse.root(block.neighbours_targets @ column_weights.toarray().T),
        "neighbours' links": block.mean_of_neighbours(np.log1p(links.row_degrees))[:, None],
        "neighbours' markers": (column_weights @ np.log1p(links.column_degrees))[None],
    }


def from_markers(block: Block) -> Features:
    links, markers = block.links, sparse.l1_normalize(block.markers)
    return {
        "markers": np.log1p(links.column_degrees[block.column_positions])[None],
        "markers' links": (markers @ np.log1p(links.row_degrees))[None],
    }


def from_correlated_measures(block: Block) -> Features:
    expected = np.maximum(Atlas.of(block).smoothed.sum(axis=1), 0)
    return cut_to(block, {"neighbours' links": np.log1p(expected)[:, None]})


def from_measures(block: Block) -> Features:
    return cut_to(block, {"measures": np.log1p(Atlas.of(block).links.sum(axis=0))[None]})


ANNOTATION_COUNTS = Kind("annotation counts", None, direct=annotation_counts)
OF_DISEASES = Kind(
    "background",
    None,
    direct=lambda pairs: {"size": np.log1p(pairs.fingerprints.sum(axis=1))[:, None]},
    of_structure=True,
    from_neighbours=from_neighbours,
    from_markers=from_markers,
)
OF_DRUGS = Kind(
    "background", None, from_neighbours=from_correlated_measures, from_markers=from_measures
)
