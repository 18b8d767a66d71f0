"""One of the metabolite's pathways is named after the disease."""

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Diseases, Metabolites
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.annotations import Annotations, disease_ngrams
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features, Kind, Reason, Reasons
from metabolink.graphml.paths import TO_PATHWAY
from metabolink.graphml.similarity.genes import best_matches

_SYNONYM_WEIGHT = 0.9  # against a match with the disease's own name
_SHARPNESS = 6  # the power under which only close matches add up
_LEAST_MATCH = 0.55  # of a pathway that is worth naming


def direct(pairs: Annotations) -> Features:
    pathways = pairs.rows.pathways
    titles, by_title = _titles(pairs.rows)
    matches = _matches(titles, pairs.columns, pairs.fitted_columns)
    small = sparse.scale_columns(pathways, sparse.holder_counts(pairs.fitted_rows.pathways) ** -0.5)
    return {
        "named": best_matches(pathways @ by_title, matches),
        "small": np.sqrt(small @ by_title @ matches**_SHARPNESS),
    }


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    pathways = block.metabolites.pathways
    close = block.remember("named pathways", lambda: _named_after(block))
    found = sparse.best_between(pathways, rows, close, columns)
    for pair, one, _ in zip(*found, strict=True):
        pathway = block.pathway(one)
        sentence = f'it is in the pathway "{pathway.name}", whose name matches this disease'
        path = (block.row(rows[pair]), TO_PATHWAY, pathway)
        yield pair, Reason(sentence, (path, block.from_term(columns[pair])))


def _named_after(block: Block) -> csr_array:
    """Columns x pathways: the close matches, among the rows' pathways."""
    titles, by_title = _titles(block.metabolites)
    matches = _matches(titles, block.diseases, block.fitted_diseases)
    return csr_array((by_title @ csr_array(matches * (matches > _LEAST_MATCH))).T)


def _titles(rows: Metabolites) -> tuple[list[str], csr_array]:
    """The distinct names of the rows' pathways, and all pathways x those names.

    Most of HMDB's pathways differ only in a lipid's numbers.
    """

    def find() -> tuple[list[str], csr_array]:
        numbers: dict[str, int] = {}
        used = np.flatnonzero(sparse.document_frequency(rows.pathways))
        names = (sparse.letters(rows.pathway_names[one]) for one in used.tolist())
        title_of = np.array([numbers.setdefault(name, len(numbers)) for name in names], int)
        return list(numbers), sparse.ones(used, title_of, (rows.pathways.shape[1], len(numbers)))

    return rows.remember("pathway titles", find)


def _matches(pathways: list[str], diseases: Diseases, fitted: Diseases) -> Array:
    """Pathways x diseases: how nearly the one is named after the other."""
    weights = sparse.idf(disease_ngrams(fitted, "synonyms"))
    ngrams = sparse.char_ngrams(pathways)
    titles = sparse.tf_idf(disease_ngrams(diseases, "name"), weights)
    cosine = sparse.products(titles, sparse.tf_idf(ngrams, weights))
    shares = sparse.l1_normalize(sparse.scale_columns(ngrams, weights**2))
    within = sparse.products(disease_ngrams(diseases, "synonyms"), shares)
    return np.ascontiguousarray(np.maximum(cosine, _SYNONYM_WEIGHT * within).T)


KIND = Kind(
    "pathway", reasons, direct=direct, reads_text=True, points_at=lambda own: own("named") ** 4
)
