"""Metabolites and diseases as sparse vectors: of fragments, terms, genes and n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Diseases, Genes, Metabolites, Remembering
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.texts import disease_texts

_MORGAN_RADIUS = 2
_COPY_STRIDE = 7919  # a prime, which hashes each further copy of a fragment elsewhere
_FAMILY_WEIGHT = 0.3  # of related terms' genes in a disease's functions, against 1 for its own
_INBORN = ("MESH:D030342", "MESH:D008661")  # genetic diseases, and errors of metabolism
NGRAM_TEXTS = ("name", "synonyms", "definition")


@dataclass(eq=False)
class Annotations(Remembering):
    """Metabolites and diseases without their links. What is rare is judged among the fitted."""

    rows: Metabolites
    columns: Diseases
    fitted_rows: Metabolites
    fitted_columns: Diseases
    fingerprints: csr_array  # of the rows
    candidates: csr_array  # columns x fitted rows: where direct evidence points, once it is known


def fingerprints(smiles: Sequence[str]) -> csr_array:
    """Compounds x hashed Morgan fragments. Each further copy of a fragment has its own column."""
    from rdkit import Chem, rdBase
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    generator = GetMorganGenerator(radius=_MORGAN_RADIUS)
    found: list[tuple[int, int, int]] = []
    with rdBase.BlockLogs():
        for row, text in enumerate(smiles):
            if text and (molecule := Chem.MolFromSmiles(text)):
                counts = generator.GetSparseCountFingerprint(molecule).GetNonzeroElements()
                found += ((row, fragment, count) for fragment, count in counts.items())
    rows, kinds, copies = np.array(found, np.int64).reshape(-1, 3).T
    copy = np.arange(copies.sum()) - np.repeat(np.cumsum(copies) - copies, copies)
    hashed = (np.repeat(kinds, copies) + _COPY_STRIDE * copy) % sparse.BUCKETS
    return sparse.ones(np.repeat(rows, copies), hashed, (len(smiles), sparse.BUCKETS))


def own_terms(side: Diseases) -> csr_array:
    mapped = np.flatnonzero(side.terms >= 0)
    return sparse.ones(mapped, side.terms[mapped], (len(side), len(side.all_terms.ids)))


def own_genes(side: Diseases) -> csr_array:
    """Diseases x genes: those that cause the disease, and those of its term."""
    return csr_array((own_terms(side) @ side.all_terms.genes).maximum(side.genes))


def defect_genes(side: Diseases) -> csr_array:
    """The genes that cause each disease; or, where none is known, those of an inborn one's term.

    CTD also lists genes that are merely associated, as LRP2 is with a lack of vitamin D.
    """
    terms = side.all_terms
    inborn = terms.remember("inborn", lambda: np.isin(terms.ids, _INBORN).astype(np.float32))
    is_inborn = ancestors(side) @ inborn > 0
    of_terms = sparse.scale_rows(own_genes(side), is_inborn & (side.genes.sum(axis=1) == 0))
    return csr_array(side.genes + of_terms).sorted_indices()


def ancestors(side: Diseases) -> csr_array:
    return csr_array(own_terms(side) @ side.all_terms.ancestors)


def relatives(side: Diseases) -> csr_array:
    """Diseases x terms: broader and narrower terms, weighted by how close they are."""
    hierarchy = side.all_terms.ancestors
    above = sparse.scale_columns(ancestors(side), 1 / sparse.holder_counts(hierarchy))
    return csr_array(above + sparse.l1_normalize(csr_array(own_terms(side) @ hierarchy.T)))


def family_genes(side: Diseases) -> csr_array:
    return side.remember("family genes", lambda: csr_array(relatives(side) @ side.all_terms.genes))


def gene_functions(genes: Genes) -> csr_array:
    """Genes x GO terms."""
    return genes.remember("functions", lambda: sparse.tf_idf(genes.go, sparse.idf(genes.go)))


def disease_functions(side: Diseases, genes: Genes) -> csr_array:
    """Diseases x GO terms, through their genes."""
    own, family = sparse.l1_normalize(own_genes(side)), sparse.l1_normalize(family_genes(side))
    return sparse.l2_normalize(csr_array((own + _FAMILY_WEIGHT * family) @ gene_functions(genes)))


def name_ngrams(side: Metabolites) -> csr_array:
    return side.remember("n-grams", lambda: sparse.char_ngrams(side.names))


def disease_ngrams(side: Diseases, up_to: str) -> csr_array:
    """Of each disease's "name"; or of its "synonyms" too; or also of its "definition"."""
    places = NGRAM_TEXTS[: NGRAM_TEXTS.index(up_to) + 1]
    texts = (" ".join(own[place] for place in places) for own in disease_texts(side))
    return side.remember(("n-grams", up_to), lambda: sparse.char_ngrams(list(texts)))
