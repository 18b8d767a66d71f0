"""The disease has a clinical sign for which a lab measures the metabolite, such as jaundice."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from metabolink.graphml.data import Array, Diseases, Metabolites
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.annotations import Annotations
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features, Kind, Reason, Reasons
from metabolink.graphml.evidence.texts import compound_phrases, disease_texts
from metabolink.graphml.paths import HAS_PHENOTYPE, Node
from metabolink.names import compound_classes
from metabolink.names.abbreviations import read_table
from metabolink.names.mentions import Phrases, key

_CLASS = "class:"
_CLASS_WEIGHT = 0.5  # of each member, against 1 for a compound that the table names
_SHARING = 0.25  # the more compounds a sign has, the less each counts, by this power


@cache
def _table() -> tuple[Phrases, dict[str, int], list[list[str]]]:
    """The signs' phrases, the line of each, and each line's compounds."""
    lines = read_table("clinical_signs.tsv")
    line_of = {key(sign): n for n, line in enumerate(lines) for sign in line["signs"].split("|")}
    return Phrases(line_of), line_of, [line["compounds"].split("|") for line in lines]


@cache
def _of_levels() -> set[str]:
    """Signs such as organic aciduria, which the words "organic acid" alone do not state."""
    signs = (sign for line in read_table("clinical_signs.tsv") for sign in line["signs"].split("|"))
    return {key(sign) for sign in signs if sign.endswith(("emia", "uria"))}


def _signs_in(text: str) -> dict[int, str]:
    """By line of the table, as written. "Diabetes insipidus" is not also diabetes."""
    phrases, line_of, _ = _table()
    found = list(phrases.mentions(text))
    return {
        line_of[one.phrase]: one.written
        for one, following in zip(found, [*found[1:], None], strict=False)
        if not (following and following.written.startswith(f"{one.written} "))
        and (one.change or one.phrase not in _of_levels())
    }


def _matrix(signs: Iterable[dict[int, str]]) -> csr_array:
    return sparse.from_lists(list(signs), len(_table()[2]))


def _measured_for(side: Metabolites, fitted: Metabolites) -> csr_array:
    """Metabolites x signs."""

    def find() -> csr_array:
        meanings, lines = compound_phrases(side, fitted)[1], _table()[2]
        members: dict[str, dict[int, float]] = {}
        for row, (name, levels) in enumerate(zip(side.names, side.classes, strict=True)):
            for one in compound_classes.of_name(name, levels.rpartition(" | ")[2]):
                members.setdefault(_CLASS + one, {})[row] = _CLASS_WEIGHT
        weights = np.zeros((len(side), len(lines)), np.float32)
        for line, compounds in enumerate(lines):
            for compound in compounds:
                rows = members.get(compound) or meanings.get(key(compound), {})
                weights[list(rows), line] = np.array([*rows.values()]) / len(compounds) ** _SHARING
        return csr_array(weights)

    return side.remember(("signs", fitted), find)


def _in_texts(side: Diseases) -> list[dict[int, str]]:
    places = ("name", "definition", "groups")
    texts = (" | ".join(own[place] for place in places) for own in disease_texts(side))
    return side.remember("signs", lambda: [*map(_signs_in, texts)])


def _of_phenotypes(side: Diseases) -> csr_array:
    """Phenotypes x signs, for those that these diseases have."""

    def find() -> csr_array:
        names, used = side.all_terms.phenotype_names, np.unique(side.phenotypes.indices)
        own = _matrix(_signs_in(names[one]) for one in used.tolist())
        return csr_array(sparse.ones(used, np.arange(len(used)), (len(names), len(used))) @ own)

    return side.remember("signs of phenotypes", find)


def direct(pairs: Annotations) -> Features:
    side, measured = pairs.columns, _measured_for(pairs.rows, pairs.fitted_rows)
    shown = (side.phenotypes @ _of_phenotypes(side)).sign()
    return {
        "in a text": (measured @ _matrix(_in_texts(side)).T).tanh(),
        "phenotype": (measured @ shown.T).tanh(),
    }


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    side, measured = block.diseases, _measured_for(block.metabolites, block.fitted_metabolites)
    written, terms = _in_texts(side), side.all_terms
    found = sparse.best_between(measured, rows, _matrix(written), columns)
    for pair, line, _ in zip(*found, strict=True):
        sign = written[columns[pair]][line]
        sentence = f'the disease is described with "{sign}", for which labs measure it'
        yield pair, Reason(sentence, ((block.row(rows[pair]),), (block.column(columns[pair]),)))
    left = np.delete(np.arange(len(rows)), found[0])
    by_phenotype = block.remember("signs", lambda: csr_array(measured @ _of_phenotypes(side).T))
    found = sparse.best_between(by_phenotype, rows[left], side.phenotypes, columns[left])
    for pair, one in zip(left[found[0]], found[1], strict=True):
        node = Node("Phenotype", terms.phenotype_ids[one], terms.phenotype_names[one])
        sentence = f'its patients have "{node.name}", for which labs measure it'
        paths = ((block.row(rows[pair]),), (block.column(columns[pair]), HAS_PHENOTYPE, node))
        yield pair, Reason(sentence, paths)


KIND = Kind("clinical sign", reasons, direct=direct, reads_text=True)
