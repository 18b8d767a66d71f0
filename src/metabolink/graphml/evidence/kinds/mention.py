"""The disease's names or definitions speak of the metabolite, as "hyperammonemia" does."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from metabolink.graphml.data import Array, Diseases, Metabolites
from metabolink.graphml.evidence import sparse
from metabolink.graphml.evidence.annotations import Annotations
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Features, Kind, Reason, Reasons
from metabolink.graphml.evidence.kinds import name
from metabolink.graphml.evidence.texts import (
    compound_phrases,
    disease_texts,
    diseases_that_may_mention,
)
from metabolink.names.mentions import Mention

# A name says most, and a broader group's name least.
_WEIGHTS = {"name": 1.0, "synonyms": 0.8, "definition": 0.6, "groups": 0.4}
_WORDING = {
    "name": "the disease's name mentions",
    "synonyms": "another name of the disease mentions",
    "definition": "the disease's definition mentions",
    "groups": "the disease belongs to a group whose name mentions",
}


class _Found(NamedTuple):
    row: int
    column: int
    place: str
    mention: Mention
    certainty: float  # that the phrase means this metabolite


def _find(rows: Metabolites, fitted: Metabolites, columns: Diseases) -> Iterator[_Found]:
    phrases, meanings = compound_phrases(rows, fitted)
    for column in diseases_that_may_mention(columns, meanings):
        for place, text in disease_texts(columns)[column].items():
            for mention in dict.fromkeys(phrases.mentions(text)):
                for row, certainty in meanings[mention.phrase].items():
                    yield _Found(row, column, place, mention, certainty)


def direct(pairs: Annotations) -> Features:
    names = ("names", "definition", "groups", "raised", "lowered", "in an enzyme's name")
    features: dict[str, dict[tuple[int, int], float]] = {one: {} for one in names}
    found = _find(pairs.rows, pairs.fitted_rows, pairs.columns)
    for row, column, place, mention, certainty in found:
        own = {"names" if place in ("name", "synonyms") else place: _WEIGHTS[place]}
        if place != "groups" and mention.change:
            own["raised" if mention.change > 0 else "lowered"] = 1
        elif place != "groups" and mention.in_enzyme:
            own["in an enzyme's name"] = 1
        for one, weight in own.items():
            cells = features[one]
            cells[row, column] = max(cells.get((row, column), 0), weight * certainty)
    shape = len(pairs.rows), len(pairs.columns)
    return {one: sparse.from_cells(cells, shape) for one, cells in features.items()}


def signs(block: Block) -> Array:
    """Positive where a text says that the metabolite is raised, and negative for lowered."""
    return np.asarray(block.direct.matrix(KIND, "raised") - block.direct.matrix(KIND, "lowered"))


def reasons(block: Block, rows: Array, columns: Array) -> Reasons:
    def best_of_pairs() -> dict[tuple[int, int], _Found]:
        found = sorted(
            _find(block.metabolites, block.fitted_metabolites, block.diseases),
            key=lambda one: (bool(one.mention.change), _WEIGHTS[one.place]),
        )
        return {one[:2]: one for one in found}

    best = block.remember("mentions", best_of_pairs)
    for pair, (row, column) in enumerate(zip(rows.tolist(), columns.tolist(), strict=True)):
        if found := best.get((row, column)):
            sentence = f'{_WORDING[found.place]} "{found.mention.written}"'
            yield pair, Reason(sentence, ((block.row(row),), (block.column(column),)))


KIND = Kind(
    "mention",
    reasons,
    direct=direct,
    reads_text=True,
    implies=(name.KIND,),
    points_at=lambda own: np.maximum(own("raised"), own("lowered")),
)
