"""The metabolite's protein is implicated in the disease."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.annotations import Annotations, own_genes
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features, Kind, Reasons
from metabolink.graphml.evidence.kinds import family_gene, function
from metabolink.graphml.evidence.shared_traits import specific_genes, through_genes
from metabolink.graphml.paths import TO_GENE

_FAINT = 0.02  # a disease whose best metabolite has less than this singles none out


def direct(pairs: Annotations) -> Features:
    genes, implicated = pairs.rows.genes, own_genes(pairs.columns)
    shares = sparse.l1_normalize(implicated).T
    shared = csr_array(genes @ shares)
    exclusive = sparse.scale_columns(genes, 1 / sparse.holder_counts(pairs.fitted_rows.genes))
    return {
        "any": (genes @ implicated.T).log1p().sqrt(),
        "share": shared.sqrt(),
        "specific": sparse.scale_rows(shared, np.maximum(genes.sum(axis=1), 1) ** -0.5).sqrt(),
        "exclusive": (exclusive @ shares).sqrt(),
    }


def points_at(feature: Callable[[str], Array]) -> Array:
    strength = feature("specific") ** 2
    return np.asarray(strength / (strength.max(axis=0) + _FAINT))


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    found = sparse.best_between(specific_genes(block), rows, own_genes(block.diseases), columns)
    for pair, gene, _ in zip(*found, strict=True):
        protein = block.gene(gene)
        sentence = f"its associated protein {protein.name} is implicated in this disease"
        path = (block.row(rows[pair]), TO_GENE, *block.from_gene(gene, columns[pair]))
        yield pair, through_genes(block, rows[pair], sentence, path)


KIND = Kind(
    "gene",
    reasons,
    direct=direct,
    points_at=points_at,
    implies=(family_gene.KIND, function.KIND),
    always_listed=True,  # it is what people look for
    context_place=1,
)
