"""The metabolite's protein is implicated in a broader or a narrower term."""

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.annotations import Annotations, family_genes, own_genes, relatives
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features, Kind, Reasons
from metabolink.graphml.evidence.shared_traits import specific_genes, through_genes
from metabolink.graphml.paths import DOWN, IMPLICATED, TO_GENE, UP


def direct(pairs: Annotations) -> Features:
    partners = sparse.holder_counts(pairs.fitted_rows.genes)
    genes = sparse.scale_columns(pairs.rows.genes, partners**-0.5)
    family = sparse.l1_normalize(family_genes(pairs.columns))
    return {"share": np.sqrt(sparse.products(family, genes).T)}


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    diseases, terms = block.diseases, block.diseases.all_terms
    inherited = csr_array(family_genes(diseases) - family_genes(diseases) * own_genes(diseases))
    pairs, genes, _ = sparse.best_between(specific_genes(block), rows, inherited, columns)
    found = sparse.best_between(
        csr_array(terms.genes.T), genes, relatives(diseases), columns[pairs]
    )
    for n, term, _ in zip(*found, strict=True):
        row, column, protein = rows[pairs[n]], columns[pairs[n]], block.gene(genes[n])
        broader = bool(terms.ancestors[diseases.terms[column], term])
        sentence = (
            f"its associated protein {protein.name} is implicated in {terms.names[term]}, "
            f"a {'broader' if broader else 'narrower'} term"
        )
        start = (block.row(row), TO_GENE, protein, IMPLICATED, block.term(term))
        path = (*start, DOWN if broader else UP, *block.from_term(column))
        yield pairs[n], through_genes(block, row, sentence, path)


KIND = Kind("family gene", reasons, direct=direct, context_place=6)
