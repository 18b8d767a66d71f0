"""The metabolite shares a protein with a known marker of the disease."""

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.annotations import Annotations
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Kind, Reason, Reasons
from metabolink.graphml.evidence.kinds.resembles_marker import STRUCTURE
from metabolink.graphml.evidence.neighbours import NEIGHBOURS, Resemblance, by_cosine
from metabolink.graphml.evidence.shared_traits import is_cofactor, shared_with_marker, through_genes
from metabolink.graphml.paths import FROM_GENE, LINKED_TO, TO_GENE

_SATURATION = 2  # how soon further shared enzymes stop counting


def _one_reaction_apart(
    asked: Annotations, fitted: Annotations, near: dict[str, csr_array]
) -> csr_array:
    """Substrate and product look alike, and share an enzyme that has few other metabolites."""
    enzymes = sparse.scale_columns(asked.rows.genes, 1 / sparse.holder_counts(fitted.rows.genes))
    shared = sparse.nearest(enzymes, fitted.rows.genes, NEIGHBOURS, same=asked is fitted)
    shared.data = 1 - np.exp(-_SATURATION * shared.data)
    return csr_array(shared * sparse.powered(near[STRUCTURE.name], 0.5))


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    asked, fitted = block.metabolites.genes, block.fitted_metabolites.genes
    for pair, gene, marker in shared_with_marker(block, rows, columns, asked, fitted):
        protein, other, end = (
            block.gene(gene),
            block.row(marker, fitted=True),
            block.column(columns[pair]),
        )
        sentence = f"it shares the protein {protein.name} with {other.name}, a known marker"
        path = (block.row(rows[pair]), TO_GENE, protein, FROM_GENE, other, LINKED_TO, end)
        reason = through_genes(block, rows[pair], sentence, path)
        if not reason.weak and is_cofactor(block, len(sparse.members(fitted, marker))):
            reason = Reason(f"{sentence} (weak: that is a cofactor)", (path,), weak=True)
        yield pair, reason


ENZYMES = Resemblance("enzymes", by_cosine(lambda side: side.rows.genes))
REACTION = Resemblance("reaction", _one_reaction_apart, reads_others=True)
KIND = Kind("marker's enzyme", reasons, row_resemblances=(ENZYMES, REACTION), context_place=3)
