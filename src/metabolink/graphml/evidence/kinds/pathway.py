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
    used = np.unique(pathways.indices)
    titles, title_of = _titles(pairs.rows, used)
    by_title = sparse.ones(used, title_of, (pathways.shape[1], len(titles)))
    matches = _matches(titles, pairs.columns, pairs.fitted_columns)
    small = sparse.scale_columns(pathways, sparse.holder_counts(pairs.fitted_rows.pathways) ** -0.5)
    return {
        "named": best_matches(pathways @ by_title, matches),
        "small": np.sqrt(small @ by_title @ matches**_SHARPNESS),
    }


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    pathways = block.metabolites.pathways
    used = np.unique(pathways[np.unique(rows)].indices)
    titles, title_of = _titles(block.metabolites, used)
    matches = _matches(titles, block.diseases, block.fitted_diseases)
    close = csr_array(csr_array(matches * (matches > _LEAST_MATCH))[title_of].T)
    found = sparse.best_between(pathways[:, used], rows, close, columns)
    for pair, one, _ in zip(*found, strict=True):
        pathway = block.pathway(used[one])
        sentence = f'it is in the pathway "{pathway.name}", whose name matches this disease'
        path = (block.row(rows[pair]), TO_PATHWAY, pathway)
        yield pair, Reason(sentence, (path, block.from_term(columns[pair])))


def _titles(rows: Metabolites, pathways: Array) -> tuple[list[str], Array]:
    """These pathways' distinct names, and which each has. Most differ only in a lipid's numbers."""
    numbers: dict[str, int] = {}
    names = (sparse.letters(rows.pathway_names[one]) for one in pathways.tolist())
    title_of = np.array([numbers.setdefault(name, len(numbers)) for name in names], int)
    return list(numbers), title_of


def _matches(pathways: list[str], diseases: Diseases, fitted: Diseases) -> Array:
    """Pathways x diseases: how nearly the one is named after the other."""
    weights = sparse.idf(disease_ngrams(fitted, "synonyms"))
    ngrams = sparse.char_ngrams(pathways)
    titles = sparse.tf_idf(disease_ngrams(diseases, "names"), weights)
    cosine = sparse.products(titles, sparse.tf_idf(ngrams, weights))
    shares = sparse.l1_normalize(sparse.scale_columns(ngrams, weights**2))
    within = sparse.products(disease_ngrams(diseases, "synonyms"), shares)
    return np.ascontiguousarray(np.maximum(cosine, _SYNONYM_WEIGHT * within).T)


KIND = Kind(
    "pathway", reasons, direct=direct, reads_text=True, points_at=lambda own: own["named"] ** 4
)
