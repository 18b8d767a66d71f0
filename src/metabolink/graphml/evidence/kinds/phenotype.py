"""The metabolite marks a disease whose patients look like this one's."""

from functools import cache, partial

import numpy as np

from metabolink.graphml.data import Array
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Kind, Reason, Reasons
from metabolink.graphml.evidence.neighbours import Resemblance, by_cosine
from metabolink.graphml.paths import HAS_PHENOTYPE, LINKED_TO, Node, Path

_LEAST_COSINE = 0.15  # of two diseases that are worth naming

PHENOTYPES = Resemblance(
    "phenotypes",
    by_cosine(lambda side: side.columns.phenotypes),
    applies=lambda fitted: fitted.columns.phenotypes.nnz > 0,
)


def likeness(block: Block, column: int, other: int) -> tuple[str, tuple[Path, ...]]:
    """The rarest phenotype that a disease shares with a fitted one, and the ways to it."""
    fitted, terms = block.fitted_diseases, block.diseases.all_terms
    counts = fitted.remember("phenotypes", lambda: sparse.document_frequency(fitted.phenotypes))
    ours = sparse.members(block.diseases.phenotypes, column)
    shared = np.intersect1d(ours, sparse.members(fitted.phenotypes, other), assume_unique=True)
    rarest = shared[counts[shared].argmin()]
    node = Node("Phenotype", terms.phenotype_ids[rarest], terms.phenotype_names[rarest])
    diseases = block.column(other, fitted=True), block.column(column)
    paths = tuple((disease, HAS_PHENOTYPE, node) for disease in diseases)
    return f"whose patients look alike (both have: {node.name})", paths


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    near = block.neighbours["columns"].by_resemblance[PHENOTYPES.name]
    alike = cache(partial(likeness, block))
    for pair, other, cosine in zip(
        *sparse.best_between(block.targets, rows, near, columns), strict=True
    ):
        if cosine >= _LEAST_COSINE:
            (how, paths), disease = alike(columns[pair], other), block.column(other, fitted=True)
            link = (block.row(rows[pair]), LINKED_TO, disease)
            yield pair, Reason(f"it is a marker of {disease.name}, {how}", (link, *paths))


KIND = Kind("phenotype", reasons, column_resemblances=(PHENOTYPES,))
