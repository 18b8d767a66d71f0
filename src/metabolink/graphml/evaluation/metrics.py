"""How well scores put a fold's hidden links above its unknown pairs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from metabolink.graphml.data import Array
from metabolink.graphml.evaluation.splits import Fold

METRICS = ("auc", "aupr", "f1", "hits_at_10", "mrr")
DIRECTION_METRICS = ("direction_balanced_accuracy", "direction_answered")
CURVE_POINTS = np.linspace(0, 1, 201)
SCORE_BINS = np.array([0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1])


@dataclass(eq=False)
class Assessment:
    """One model on one subset of one fold."""

    metrics: dict[str, float]
    false_positive_rate: Array  # at each recall in CURVE_POINTS, like the next
    precision: Array
    # For each of SCORE_BINS: pairs, hidden links, sum of scores. None if a score is outside them.
    bins: Array | None


def assess(scores: Array, fold: Fold, signs: Array | None = None) -> dict[str, Assessment]:
    """The subsets "all" and "warm", where they hold both a hidden link and an unknown pair.

    `signs` is the predicted direction of each hidden link, in the order of `nonzero`.
    """
    unknown = fold.unknown()
    rows, columns = fold.hidden.nonzero()
    warm = (fold.train.sum(axis=1) > 0)[:, None] & (fold.train.sum(axis=0) > 0)
    result = {}
    for subset, rivals, kept in (
        ("all", unknown, np.ones(len(rows), bool)),
        ("warm", unknown & warm, warm[rows, columns]),
    ):
        positives = scores[rows[kept], columns[kept]]
        negatives = scores[rivals & fold.tested]
        if not (len(positives) and len(negatives)):
            continue
        result[subset] = assess_pooled(positives, negatives)
        if fold.split == "pairs" and not fold.tested.all():
            # A score is a chance among all candidates: a model cannot know which cells are tested.
            result[subset].bins = _bins(np.sort(positives), np.sort(scores[rivals]))
        if fold.split == "metabolites":
            ranking = ranking_metrics(scores, rivals, rows[kept], positives)
        else:
            ranking = ranking_metrics(scores.T, rivals.T, columns[kept], positives)
        result[subset].metrics.update(ranking)
        if signs is not None and fold.hidden_signs is not None:
            listed = fold.hidden_signs[rows[kept], columns[kept]]
            result[subset].metrics.update(direction_metrics(signs[kept], listed))
    return result


def assess_pooled(positives: Array, negatives: Array) -> Assessment:
    """AUC, average precision and the best F1. Only the positives' scores matter as thresholds."""
    positives, negatives = np.sort(positives), np.sort(negatives)
    true = len(positives) - np.searchsorted(positives, positives)
    false = len(negatives) - np.searchsorted(negatives, positives)
    precision = true / (true + false)
    metrics = {
        "auc": 1 - float(_outranked_by(negatives, positives).mean()) / len(negatives),
        "aupr": float(precision.mean()),
        "f1": float((2 * true / (true + false + len(positives))).max()),
    }
    recall = true[::-1] / len(positives)
    # Ties make a straight line in the ROC curve, and a step in precision.
    above = len(negatives) - np.searchsorted(negatives, positives, side="right")
    first = np.unique(recall, return_index=True)[1]
    corners = np.column_stack([np.append(0, recall[first][:-1]), recall[first]]).ravel()
    rates = np.column_stack([above[::-1][first], false[::-1][first]]).ravel() / len(negatives)
    return Assessment(
        metrics,
        np.interp(CURVE_POINTS, corners, rates),
        precision[::-1][np.searchsorted(recall, CURVE_POINTS)],
        _bins(positives, negatives),
    )


def ranking_metrics(
    scores: Array, rivals: Array, targets: Array, positives: Array
) -> dict[str, float]:
    """Rank each hidden link among its target's rivals; average by target, then over targets.

    The targets are the rows of `scores`.
    """
    order = np.argsort(targets, kind="stable")
    distinct, starts, counts = np.unique(targets[order], return_index=True, return_counts=True)
    ranks = 1 + np.concatenate(
        [
            _outranked_by(np.sort(scores[target][rivals[target]]), own)
            for target, own in zip(distinct, np.split(positives[order], starts[1:]), strict=True)
        ]
    )
    weights = np.repeat(1 / counts, counts) / len(distinct)
    return {"hits_at_10": float(weights @ (ranks <= 10)), "mrr": float(weights @ (1 / ranks))}


def direction_metrics(predicted: Array, listed: Array) -> dict[str, float]:
    """Both are 1, -1 or 0 for none. Empty if no link has a direction to compare with.

    The accuracy is the mean of that on raised and on lowered links, among those answered.
    """
    if not listed.any():
        return {}
    answers = [predicted[(listed == sign) & (predicted != 0)] == sign for sign in (1, -1)]
    accuracy = np.mean([right.mean() if len(right) else np.nan for right in answers])
    answered = sum(map(len, answers)) / np.count_nonzero(listed)
    return dict(zip(DIRECTION_METRICS, (float(accuracy), float(answered)), strict=True))


def _outranked_by(ordered: Array, values: Array) -> Array:
    """How many of `ordered` exceed each value. A tie counts as half."""
    return len(ordered) - (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2


def _bins(positives: Array, negatives: Array) -> Array | None:
    if min(positives[0], negatives[0]) < 0 or max(positives[-1], negatives[-1]) > 1:
        return None
    edges = SCORE_BINS[1:-1].astype(positives.dtype)
    hidden, unknown = (np.split(s, s.searchsorted(edges)) for s in (positives, negatives))
    return np.array(
        [
            (len(a) + len(b), len(a), float(a.sum()) + float(b.sum()))
            for a, b in zip(hidden, unknown, strict=True)
        ]
    )
