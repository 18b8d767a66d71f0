"""Evidence that ties a metabolite to a disease without any known link: genes, and words."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Diseases, Metabolites
from metabolink.graphml.evidence import traits
from metabolink.graphml.evidence.vectors import (
    by_column,
    holders,
    letter_runs,
    products,
    rarity,
    shares,
    strongest,
    unit,
)
from metabolink.graphml.similarity.genes import best_matches

# Each feature's name is "reason/detail". Its values broadcast to rows x columns.
Features = dict[str, Array]

_SUSPECTS = 100


def direct_features(
    rows: Metabolites, columns: Diseases, fitted: tuple[Metabolites, Diseases], text: bool
) -> Features:
    """How rare a gene, pathway or word is, is always judged among the fitted entities."""
    # The network knows nothing of a disease that is broader than all it was fitted on.
    seen = _descriptions(*fitted)
    described = {k: np.minimum(v, seen[k].max()) for k, v in _descriptions(rows, columns).items()}
    features = _by_genes(rows, columns, fitted[0]) | described
    if text:
        features |= _by_name(rows, columns, *fitted) | _by_pathways(rows, columns, *fitted)
    return {name: values.astype(np.float32) for name, values in features.items()}


def suspects(features: Features) -> csr_array:
    """Diseases x metabolites: those that the direct evidence points at."""
    genes = features["gene/specific"] ** 2
    total = genes / (genes.max(axis=0) + 0.02)
    for name in ("name/definition", "pathway/named"):
        total += features.get(name, np.zeros(1, np.float32)) ** 4
    return strongest(np.ascontiguousarray(total.T), _SUSPECTS)


def pathway_matches(pathways: list[str], columns: Diseases, fitted: Diseases) -> Array:
    """Pathways x diseases: how nearly the pathway is named after the disease."""
    weights = rarity(traits.disease_runs(fitted, "synonyms"))
    runs = letter_runs(pathways)
    titles = unit(by_column(traits.disease_runs(columns, "names"), weights))
    alike = products(titles, unit(by_column(runs, weights)))
    within = products(traits.disease_runs(columns, "synonyms"), shares(by_column(runs, weights**2)))
    return np.ascontiguousarray(np.maximum(alike, 0.9 * within).T)


def _by_genes(rows: Metabolites, columns: Diseases, fitted: Metabolites) -> Features:
    partners = np.maximum(holders(fitted.genes), 1)
    own, family = shares(traits.own_genes(columns)), traits.family_genes(columns)
    shared = (rows.genes @ own.T).toarray()
    used = np.unique(rows.genes.indices)
    functions = products(
        traits.disease_functions(columns, rows.all_genes),
        traits.gene_functions(rows.all_genes)[used],
    ).T.copy()
    weighted = by_column(rows.genes, partners**-0.5)
    return {
        "gene/any": np.sqrt(np.log1p((rows.genes @ traits.own_genes(columns).T).toarray())),
        "gene/share": np.sqrt(shared),
        "gene/specific": np.sqrt(shared / np.sqrt(np.maximum(rows.genes.sum(axis=1), 1))[:, None]),
        "gene/exclusive": np.sqrt((by_column(rows.genes, 1 / partners) @ own.T).toarray()),
        "family gene/share": np.sqrt(products(shares(family), weighted).T),
        "function/best": best_matches(rows.genes[:, used], functions),
        "function/mean": np.sqrt(shares(weighted)[:, used] @ functions),
    }


def _by_name(
    rows: Metabolites, columns: Diseases, fitted_rows: Metabolites, fitted_columns: Diseases
) -> Features:
    """The share of the metabolite's name that occurs in the disease's texts."""
    weights = rarity(traits.name_runs(fitted_rows))
    weights *= rarity(traits.disease_runs(fitted_columns, "definitions"))
    name = by_column(traits.name_runs(rows), weights)
    title, synonyms, definition = (
        traits.disease_runs(columns, part) for part in ("names", "synonyms", "definitions")
    )
    return {
        "name/title": products(title, shares(name)).T,
        "name/synonyms": products(synonyms, shares(name)).T,
        "name/definition": products(definition, shares(name)).T,
        "name/length": np.sqrt(products(definition, name).T / 200),
    }


def _by_pathways(
    rows: Metabolites, columns: Diseases, fitted_rows: Metabolites, fitted_columns: Diseases
) -> Features:
    used = np.unique(rows.pathways.indices)
    matches = pathway_matches([rows.pathway_names[p] for p in used], columns, fitted_columns)
    sizes = np.maximum(holders(fitted_rows.pathways), 1)
    return {
        "pathway/named": best_matches(rows.pathways[:, used], matches),
        "pathway/small": np.sqrt(by_column(rows.pathways, sizes**-0.5)[:, used] @ matches**6),
    }


def _descriptions(rows: Metabolites, columns: Diseases) -> Features:
    """They speak for no pair, but tell how much the other evidence is worth."""
    terms = traits.own_terms(columns)
    below = holders(columns.all_terms.ancestors)
    return {
        "background/metabolite genes": np.log1p(rows.genes.sum(axis=1))[:, None],
        "background/metabolite pathways": np.log1p(rows.pathways.sum(axis=1))[:, None],
        "background/disease genes": np.log1p(traits.own_genes(columns).sum(axis=1))[None],
        "background/disease breadth": np.log1p(terms @ below)[None],
    }
