"""The metabolite resembles a known marker of the disease in structure, class or name."""

import numpy as np
from scipy.sparse import csr_array, hstack

from metabolink.graphml.data import Array
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.annotations import Annotations, name_ngrams
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.isomers import isomerism
from metabolink.graphml.evidence.kind import Features, Kind, Reason, Reasons
from metabolink.graphml.evidence.neighbours import Resemblance, by_cosine
from metabolink.graphml.paths import LINKED_TO

_MOST_ALIKE = 0.99  # a higher similarity would be shown as 1.00, which reads as the same compound


def _fragments_and_classes(side: Annotations) -> csr_array:
    classes = sparse.hashed(
        (f"{level} {name}" for level, name in enumerate(lineage.split(" | ")) if name)
        for lineage in side.rows.classes
    )
    return csr_array(hstack([side.fingerprints, classes], format="csr"))


STRUCTURE = Resemblance(
    "structure", by_cosine(lambda side: side.fingerprints, idf=False), of_structure=True
)
FRAGMENTS = Resemblance("fragments", by_cosine(_fragments_and_classes), of_structure=True)
NAME = Resemblance("name", by_cosine(lambda side: name_ngrams(side.rows)), reads_text=True)
_LEAST_SHOWN = {STRUCTURE: 0.5, NAME: 0.3}


def from_markers(block: Block) -> Features:
    near = block.neighbours["rows"]
    mean = sparse.dense_product(sparse.l1_normalize(block.markers), near.transposed(near.overall))
    expected = sparse.dense_product(block.markers, near.transposed(near.regression))
    return {"mean": sparse.root(mean.T), "regression": sparse.signed_root(expected.T)}


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    left = np.arange(len(rows))
    asked, fitted = block.metabolites.smiles, block.fitted_metabolites.smiles
    for way, least in _LEAST_SHOWN.items():
        if (near := block.neighbours["rows"].by_resemblance.get(way.name)) is None:
            continue
        pairs, markers, values = sparse.best_between(near, rows[left], block.markers, columns[left])
        close = values >= least
        for pair, marker, value in zip(
            left[pairs[close]], markers[close], values[close], strict=True
        ):
            other, shown = block.row(marker, fitted=True), min(value, _MOST_ALIKE)
            sentence = f"it resembles {other.name}, a known marker, in {way.name} ({shown:.2f})"
            if value > shown and (relation := isomerism(asked[rows[pair]], fitted[marker])):
                sentence = f"it {relation} {other.name}, a known marker"
            link = (other, LINKED_TO, block.column(columns[pair]))
            yield pair, Reason(sentence, ((block.row(rows[pair]),), link))
        left = np.delete(left, pairs[close])


KIND = Kind(
    "resembles marker",
    reasons,
    from_markers=from_markers,
    row_resemblances=(STRUCTURE, FRAGMENTS, NAME),
)
