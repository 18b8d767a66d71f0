"""The metabolite's proteins share GO terms with the disease's genes."""

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.annotations import (
    Annotations,
    disease_functions,
    gene_functions,
    own_genes,
)
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features, Kind, Reasons
from metabolink.graphml.evidence.shared_traits import through_genes
from metabolink.graphml.paths import TO_GENE, Node
from metabolink.graphml.similarity.genes import best_matches
from metabolink.wording import counted

_LEAST_COSINE = 0.15  # of two genes that are worth naming
_SAME_FUNCTION = ("-[:ANNOTATED_WITH]->", Node("GOTerm", None, "GO term"), "<-[:ANNOTATED_WITH]-")


def direct(pairs: Annotations) -> Features:
    genes, all_genes = pairs.rows.genes, pairs.rows.all_genes
    used = np.unique(genes.indices)
    of_diseases = disease_functions(pairs.columns, all_genes)
    cosines = sparse.products(of_diseases, gene_functions(all_genes)[used]).T.copy()
    weighted = sparse.scale_columns(genes, sparse.holder_counts(pairs.fitted_rows.genes) ** -0.5)
    return {
        "best": best_matches(genes[:, used], cosines),
        "mean": np.sqrt(sparse.l1_normalize(weighted)[:, used] @ cosines),
    }


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    genes, all_genes = block.metabolites.genes, block.metabolites.all_genes
    functions, implicated = gene_functions(all_genes), own_genes(block.diseases)
    for column in np.unique(columns):
        pairs, theirs = np.flatnonzero(columns == column), sparse.members(implicated, column)
        ours = np.setdiff1d(genes[rows[pairs]].indices, theirs)
        if not (len(ours) and len(theirs)):
            continue
        cosines = sparse.products(functions[theirs], functions[ours]).T
        best = np.zeros((1, len(all_genes.ids)))
        best[0, ours] = cosines.max(axis=1)
        close = csr_array(best * (best >= _LEAST_COSINE))
        found = sparse.best_between(genes, rows[pairs], close, np.zeros_like(pairs))
        for n, gene, _ in zip(*found, strict=True):
            other = theirs[cosines[ours.searchsorted(gene)].argmax()]
            shared = counted(len(sparse.in_both(all_genes.go, gene, other)), "GO term")
            own, match, row = block.gene(gene), block.gene(other), rows[pairs[n]]
            sentence = (
                f"its associated protein {own.name} shares {shared} with {match.name}, "
                "which is implicated in this disease"
            )
            path = (block.row(row), TO_GENE, own, *_SAME_FUNCTION, *block.from_gene(other, column))
            yield pairs[n], through_genes(block, row, sentence, path)


KIND = Kind("function", reasons, direct=direct, context_place=7)
