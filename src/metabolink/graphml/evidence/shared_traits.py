"""What the reasons through genes and pathways have in common."""

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Reason
from metabolink.graphml.paths import Path

# A metabolite with this many of the proteins is a cofactor: ATP, NADPH, water, the common ions.
_COFACTOR_SHARE, _COFACTOR_GENES = 0.02, 8


def specific_genes(block: Block) -> csr_array:
    """Rows x genes. A gene with few metabolites weighs more."""
    partners = sparse.holder_counts(block.fitted_metabolites.genes)
    return sparse.scale_columns(block.metabolites.genes, 1 / partners)


def is_cofactor(block: Block, genes: int) -> bool:
    fitted = block.fitted_metabolites
    proteins = fitted.remember("proteins", lambda: len(np.unique(fitted.genes.indices)))
    return genes >= max(_COFACTOR_SHARE * proteins, _COFACTOR_GENES)


def through_genes(block: Block, row: int, sentence: str, path: Path) -> Reason:
    """Weak, if the row is a cofactor."""
    count = len(sparse.members(block.metabolites.genes, row))
    if is_cofactor(block, count):
        return Reason(f"{sentence} (weak: it is a cofactor of {count:,} proteins)", (path,), True)
    return Reason(sentence, (path,))


def shared_with_marker(
    block: Block, rows: Array, columns: Array, asked: csr_array, fitted: csr_array
) -> "zip[tuple[int, int, int]]":
    """Pairs, with the rarest gene or pathway that the row shares with a marker, and that marker."""

    def weighted() -> tuple[csr_array, csr_array]:
        return (
            sparse.scale_columns(asked, 1 / sparse.holder_counts(fitted)),
            sparse.scale_columns(csr_array(fitted.T), 1 / np.maximum(fitted.sum(axis=1), 1)),
        )

    def held_by(least: int) -> csr_array:
        """Columns x traits: those that so many markers have."""
        return block.remember(
            ("traits of markers", id(fitted), least),
            lambda: (block.markers @ fitted >= least).astype(np.float32),
        )

    rarest, holders = block.remember(("traits", id(fitted)), weighted)
    itself = block.row_positions[rows]
    # In a known pair the row is itself a marker, so another one has to share the trait.
    known = np.asarray(block.markers[columns, itself]) * (itself >= 0) > 0
    found = []
    for group, least in ((np.flatnonzero(~known), 1), (np.flatnonzero(known), 2)):
        if len(group):
            pairs, shared, _ = sparse.best_between(
                rarest, rows[group], held_by(least), columns[group]
            )
            found.append((group[pairs], shared))
    pairs, shared = (np.concatenate(parts) for parts in zip(*found, strict=True))
    kept, markers, _ = sparse.best_between(
        holders, shared, block.markers, columns[pairs], itself[pairs]
    )
    return zip(pairs[kept], shared[kept], markers, strict=True)
