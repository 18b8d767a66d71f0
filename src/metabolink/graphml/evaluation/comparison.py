"""Several models on the same folds, summed up as a table and as curves."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from metabolink.errors import InputError
from metabolink.graphml.data import Array, Dataset
from metabolink.graphml.evaluation.metrics import DIRECTION_METRICS, METRICS, SCORE_BINS, Assessment
from metabolink.graphml.evaluation.splits import Fold
from metabolink.graphml.evaluation.trials import Outcome, Workers, name_of, run_trials
from metabolink.graphml.models import MODEL_NAMES, make_model, model_class
from metabolink.graphml.models.base import Scorer


@dataclass(eq=False)
class Result:
    """One model's outcomes on all folds."""

    name: str
    model: Scorer | None  # None for scores that were read from files
    outcomes: list[Outcome]

    def on(self, subset: str) -> list[Assessment]:
        return [outcome.subsets[subset] for outcome in self.outcomes if subset in outcome.subsets]

    def values(self, subset: str, metric: str) -> Array:
        """Of the folds that have this metric."""
        values = np.array([one.metrics.get(metric, np.nan) for one in self.on(subset)])
        return np.asarray(values[~np.isnan(values)])

    def rows(self, task: str, split: str) -> list[dict[str, Any]]:
        """Means and standard deviations over the folds."""
        rows = []
        for subset in filter(self.on, ("all", "warm")):
            row: dict[str, Any] = {"task": task, "model": self.name, "split": split}
            row["subset"] = subset
            for metric in (*METRICS, *DIRECTION_METRICS):
                values = self.values(subset, metric)
                row[metric] = float(values.mean()) if len(values) else np.nan
                row[f"{metric}_sd"] = float(values.std(ddof=1)) if len(values) > 1 else np.nan
            rows.append(row | {"seconds": round(sum(o.seconds for o in self.outcomes), 3)})
        return rows

    def reliability(self) -> list[dict[str, Any]]:
        """Warm pairs of all folds by score. Empty if the scores are not between 0 and 1."""
        bins = [assessment.bins for assessment in self.on("warm")]
        if not bins or any(part is None for part in bins):
            return []
        return [
            {"model": self.name, "low": float(low), "high": float(high), "pairs": int(pairs)}
            | {"mean_score": float(total / pairs), "hidden_share": float(hidden / pairs)}
            for low, high, (pairs, hidden, total) in zip(
                SCORE_BINS[:-1], SCORE_BINS[1:], np.array(bins).sum(axis=0), strict=True
            )
            if pairs
        ]


def contenders(
    given: Sequence[str | Scorer], task: str, seed: int, settings: Mapping[str, object]
) -> list[Scorer]:
    """Models from names, `all` and users' own objects. A setting goes to each one that has it."""
    every = [name for name in MODEL_NAMES if "all" in given and task in model_class(name).tasks]
    names = [model_class(m).name for m in given if isinstance(m, str) and m != "all"]
    defaults = {name: make_model(name, task, seed).settings for name in [*every, *names]}
    for key in settings:
        if len(defaults) == 1:
            make_model(next(iter(defaults)), task, seed, settings)  # its error lists the settings
        elif not any(key in own for own in defaults.values()):
            raise InputError(f"None of these models has a setting {key!r}.")
    models: list[Scorer] = [
        make_model(name, task, seed, {k: v for k, v in settings.items() if k in own})
        for name, own in defaults.items()
    ]
    for model in given:
        if not isinstance(model, str):
            if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "scores")):
                raise InputError("A model is a name, or an object with fit(data) and scores().")
            models.append(model)
    return models


def compare(
    data: Dataset, models: Sequence[Scorer], folds: Sequence[Fold], workers: Workers
) -> list[Result]:
    trials = [(model, fold) for model in models for fold in folds]
    outcomes = run_trials(data, trials, workers, f"Evaluating on the {data.task} links")
    results: list[Result] = []
    for number, model in enumerate(models):
        name = name_of(model)
        if namesakes := sum(name_of(other) == name for other in models[:number]):
            name += f" ({namesakes + 1})"
        results.append(Result(name, model, outcomes[number * len(folds) :][: len(folds)]))
    return results
