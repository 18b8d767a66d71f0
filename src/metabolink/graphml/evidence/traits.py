"""The ways in which two metabolites, or two diseases, can resemble each other."""

from __future__ import annotations

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from metabolink.graphml.data import Array, Diseases, Genes, Metabolites
from metabolink.graphml.evidence.vectors import (
    BUCKETS,
    by_column,
    holders,
    letter_runs,
    nearest,
    ones,
    powered,
    rarity,
    shares,
    unit,
)
from metabolink.graphml.similarity.matrix import Similarity

NEIGHBOURS = 100
_REGRESSORS = 40

Traits = dict[str, csr_array]  # by kind: entities x traits
Near = dict[str, csr_array]  # by kind: asked x fitted entities, with similarities from 0 to 1


def fragments(smiles: Sequence[str]) -> csr_array:
    """Morgan fingerprints of radius 2. Each further copy of a fragment is a trait of its own."""
    from rdkit import Chem, rdBase
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    generator = GetMorganGenerator(radius=2)
    found: list[tuple[int, int, int]] = []
    with rdBase.BlockLogs():
        for row, text in enumerate(smiles):
            if text and (molecule := Chem.MolFromSmiles(text)):
                counts = generator.GetSparseCountFingerprint(molecule).GetNonzeroElements()
                found += ((row, fragment, count) for fragment, count in counts.items())
    rows, kinds, copies = np.array(found, np.int64).reshape(-1, 3).T
    copy = np.arange(copies.sum()) - np.repeat(np.cumsum(copies) - copies, copies)
    hashed = (np.repeat(kinds, copies) + 7919 * copy) % BUCKETS
    return ones(np.repeat(rows, copies), hashed, (len(smiles), BUCKETS))


def metabolite_traits(side: Metabolites, structures: csr_array, text: bool) -> Traits:
    traits = {
        "structure": structures,
        "fragments": hstack([structures, _classes(side.classes)], format="csr"),
        "enzymes": side.genes,
        "pathways": side.pathways,
    }
    return traits | ({"names": name_runs(side)} if text else {})


def near_metabolites(asked: Traits, fitted: Traits) -> Near:
    near = _near(asked, fitted, unweighted=("structure",))
    # Substrate and product look alike, and share an enzyme that has few other metabolites.
    enzymes = by_column(asked["enzymes"], 1 / np.maximum(holders(fitted["enzymes"]), 1))
    shared = nearest(enzymes, fitted["enzymes"], NEIGHBOURS, same=asked is fitted)
    shared.data = 1 - np.exp(-2 * shared.data)
    near["reaction"] = csr_array(shared * powered(near["structure"], 0.5))
    return near


def disease_traits(side: Diseases, genes: Genes, suspects: csr_array, text: bool) -> Traits:
    """`suspects` holds, for each disease, the fitted metabolites that direct evidence names."""
    traits = {
        "term": own_terms(side),
        "ancestors": ancestors(side),
        "genes": own_genes(side) + 0.5 * shares(family_genes(side)),
        "functions": disease_functions(side, genes),
        "suspects": suspects,
    }
    words = {"titles": "names", "texts": "definitions"} if text else {}
    return traits | {kind: disease_runs(side, up_to) for kind, up_to in words.items()}


def near_diseases(asked: Traits, fitted: Traits, twins: Array | None = None) -> Near:
    near = _near(asked, fitted, unweighted=("genes", "functions", "suspects"))
    if twins is not None:
        groups = ones(np.arange(len(twins)), np.unique_inverse(twins)[1], (len(twins),) * 2)
        near["term"] = near["term"].maximum(nearest(groups, groups, NEIGHBOURS, same=True))
    return near


def combined(near: Near, among_fitted: Near | None = None) -> Near:
    """Adds "all", the kinds together, and "regression", in which neighbours that resemble each
    other share their weight, as in a Gaussian process. New entities need the fitted ones' own."""
    total = sum((powered(matrix, 2) for matrix in near.values()), start=0)
    both = csr_array(total / len(near))
    fitted = (among_fitted or {"all": both})["all"]
    fitted = fitted.maximum(fitted.T)
    parts = []
    for start in range(0, max(both.shape[0], 1), 256):
        close = Similarity.of(both[start : start + 256].toarray(), square=False).nearest(
            _REGRESSORS
        )
        used, places = np.unique_inverse(close.indices)
        kernel = fitted[used][:, used].toarray()[places[:, :, None], places[:, None, :]]
        present = close.scores > 0
        kernel = kernel * (present[:, :, None] & present[:, None, :]) + 2 * np.eye(_REGRESSORS)
        parts.append(close.matrix(np.linalg.solve(kernel, close.scores[:, :, None])[:, :, 0]))
    return near | {"all": both, "regression": csr_array(vstack(parts))}


def own_terms(side: Diseases) -> csr_array:
    mapped = np.flatnonzero(side.terms >= 0)
    return ones(mapped, side.terms[mapped], (len(side), len(side.all_terms.ids)))


def own_genes(side: Diseases) -> csr_array:
    return csr_array(own_terms(side) @ side.all_terms.genes)


def ancestors(side: Diseases) -> csr_array:
    return csr_array(own_terms(side) @ side.all_terms.ancestors)


def relatives(side: Diseases) -> csr_array:
    """Diseases x terms: broader and narrower terms, weighted by how close they are."""
    hierarchy = side.all_terms.ancestors
    above = by_column(ancestors(side), 1 / np.maximum(holders(hierarchy), 1))
    return csr_array(above + shares(csr_array(own_terms(side) @ hierarchy.T)))


def family_genes(side: Diseases) -> csr_array:
    return side.remember("family genes", lambda: csr_array(relatives(side) @ side.all_terms.genes))


def gene_functions(genes: Genes) -> csr_array:
    return genes.remember("functions", lambda: unit(by_column(genes.go, rarity(genes.go))))


def disease_functions(side: Diseases, genes: Genes) -> csr_array:
    """Diseases x GO terms, through their genes."""
    weights = shares(own_genes(side)) + 0.3 * shares(family_genes(side))
    return unit(csr_array(weights @ gene_functions(genes)))


def name_runs(side: Metabolites) -> csr_array:
    return side.remember("name runs", lambda: letter_runs(side.names))


def disease_runs(side: Diseases, up_to: str) -> csr_array:
    """Letter runs of a disease's names; or of its synonyms too; or also of its definition."""
    parts = ["names", "synonyms", "definitions"]
    fields = [getattr(side.all_terms, part) for part in parts[: parts.index(up_to) + 1]]
    texts = (
        " ".join([name, *(field[term] for field in fields if term >= 0)])
        for name, term in zip(side.names, side.terms, strict=True)
    )
    return side.remember(("runs", up_to), lambda: letter_runs(list(texts)))


def _near(asked: Traits, fitted: Traits, unweighted: tuple[str, ...]) -> Near:
    """Cosines, in which rare traits count for more."""
    near = {}
    for kind, traits in fitted.items():
        weights: Array = np.ones(traits.shape[1]) if kind in unweighted else rarity(traits)
        a, b = (unit(by_column(side, weights)) for side in (asked[kind], traits))
        near[kind] = nearest(a, b, NEIGHBOURS, same=asked is fitted)
    return near


def _classes(classes: Sequence[str]) -> csr_array:
    found = [
        (row, crc32(f"{level} {name}".encode()) % BUCKETS)
        for row, lineage in enumerate(classes)
        for level, name in enumerate(part.strip() for part in lineage.split("|"))
        if name
    ]
    rows, columns = np.array(found, np.int64).reshape(-1, 2).T
    return ones(rows, columns, (len(classes), BUCKETS))
