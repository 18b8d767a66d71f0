"""The metabolite marks a disease that resembles this one."""

from functools import cache

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array
from metabolink.graphml.evidence import annotations, sparse
from metabolink.graphml.evidence.annotations import Annotations, disease_functions, disease_ngrams
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features, Kind, Reason, Reasons, target_votes
from metabolink.graphml.evidence.kinds.phenotype import PHENOTYPES, likeness
from metabolink.graphml.evidence.neighbours import (
    NEIGHBOURS,
    Neighbourhood,
    Resemblance,
    by_cosine,
    mean_weights,
)
from metabolink.graphml.paths import DOWN, LINKED_TO, MAPS_TO, UP, Path

_FAMILY_WEIGHT = 0.5  # of related terms' genes, against 1 for each of the disease's own
_BROAD_SHARE, _BROAD_COUNT = 0.02, 10  # a term with so many of all terms below it says little


def _same_disease(asked: Annotations, fitted: Annotations, near: dict[str, csr_array]) -> csr_array:
    on_term = by_cosine(lambda side: annotations.own_terms(side.columns))(asked, fitted, near)
    if asked is not fitted:
        return on_term
    size, numbers = len(fitted.columns), np.unique_inverse(fitted.columns.twins)[1]
    twins = sparse.ones(np.arange(size), numbers, (size, size))
    return csr_array(on_term.maximum(sparse.nearest(twins, twins, NEIGHBOURS, same=True)))


def _genes(side: Annotations) -> csr_array:
    family = sparse.l1_normalize(annotations.family_genes(side.columns))
    return csr_array(annotations.own_genes(side.columns) + _FAMILY_WEIGHT * family)


ANCESTORS = Resemblance(
    "ancestors",
    by_cosine(lambda side: annotations.ancestors(side.columns)),
    "which is in the same branch of the vocabulary",
)
RESEMBLANCES = (
    Resemblance("term", _same_disease, "which has the same OMIM id"),
    ANCESTORS,
    Resemblance(
        "groups",
        by_cosine(lambda side: sparse.hashed(one.split(" | ") for one in side.columns.lineages)),
        "which Mondo puts in the same groups",
        applies=lambda fitted: any(fitted.columns.lineages),
    ),
    Resemblance("genes", by_cosine(_genes, idf=False), "whose related terms have the same genes"),
    Resemblance(
        "functions",
        by_cosine(lambda side: disease_functions(side.columns, side.rows.all_genes), idf=False),
        "whose genes have similar functions",
    ),
    Resemblance(
        "candidates",
        by_cosine(lambda side: side.candidates, idf=False),
        "whose genes or descriptions point at the same metabolites",
    ),
    Resemblance(
        "titles",
        by_cosine(lambda side: disease_ngrams(side.columns, "name")),
        "which has a similar name",
        reads_text=True,
    ),
    Resemblance(
        "texts",
        by_cosine(lambda side: disease_ngrams(side.columns, "definition")),
        "which is described in similar words",
        reads_text=True,
    ),
)


def from_targets(block: Block) -> Features:
    weights = block.neighbours["columns"].regression.T.toarray(order="C")
    return {"regression": sparse.signed_root(block.damped_targets @ weights)}


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    near, terms = block.neighbours.get("columns") or _by_ancestors(block), block.diseases.all_terms
    descendants = sparse.document_frequency(terms.ancestors)
    broad = max(_BROAD_SHARE * len(descendants), _BROAD_COUNT)
    fitted = Block.of(block.data)
    own_genes, fitted_genes = (annotations.own_genes(one.diseases) for one in (block, fitted))

    ways = [way for way in (*RESEMBLANCES, PHENOTYPES) if way.name in near.by_resemblance]

    def closest_ways() -> Array:
        return np.asarray(np.argmax([near.by_resemblance[w.name].toarray() for w in ways], axis=0))

    @cache
    def relation(column: int, other: int) -> tuple[str, tuple[Path, ...]]:
        """How the two are related, and the ways from the other disease to the one asked about."""
        theirs, ours = block.fitted_diseases.terms[other], block.diseases.terms[column]
        end = block.from_term(column)
        if min(theirs, ours) >= 0:
            start = (block.column(other, fitted=True), MAPS_TO, block.term(theirs))
            if theirs == ours:
                return "which is the same term", (start, end)
            common = sparse.in_both(terms.ancestors, theirs, ours)
            if len(common) and descendants[common].min() < broad:
                parent = block.term(common[descendants[common].argmin()])
                paths = ((*start, UP, parent), (parent, DOWN, *end))
                return f"which also falls under {parent.name}", paths
        genes = sparse.members(own_genes, column), sparse.members(fitted_genes, other)
        for gene in np.intersect1d(*genes, assume_unique=True)[:1]:
            ways_on = (fitted.from_gene(gene, other), block.from_gene(gene, column))
            return f"in which {block.gene(gene).name} is also implicated", ways_on
        closest = ways[block.remember("closest way", closest_ways)[column, other]]
        return (
            likeness(block, column, other) if closest is PHENOTYPES else (closest.wording, (end,))
        )

    weights = mean_weights(near.overall, block.links.column_degrees > 0)
    itself = block.column_positions[columns]
    found = sparse.best_between(block.damped_targets, rows, weights, columns, itself)
    for pair, other, _ in zip(*found, strict=True):
        (how, paths), disease = relation(columns[pair], other), block.column(other, fitted=True)
        link = (block.row(rows[pair]), LINKED_TO, disease)
        yield pair, Reason(f"it is a marker of {disease.name}, {how}", (link, *paths))


def _by_ancestors(block: Block) -> Neighbourhood:
    """For models that keep no neighbours."""
    rows, fitted, nothing = block.metabolites, block.fitted_diseases, csr_array((0, 0))
    sides = (Annotations(rows, d, rows, fitted, nothing, nothing) for d in (block.diseases, fitted))
    near = ANCESTORS.nearest(next(sides), next(sides), {})
    return Neighbourhood({ANCESTORS.name: near}, near, near)


KIND = Kind(
    "related disease",
    reasons,
    from_targets=from_targets,
    column_resemblances=RESEMBLANCES,
    more_target_votes=lambda block: target_votes(block, "all", block.neighbours["columns"].overall),
    context_place=4,
)
