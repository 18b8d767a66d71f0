"""Why a pair scores as it does.

The model `evidence` says which kinds count most for a pair, and each kind then shows its best path.
Other models cannot say, so they get the paths in a fixed order, as context.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from metabolink.graphml.data import Array, Resembling
from metabolink.graphml.evidence.block import Block
from metabolink.graphml.evidence.kind import Kind, Reason, Reasons
from metabolink.graphml.evidence.kinds import KINDS
from metabolink.graphml.evidence.model import Evidence
from metabolink.graphml.models.base import Model
from metabolink.graphml.models.crowds import only_links
from metabolink.graphml.paths import LINKED_TO
from metabolink.graphml.scoring import ScoredPairs

CONTEXT = "context: "
NO_REASON = "no single path speaks for it"
KNOWN = "a known link"
TESTED = "tested in the atlas, not significant; "
_NEGLIGIBLE = 0.05  # log-odds


class WeighedReason(NamedTuple):
    kind: str | None
    reason: Reason
    contribution: float | None = None  # to the log-odds


@dataclass(eq=False)
class Weighing:
    """Pairs of a block, with the weight of each kind of evidence for each."""

    block: Block
    rows: Array
    columns: Array
    weights: dict[Kind, Array]
    is_context: bool  # if not, the weights are the model's contributions to the log-odds

    def strongest(self) -> list[str]:
        """For each pair its weightiest reason that has a path; a weak one only as a last resort."""
        weights = np.column_stack(list(self.weights.values()))
        weights[:, [kind.comes_first for kind in self.weights]] = np.inf
        sentences, open_pairs = [NO_REASON] * len(self.rows), np.ones(len(self.rows), bool)
        for choices in np.argsort(-weights, axis=1, kind="stable").T:
            for number, kind in enumerate(self.weights):
                chosen = open_pairs & (choices == number) & (weights[:, number] > _NEGLIGIBLE)
                for pair, reason in self.reasons(kind, np.flatnonzero(chosen)):
                    if not reason.weak or sentences[pair] == NO_REASON:
                        sentences[pair] = reason.sentence
                    open_pairs[pair] = reason.weak
        return sentences

    def reasons(self, kind: Kind, pairs: Array) -> Reasons:
        if len(pairs) and kind.reasons:
            numbers = pairs.tolist()
            for n, reason in kind.reasons(self.block, self.rows[pairs], self.columns[pairs]):
                if self.is_context:
                    reason = replace(reason, sentence=CONTEXT + reason.sentence)
                yield numbers[n], reason


def best_reasons(pairs: ScoredPairs, rows: Array, columns: Array) -> list[str]:
    """One sentence for each of these pairs."""
    if isinstance(pairs.rows, Resembling) or isinstance(pairs.columns, Resembling):
        return [_resemblance(pairs, *pair) for pair in zip(rows, columns, strict=True)]
    sentences = np.full(len(rows), KNOWN, object)
    new, in_crowd = ~pairs.known[rows, columns], pairs.in_crowd(rows)
    if (asked := new & ~in_crowd).any():
        sentences[asked] = weigh(pairs, rows[asked], columns[asked]).strongest()
    if (asked := new & in_crowd).any():
        crowds = only_links(pairs.model.data_.links)[rows]
        for crowd in np.unique(crowds[asked]):
            members = asked & (crowds == crowd)
            sentences[members] = _crowd_reason(pairs.model, rows[members][0]).sentence
    negative = new & pairs.tested[rows, columns]
    sentences[negative] = TESTED + sentences[negative]
    return list(sentences)


def all_reasons(pairs: ScoredPairs, row: int, column: int, top: int) -> list[WeighedReason]:
    """The pair's `top` reasons, weightiest first and weak last, and those always listed."""
    found: list[WeighedReason] = []
    rows, columns, data = np.array([row]), np.array([column]), pairs.model.data_
    if not pairs.in_crowd(rows)[0]:
        weighing = weigh(pairs, rows, columns)
        found = [
            WeighedReason(kind.name, reason, float(weight))
            for kind, [weight] in weighing.weights.items()
            if weight > _NEGLIGIBLE or kind.always_listed
            for _, reason in weighing.reasons(kind, np.zeros(1, int))
        ]
        later = {kind.name for kind in weighing.weights if not kind.comes_first}
        found.sort(key=lambda one: (one.reason.weak, one.kind in later, -(one.contribution or 0)))
        found = [one._replace(contribution=None) for one in found] if weighing.is_context else found
    elif not pairs.known[row, column]:
        found = [WeighedReason("crowd", _crowd_reason(pairs.model, row))]
    if pairs.known[row, column] and data.links[row, target := pairs.column_positions[column]]:
        link = (Block.of(data).row(row), LINKED_TO, Block.of(data).column(target))
        found.insert(0, WeighedReason("known link", Reason(KNOWN, (link,))))
    first, *others = found or [WeighedReason(None, Reason(NO_REASON, ()))]
    if pairs.tested[row, column] and not pairs.known[row, column]:
        first = first._replace(
            reason=replace(first.reason, sentence=TESTED + first.reason.sentence)
        )
    always = {kind.name for kind in KINDS[data.task] if kind.always_listed}
    return [one for n, one in enumerate([first, *others]) if n < top or one.kind in always]


def weigh(pairs: ScoredPairs, rows: Array, columns: Array) -> Weighing:
    """Of pairs whose rows are new or in the model's core."""
    model = pairs.model
    (used_rows, rows), (used_columns, columns) = np.unique_inverse(rows), np.unique_inverse(columns)
    of_rows, of_columns = pairs.in_model(used_rows, used_columns)
    if not isinstance(model, Evidence):
        places = {kind: kind.context_place for kind in KINDS[model.data_.task]}
        weights = {kind: np.full(len(rows), 1 / place) for kind, place in places.items() if place}
        return Weighing(
            Block.between(model.core_, of_rows, of_columns), rows, columns, weights, True
        )
    block = model.block(of_rows, of_columns)
    weights = {k: v for k, v in model.contributions(block, rows, columns).items() if k.reasons}
    for kind in [kind for kind in weights if kind.implies]:
        holds = block.direct.any_of(kind, rows, columns)
        for implied in kind.implies:
            weights[kind] += weights[implied] * holds
            weights[implied] *= ~holds
    return Weighing(block, rows, columns, weights, False)


def _crowd_reason(model: Model, row: int) -> Reason:
    """Why a row outside the core has its scores, if that is because of its only link."""
    block, only = Block.of(model.data_), only_links(model.data_.links)
    if only[row] < 0:
        return Reason(NO_REASON, ())
    target = block.column(only[row])
    sentence = (
        f"it has the mean score of the {np.sum(only == only[row]):,} metabolites "
        f"whose only link is {target.name}"
    )
    return Reason(sentence, ((block.row(row), LINKED_TO, target),), weak=True)


def _resemblance(pairs: ScoredPairs, row: int, column: int) -> str:
    """For a new entity that is known only by the similarities that the user gave."""
    data = pairs.model.data_
    if isinstance(pairs.rows, Resembling):
        subject, given, names = "it", pairs.rows.similarity[row], data.rows.names
        other, links = pairs.columns.names[column], data.links[:, [pairs.column_positions[column]]]
    else:
        assert isinstance(pairs.columns, Resembling)
        subject, given = f"this {data.task}", pairs.columns.similarity[column]
        names, other, links = data.columns.names, pairs.rows.names[row], data.links[[row]]
    linked = links.toarray().ravel() * np.abs(given)
    best = linked.argmax() if linked.any() else np.abs(given).argmax()
    status = "is linked to" if linked.any() else "has a score, but no known link, with"
    verb = "resembles" if given[best] > 0 else "varies inversely with"
    sentence = f"{subject} {verb} {names[best]} ({given[best]:.2f}), which {status} {other}"
    return sentence if isinstance(pairs.model, Evidence) else CONTEXT + sentence
