"""Small invented datasets in which links follow clusters that the side information shows."""

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Correlated, Dataset, Diseases, Genes, Metabolites, Terms

CLUSTERS = 4


def ones(matrix):
    return csr_array(np.asarray(matrix, np.float32))


def labels(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


def clustered(random, height, width, inside=0.5, outside=0.01):
    """Entity i belongs to cluster i % CLUSTERS."""
    same = np.arange(height)[:, None] % CLUSTERS == np.arange(width) % CLUSTERS
    return random.random((height, width)) < np.where(same, inside, outside)


def vocabulary(parents, own_counts=None, genes=None):
    """Terms from each one's parents, which come before it."""
    size = len(parents)
    ancestors = np.eye(size, dtype=bool)
    for term, above in enumerate(parents):
        ancestors[term] |= ancestors[list(above)].any(axis=0)
    genes = np.zeros((size, 0)) if genes is None else genes
    ids, blank = labels("T", size), [""] * size
    return Terms(ids, ids, blank, blank, ones(ancestors), ones(genes), own_counts or {})


def metabolites(genes, pathways, all_genes):
    ids, blank = labels("M", len(genes)), [""] * len(genes)
    names = labels("P", pathways.shape[1])
    return Metabolites(
        ids, ids, blank, blank, blank, ones(genes), ones(pathways), names, names, all_genes
    )


def disease_data(seed=0, height=80, width=24, described=True):
    """Without `described`, it is as if only a table of links had been loaded."""
    random = np.random.default_rng(seed)
    links = clustered(random, height, width)
    links[0, 0] = True
    size = 40 * described
    genes = Genes(labels("G", size), ones(clustered(random, size, size)))
    rows = metabolites(
        clustered(random, height, size, 0.3), clustered(random, height, size // 5, 0.7), genes
    )
    if described:
        parents = [[]] + [[0]] * CLUSTERS + [[1 + leaf % CLUSTERS] for leaf in range(width)]
        counts = {"genes": random.integers(0, 9, len(parents))}
        terms = vocabulary(parents, counts, clustered(random, len(parents), size, 0.1))
        mapped = 1 + CLUSTERS + np.arange(width)
    else:
        terms, mapped = vocabulary([]), np.full(width, -1)
    ids = labels("D", width)
    return Dataset(
        "disease", rows, Diseases(ids, ids, mapped, np.arange(width), terms), ones(links)
    )


def drug_data(seed=0, height=60, width=16, described=True):
    random = np.random.default_rng(seed)
    links = clustered(random, height, width, 0.7)
    links[0, 0] = True

    def side(prefix, size):
        samples = random.normal(size=(size, 40)) + 2 * clustered(random, size, 40, 1, 0)
        networks = {"correlation": np.corrcoef(samples).reshape(size, size)} if described else {}
        return Correlated(labels(prefix, size), labels(prefix, size), networks)

    return Dataset("drug", side("measure", height), side("drug", width), ones(links))


DATA = {"disease": disease_data, "drug": drug_data}
