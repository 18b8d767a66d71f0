"""Reasons that run through genes, pathways, structures, words and the disease vocabulary."""

from __future__ import annotations

import re
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Diseases, Metabolites, Side, Terms
from metabolink.graphml.evidence import traits
from metabolink.graphml.evidence.direct import pathway_matches
from metabolink.graphml.evidence.features import blend
from metabolink.graphml.evidence.isomers import isomerism
from metabolink.graphml.evidence.vectors import by_column, holders, plain_words, products
from metabolink.graphml.evidence.witnesses import LINKED_TO, Found, Reason, Scene, best_between
from metabolink.graphml.paths import Node, Path

TO_GENE, FROM_GENE = "-[:INTERACTS_WITH]->", "<-[:INTERACTS_WITH]-"
TO_PATHWAY, FROM_PATHWAY = "-[:IN_PATHWAY]->", "<-[:IN_PATHWAY]-"
IMPLICATED, UP, DOWN = "-[:IMPLICATED_IN]->", "-[:IS_A*0..]->", "<-[:IS_A*0..]-"

# A metabolite with this many of the proteins is a cofactor: ATP, NADPH, water, the common ions.
_COFACTOR_SHARE, _COFACTOR_GENES = 0.02, 8
_MOST_ALIKE = 0.99  # a higher similarity would be shown as 1.00, which reads as the same compound


def gene(scene: Scene, rows: Array, columns: Array) -> Found:
    own = traits.own_genes(_diseases(scene.columns))
    for pair, found, _ in zip(*best_between(_specific(scene), rows, own, columns), strict=True):
        protein = _gene(scene, found)
        sentence = f"its associated protein {protein.name} is implicated in this disease"
        path = (
            scene.row(rows[pair]),
            TO_GENE,
            protein,
            IMPLICATED,
            *_from_term(scene, columns[pair]),
        )
        yield pair, _through_genes(scene, rows[pair], "gene", sentence, (path,))


def family_gene(scene: Scene, rows: Array, columns: Array) -> Found:
    diseases = _diseases(scene.columns)
    terms, relatives = diseases.all_terms, traits.relatives(diseases)
    inherited = traits.family_genes(diseases)
    inherited = csr_array(inherited - inherited * traits.own_genes(diseases))
    pairs, genes, _ = best_between(_specific(scene), rows, inherited, columns)
    through = best_between(csr_array(terms.genes.T), genes, relatives, columns[pairs])
    for n, term, _ in zip(*through, strict=True):
        row, column, protein = rows[pairs[n]], columns[pairs[n]], _gene(scene, genes[n])
        broader = bool(terms.ancestors[diseases.terms[column], term])
        sentence = (
            f"its associated protein {protein.name} is implicated in {terms.names[term]}, "
            f"a {'broader' if broader else 'narrower'} term"
        )
        start = (scene.row(row), TO_GENE, protein, IMPLICATED, _term(terms, term))
        path = (*start, DOWN if broader else UP, *_from_term(scene, column))
        yield pairs[n], _through_genes(scene, row, "family gene", sentence, (path,))


def function(scene: Scene, rows: Array, columns: Array) -> Found:
    metabolites = _metabolites(scene.rows)
    go, functions = metabolites.all_genes.go, traits.gene_functions(metabolites.all_genes)
    own = traits.own_genes(_diseases(scene.columns))
    for column in np.unique(columns):
        pairs, theirs = np.flatnonzero(columns == column), _members(own, column)
        ours = np.setdiff1d(metabolites.genes[rows[pairs]].indices, theirs)
        if not (len(ours) and len(theirs)):
            continue
        alike = products(functions[theirs], functions[ours]).T
        best = np.zeros((1, go.shape[0]))
        best[0, ours] = alike.max(axis=1)
        found = best_between(metabolites.genes, rows[pairs], csr_array(best), 0 * pairs)
        for n, one, value in zip(*found, strict=True):
            if value < 0.15:
                continue
            other = theirs[alike[ours.searchsorted(one)].argmax()]
            shared = len(np.intersect1d(_members(go, one), _members(go, other)))
            a, b, row = _gene(scene, one), _gene(scene, other), rows[pairs[n]]
            sentence = (
                f"its associated protein {a.name} shares {shared} GO term{'s' * (shared > 1)} "
                f"with {b.name}, which is implicated in this disease"
            )
            between = (
                "-[:ANNOTATED_WITH]->",
                Node("GOTerm", None, "GO term"),
                "<-[:ANNOTATED_WITH]-",
            )
            path = (scene.row(row), TO_GENE, a, *between, b, IMPLICATED, *_from_term(scene, column))
            yield pairs[n], _through_genes(scene, row, "function", sentence, (path,))


def name(scene: Scene, rows: Array, columns: Array) -> Found:
    diseases = _diseases(scene.columns)
    terms = diseases.all_terms

    @cache
    def words(column: int) -> list[tuple[str, str, set[str]]]:
        texts = {"name": diseases.names[column]}
        if (term := diseases.terms[column]) >= 0:
            texts["synonyms"] = f"{terms.names[term]} {terms.synonyms[term]}"
            texts["definition"] = terms.definitions[term]
        return [
            (place, word, _runs(word))
            for place, text in texts.items()
            for word in dict.fromkeys(re.findall(r"\w+ic acid\b|\w{4,}", text, re.IGNORECASE))
        ]

    for pair, (row, column) in enumerate(zip(rows, columns, strict=True)):
        runs = _runs(scene.rows.names[row])
        place, word, shared = max(
            ((place, word, len(runs & own)) for place, word, own in words(column)),
            key=lambda match: match[2],
            default=("", "", 0),
        )
        if shared >= max(3, 0.4 * len(runs)):
            sentence = f'its name matches "{word}" in the disease\'s {place}'
            yield pair, Reason("name", sentence, ((scene.row(row),), _from_term(scene, column)))


def pathway(scene: Scene, rows: Array, columns: Array) -> Found:
    metabolites, fitted = _metabolites(scene.rows), _diseases(scene.data.columns)
    used = np.unique(metabolites.pathways[np.unique(rows)].indices)
    names = [metabolites.pathway_names[one] for one in used]
    matches = pathway_matches(names, _diseases(scene.columns), fitted).T
    close = csr_array(matches * (matches > 0.55))
    found = best_between(metabolites.pathways[:, used], rows, close, columns)
    for pair, one, _ in zip(*found, strict=True):
        sentence = f'it is in the pathway "{names[one]}", whose name matches this disease'
        path = (scene.row(rows[pair]), TO_PATHWAY, _pathway(scene, used[one]))
        yield pair, Reason("pathway", sentence, (path, _from_term(scene, columns[pair])))


def resembles_marker(scene: Scene, rows: Array, columns: Array) -> Found:
    left = np.arange(len(rows))
    asked, fitted = _metabolites(scene.rows).smiles, _metabolites(scene.data.rows).smiles
    for kind, how, least in (("structure", "structure", 0.5), ("names", "name", 0.3)):
        if kind not in scene.near_rows:
            continue
        pairs, markers, values = best_between(
            scene.near_rows[kind], rows[left], scene.markers, columns[left]
        )
        close = values >= least
        for pair, marker, value in zip(
            left[pairs[close]], markers[close], values[close], strict=True
        ):
            other = scene.fitted_row(marker)
            shown = min(value, _MOST_ALIKE)
            sentence = f"it resembles {other.name}, a known marker, in {how} ({shown:.2f})"
            if value > shown and (relation := isomerism(asked[rows[pair]], fitted[marker])):
                sentence = f"it {relation} {other.name}, a known marker"
            paths = ((scene.row(rows[pair]),), (other, LINKED_TO, scene.column(columns[pair])))
            yield pair, Reason("resembles marker", sentence, paths)
        left = np.delete(left, pairs[close])


def markers_enzyme(scene: Scene, rows: Array, columns: Array) -> Found:
    asked, fitted = _metabolites(scene.rows).genes, _metabolites(scene.data.rows).genes
    for pair, shared, marker in _shared_with_marker(scene, rows, columns, asked, fitted):
        protein, other = _gene(scene, shared), scene.fitted_row(marker)
        sentence = f"it shares the protein {protein.name} with {other.name}, a known marker"
        path = (scene.row(rows[pair]), TO_GENE, protein, FROM_GENE, other, LINKED_TO)
        paths = ((*path, scene.column(columns[pair])),)
        reason = _through_genes(scene, rows[pair], "marker's enzyme", sentence, paths)
        if not reason.weak and _is_cofactor(scene, len(_members(fitted, marker))):
            reason = Reason(reason.kind, f"{sentence} (weak: that is a cofactor)", paths, weak=True)
        yield pair, reason


def markers_pathway(scene: Scene, rows: Array, columns: Array) -> Found:
    asked, fitted = _metabolites(scene.rows).pathways, _metabolites(scene.data.rows).pathways
    for pair, shared, marker in _shared_with_marker(scene, rows, columns, asked, fitted):
        both, other = _pathway(scene, shared), scene.fitted_row(marker)
        sentence = f'it shares the pathway "{both.name}" with {other.name}, a known marker'
        path = (scene.row(rows[pair]), TO_PATHWAY, both, FROM_PATHWAY, other, LINKED_TO)
        yield pair, Reason("marker's pathway", sentence, ((*path, scene.column(columns[pair])),))


def related_disease(scene: Scene, rows: Array, columns: Array) -> Found:
    asked, fitted = _diseases(scene.columns), _diseases(scene.data.columns)
    terms, degrees = fitted.all_terms, scene.data.degrees("columns")
    near = blend(scene.near_columns, degrees > 0)
    below = holders(terms.ancestors)

    @cache
    def relation(column: int, other: int) -> tuple[str, tuple[Path, ...]]:
        """How the two are related, and the ways from the other disease to the one asked about."""
        start, a, b = scene.fitted_column(other), fitted.terms[other], asked.terms[column]
        end = _from_term(scene, column)
        if min(a, b) >= 0:
            to_term = (start, "-[:MAPS_TO]->", _term(terms, a))
            if a == b:
                return "which is the same term", (to_term, end)
            genes = np.intersect1d(_members(terms.genes, a), _members(terms.genes, b))
            common = np.intersect1d(_members(terms.ancestors, a), _members(terms.ancestors, b))
            if len(common) and below[parent := common[below[common].argmin()]] < max(
                0.02 * len(below), 10
            ):
                path = (*to_term, UP, _term(terms, parent))
                return f"which also falls under {terms.names[parent]}", (
                    path,
                    (path[-1], DOWN, *end),
                )
            if len(genes):
                shared = _gene(scene, genes[0])
                path = (*to_term, "<-[:IMPLICATED_IN]-", shared)
                return f"in which {shared.name} is also implicated", (
                    path,
                    (shared, IMPLICATED, *end),
                )
        likeness = {
            kind: m[column, other] for kind, m in scene.near_columns.items() if kind in _LIKENESS
        }
        return _LIKENESS[max(likeness, key=likeness.__getitem__)], (end,)

    damped = by_column(scene.targets, np.maximum(degrees, 1) ** -0.5)
    for pair, other, _ in zip(
        *best_between(damped, rows, near, columns, scene.column_places[columns]), strict=True
    ):
        how, paths = relation(columns[pair], other)
        link = (scene.row(rows[pair]), LINKED_TO, scene.fitted_column(other))
        sentence = f"it is a marker of {scene.fitted_column(other).name}, {how}"
        yield pair, Reason("related disease", sentence, (link, *paths))


_LIKENESS = {
    "term": "which has the same OMIM id",
    "ancestors": "which is in the same branch of the vocabulary",
    "genes": "whose related terms have the same genes",
    "functions": "whose genes have similar functions",
    "suspects": "whose genes or descriptions point at the same metabolites",
    "titles": "which has a similar name",
    "texts": "which is described in similar words",
}


def _shared_with_marker(
    scene: Scene, rows: Array, columns: Array, asked: csr_array, fitted: csr_array
) -> zip[tuple[int, int, int]]:
    """Pairs, with the rarest trait that the row shares with a marker, and that marker."""
    rarest = by_column(asked, 1 / np.maximum(holders(fitted), 1))
    of_markers = csr_array(scene.markers @ fitted)
    # In a known pair the row is itself a marker, so another one has to share the trait.
    known = (
        np.asarray(scene.markers[columns, scene.row_places[rows]]) * (scene.row_places[rows] >= 0)
        > 0
    )
    found = []
    for group, least in ((np.flatnonzero(~known), 1), (np.flatnonzero(known), 2)):
        enough = (of_markers >= least).astype(np.float32)
        pairs, shared, _ = best_between(rarest, rows[group], enough, columns[group])
        found.append((group[pairs], shared))
    pairs, shared = (np.concatenate(parts) for parts in zip(*found, strict=True))
    specific = by_column(csr_array(fitted.T), 1 / np.maximum(fitted.sum(axis=1), 1))
    itself = scene.row_places[rows[pairs]]
    kept, markers, _ = best_between(specific, shared, scene.markers, columns[pairs], itself)
    return zip(pairs[kept], shared[kept], markers, strict=True)


def _through_genes(
    scene: Scene, row: int, kind: str, sentence: str, paths: tuple[Path, ...]
) -> Reason:
    count = len(_members(_metabolites(scene.rows).genes, row))
    if _is_cofactor(scene, count):
        return Reason(
            kind, f"{sentence} (weak: it is a cofactor of {count:,} proteins)", paths, True
        )
    return Reason(kind, sentence, paths)


def _is_cofactor(scene: Scene, genes: int) -> bool:
    fitted = _metabolites(scene.data.rows)
    proteins = fitted.remember("proteins", lambda: len(np.unique(fitted.genes.indices)))
    return genes >= max(_COFACTOR_SHARE * proteins, _COFACTOR_GENES)


def _specific(scene: Scene) -> csr_array:
    """The asked metabolites' genes. Those with few metabolites come first."""
    partners = holders(_metabolites(scene.data.rows).genes)
    return by_column(_metabolites(scene.rows).genes, 1 / np.maximum(partners, 1))


def _from_term(scene: Scene, column: int) -> Path:
    """The way from a disease's term to the disease, as far as both are there."""
    diseases, target = _diseases(scene.columns), scene.column(column)
    if target.label == "DiseaseTerm" or diseases.terms[column] < 0:
        return (target,)
    return (_term(diseases.all_terms, diseases.terms[column]), "<-[:MAPS_TO]-", target)


def _runs(text: str) -> set[str]:
    padded = f" {plain_words(text)} "
    return {padded[i : i + 4] for i in range(len(padded) - 3)}


def _members(matrix: csr_array, row: int) -> Array:
    members: Array = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
    return members


def _gene(scene: Scene, position: int) -> Node:
    symbol = _metabolites(scene.rows).all_genes.ids[position]
    return Node("Gene", symbol, symbol)


def _pathway(scene: Scene, position: int) -> Node:
    side = _metabolites(scene.rows)
    return Node("Pathway", side.pathway_ids[position], side.pathway_names[position])


def _term(terms: Terms, position: int) -> Node:
    return Node("DiseaseTerm", terms.ids[position], terms.names[position])


def _metabolites(side: Side) -> Metabolites:
    assert isinstance(side, Metabolites)
    return side


def _diseases(side: Side) -> Diseases:
    assert isinstance(side, Diseases)
    return side
