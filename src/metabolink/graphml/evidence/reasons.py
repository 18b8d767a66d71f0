"""Why a pair scores as it does.

The model `evidence` says which kinds of reason count most for a pair, and each kind is then shown
by its best path. Other models cannot say, so they get the paths in a fixed order, as context.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from metabolink.graphml.data import Array, Axis, Diseases, Resembling, Side
from metabolink.graphml.evidence import Evidence, traits
from metabolink.graphml.evidence import reasons_of_diseases as of_diseases
from metabolink.graphml.evidence import reasons_of_links as of_links
from metabolink.graphml.evidence.clues import Clues
from metabolink.graphml.evidence.witnesses import LINKED_TO, Found, Reason, Scene
from metabolink.graphml.models.base import Model
from metabolink.graphml.models.crowds import only_links
from metabolink.graphml.ranking import known_pairs

Finder = Callable[[Scene, Array, Array], Found]

# By task, in the order in which they serve as context.
FINDERS: dict[str, dict[str, Finder]] = {
    "disease": {
        "gene": of_diseases.gene,
        "shared links": of_links.shared_links,
        "marker's enzyme": of_diseases.markers_enzyme,
        "related disease": of_diseases.related_disease,
        "marker's pathway": of_diseases.markers_pathway,
        "family gene": of_diseases.family_gene,
        "function": of_diseases.function,
        "common marker": of_links.common_marker,
    },
    "drug": {
        "correlated measure": of_links.correlated_measure,
        "shared links": of_links.shared_links,
        "related drug": of_links.related_drug,
        "common marker": of_links.common_marker,
    },
}
# Only `evidence` reads structures and words.
OF_EVIDENCE_ALONE: dict[str, Finder] = {
    "resembles marker": of_diseases.resembles_marker,
    "name": of_diseases.name,
    "pathway": of_diseases.pathway,
}
CONTEXT = "context: "
NO_REASON = "no single path speaks for it"
KNOWN = "a known link"
TESTED = "tested in the atlas, not significant; "
_NEGLIGIBLE = 0.05  # log-odds


@dataclass(eq=False)
class Inquiry:
    """Pairs of a scene, with the weight of each kind of reason for each."""

    scene: Scene
    rows: Array
    columns: Array
    weights: dict[str, Array]
    is_context: bool  # if not, the weights are the model's contributions to the log-odds

    def strongest(self) -> list[str]:
        """For each pair its weightiest reason that has a path; a weak one only as a last resort."""
        finders = self._finders()
        weights = np.column_stack([self.weights[kind] for kind in finders])
        sentences, open_pairs = [NO_REASON] * len(self.rows), np.ones(len(self.rows), bool)
        for choices in np.argsort(-weights, axis=1, kind="stable").T:
            for number, finder in enumerate(finders.values()):
                pairs = np.flatnonzero(
                    open_pairs & (choices == number) & (weights[:, number] > _NEGLIGIBLE)
                )
                for n, reason in self._find(finder, pairs):
                    if not reason.weak or sentences[pairs[n]] == NO_REASON:
                        sentences[pairs[n]] = reason.sentence
                    open_pairs[pairs[n]] = reason.weak
        return sentences

    def all_of_first(self) -> list[tuple[Reason, float | None]]:
        """The first pair's reasons and their contributions, weightiest first and weak last.

        A shared gene is what people look for, so it is listed however little it counts.
        """
        found = [
            (reason, float(self.weights[kind][0]))
            for kind, finder in self._finders().items()
            if self.weights[kind][0] > _NEGLIGIBLE or kind == "gene"
            for _, reason in self._find(finder, np.zeros(1, int))
        ]
        found.sort(key=lambda entry: (entry[0].weak, -entry[1]))
        return [(reason, None if self.is_context else weight) for reason, weight in found]

    def _finders(self) -> dict[str, Finder]:
        every = FINDERS[self.scene.data.task] | OF_EVIDENCE_ALONE
        return {kind: finder for kind, finder in every.items() if kind in self.weights}

    def _find(self, finder: Finder, pairs: Array) -> Found:
        found = finder(self.scene, self.rows[pairs], self.columns[pairs]) if len(pairs) else ()
        for n, reason in found:
            yield (
                n,
                replace(reason, sentence=CONTEXT + reason.sentence) if self.is_context else reason,
            )


def top_reasons(model: Model, rows: Array, columns: Array) -> list[str]:
    """One sentence for each pair of positions in the model's data."""
    sentences = np.full(len(rows), KNOWN, object)
    if not len(rows):
        return []
    new = ~known_pairs(model.data_)[rows, columns]
    in_core = np.isin(rows, model.core_rows_)
    if (asked := new & in_core).any():
        sentences[asked] = inquire(model, rows[asked], columns[asked]).strongest()
    crowds = only_links(model.data_.links)[rows]
    for crowd in np.unique(crowds[new & ~in_core]):
        members = new & ~in_core & (crowds == crowd)
        reason = crowd_reason(model, rows[members][0])
        sentences[members] = reason.sentence if reason else NO_REASON
    if model.data_.tested is not None:
        negative = new & model.data_.tested[rows, columns]
        sentences[negative] = TESTED + sentences[negative]
    return list(sentences)


def top_reasons_for_new(
    model: Model, new: Side, axis: Axis, new_positions: Array, fitted_positions: Array
) -> list[str]:
    """The same for pairs of a new entity on that axis and a fitted one on the other."""
    if isinstance(new, Resembling):
        pairs = zip(new_positions, fitted_positions, strict=True)
        return [_resemblance(model, new, axis, *pair) for pair in pairs]
    sentences = np.full(len(new_positions), NO_REASON, object)
    asked = np.isin(fitted_positions, model.core_rows_) | (axis == "rows")
    if asked.any():
        inquiry = inquire_about_new(model, new, axis, new_positions[asked], fitted_positions[asked])
        sentences[asked] = inquiry.strongest()
    return list(sentences)


def inquire(model: Model, rows: Array, columns: Array) -> Inquiry:
    """About pairs of positions in the model's data, whose rows are in its core."""
    data = model.core_
    row_places, rows = np.unique_inverse(model.core_rows_.searchsorted(rows))
    column_places, columns = np.unique_inverse(columns)
    sides = data.rows.take(row_places), data.columns.take(column_places)
    scene = Scene(data, *sides, row_places, column_places, {}, {})
    if not isinstance(model, Evidence):
        return _as_context(scene, rows, columns)
    return _weighed(model, model.clues(row_places, column_places), scene, rows, columns)


def inquire_about_new(
    model: Model, new: Side, axis: Axis, new_positions: Array, fitted_positions: Array
) -> Inquiry:
    data = model.core_
    used, own = np.unique_inverse(new_positions)
    new, nowhere = new.take(used), np.full(len(used), -1)
    if axis == "rows":
        places, fitted = np.unique_inverse(fitted_positions)
        scene = Scene(data, new, data.columns.take(places), nowhere, places, {}, {})
        pairs = own, fitted
    else:
        places, fitted = np.unique_inverse(model.core_rows_.searchsorted(fitted_positions))
        scene = Scene(data, data.rows.take(places), new, places, nowhere, {}, {})
        pairs = fitted, own
    if not (isinstance(model, Evidence) and model.knowledge_):
        return _as_context(scene, *pairs)
    if axis == "rows":
        return _weighed(model, model.knowledge_.clues_of_new_rows(new, places), scene, *pairs)
    return _weighed(model, model.knowledge_.clues_of_new_columns(new).take(places), scene, *pairs)


def crowd_reason(model: Model, row: int) -> Reason | None:
    """Why a row outside the core has its scores, if that is because of its only link."""
    data, only = model.data_, only_links(model.data_.links)
    if only[row] < 0:
        return None
    scene = Scene(data, data.rows, data.columns, np.zeros(0), np.zeros(0), {}, {})
    target = scene.fitted_column(only[row])
    sentence = (
        f"it has the mean score of the {np.sum(only == only[row]):,} metabolites "
        f"whose only link is {target.name}"
    )
    return Reason("crowd", sentence, ((scene.fitted_row(row), LINKED_TO, target),), weak=True)


def _weighed(model: Evidence, clues: Clues, scene: Scene, rows: Array, columns: Array) -> Inquiry:
    scene = replace(scene, near_rows=clues.near_rows, near_columns=clues.near_columns)
    weights = model.contributions(clues, rows, columns)
    if "gene" in weights:
        # A shared gene is also the closest relative and the best functional match.
        shared = clues.direct["gene/any"][rows, columns] > 0
        for kind in ("family gene", "function"):
            weights["gene"] += weights[kind] * shared
            weights[kind] *= ~shared
    return Inquiry(scene, rows, columns, weights, False)


def _as_context(scene: Scene, rows: Array, columns: Array) -> Inquiry:
    asked, fitted = scene.columns, scene.data.columns
    if isinstance(asked, Diseases) and isinstance(fitted, Diseases):
        ours, theirs = ({"ancestors": traits.ancestors(side)} for side in (asked, fitted))
        near = traits.near_diseases(ours, theirs)
        scene = replace(scene, near_columns=near | {"all": near["ancestors"]})
    kinds = FINDERS[scene.data.task]
    weights = {kind: np.full(len(rows), len(kinds) - n) for n, kind in enumerate(kinds)}
    return Inquiry(scene, rows, columns, weights, True)


def _resemblance(model: Model, new: Resembling, axis: Axis, own: int, fitted: int) -> str:
    side, similarity = model.data_.side(axis), np.abs(new.similarity[own])
    linked = model.data_.profiles(axis)[:, [fitted]].toarray().ravel() * similarity
    other = model.data_.side("columns" if axis == "rows" else "rows").names[fitted]
    best = linked.argmax() if linked.any() else similarity.argmax()
    status = "is linked to" if linked.any() else "has a score, but no known link, with"
    subject = "it" if axis == "rows" else f"this {model.data_.task}"
    given = new.similarity[own, best]
    verb = "resembles" if given > 0 else "varies inversely with"
    sentence = f"{subject} {verb} {side.names[best]} ({given:.2f}), which {status} {other}"
    return sentence if isinstance(model, Evidence) else CONTEXT + sentence
