"""Nested cross-validation: each fold chooses a setting from its own training links alone."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from metabolink.errors import InputError
from metabolink.graphml.data import Dataset
from metabolink.graphml.evaluation.comparison import Result
from metabolink.graphml.evaluation.metrics import METRICS
from metabolink.graphml.evaluation.splits import TEST_LINKS, Fold, make_folds
from metabolink.graphml.evaluation.trials import Workers, run_trials
from metabolink.graphml.models import make_model
from metabolink.graphml.models.base import Grid, Model, Scorer
from metabolink.wording import option


@dataclass(eq=False)
class Point:
    """One setting, with its mean figures on the inner folds."""

    grid: int | None  # None for the setting that tuning started from
    settings: dict[str, Any]
    model: Model
    metrics: dict[str, float]


@dataclass(eq=False)
class Tuning:
    points: list[Point]
    best: Point  # over all inner folds
    choices: list[Point]  # of each outer fold
    metric: str
    subset: str
    result: Result  # each outer fold's choice on its hidden links
    command: str = ""  # trains the best


def grid_points(start: Scorer, task: str, given: Grid, fixed: Container[str]) -> list[Point]:
    """The given grid, or else `start` itself and its own grids less the fixed settings."""
    if not isinstance(start, Model):
        raise InputError("Only built-in models can be tuned. Give a model's name.")
    own = [{key: v for key, v in grid.items() if key not in fixed} for grid in start.grids]
    grids = [given] if given else [grid for grid in own if grid]
    if not grids:
        raise InputError(
            f"{start.name} has no settings left to tune. Name some with {option('grid')}."
        )
    points = [] if given else [Point(None, {}, start, {})]
    for number, grid in enumerate(grids):
        if empty := [key for key, values in grid.items() if not len(values)]:
            raise InputError(
                f"{empty[0]} has no values. Give some: {option('grid', {empty[0]: '1,2,4'})}."
            )
        for values in product(*grid.values()):
            typed = dict(zip(grid, values, strict=True))
            model = make_model(start.name, task, start.seed, start.settings | typed)
            points.append(Point(number, {key: model.settings[key] for key in grid}, model, {}))
    return points


def tune(
    data: Dataset,
    points: list[Point],
    folds: Sequence[Fold],
    inner_folds: int,
    metric: str,
    workers: Workers,
) -> Tuning:
    if metric not in METRICS:
        raise InputError(f"There is no metric {metric!r}. Choose from: {', '.join(METRICS)}.")
    name, seed = points[0].model.name, points[0].model.seed
    inner = [_inner_folds(data, fold, inner_folds, seed) for fold in folds]
    trials = [(point.model, fold) for point in points for group in inner for fold in group]
    outcomes = iter(run_trials(data, trials, workers, f"Trying {len(points)} settings of {name}"))
    results = [[Result(name, None, [next(outcomes) for _ in g]) for g in inner] for _ in points]
    # A setting that favours unlinked metabolites gains on all pairs, but only in cross-validation.
    subset = "warm" if all(result.on("warm") for result in results[0]) else "all"
    if not all(result.on(subset) for result in results[0]):
        raise InputError(f"There are too few links to tune on. Use fewer {option('folds')}.")
    figures = {
        key: np.array([[result.values(subset, key).mean() for result in row] for row in results])
        for key in METRICS
    }
    for number, point in enumerate(points):
        point.metrics = {key: float(table[number].mean()) for key, table in figures.items()}
    choices = [points[number] for number in figures[metric].argmax(axis=0)]
    best = max(points, key=lambda point: point.metrics[metric])
    trials = [(choice.model, fold) for choice, fold in zip(choices, folds, strict=True)]
    tested = run_trials(data, trials, workers, "Testing each fold's choice")
    return Tuning(points, best, choices, metric, subset, Result(name, best.model, tested))


def _inner_folds(data: Dataset, outer: Fold, folds: int, seed: int) -> list[Fold]:
    training = data.with_links(outer.train)
    seed += 1000 * outer.repeat + outer.number
    if outer.split == TEST_LINKS:
        return make_folds(training, "pairs", folds, 1, seed)
    # One is enough here: the other outer folds add theirs to the choice that is recommended.
    inner = make_folds(training, outer.split, folds, 1, seed)[0]
    if not outer.tested.all():  # its cells are zeros now, whatever they were
        inner.tested = inner.tested & ~outer.tested
    return [inner]
