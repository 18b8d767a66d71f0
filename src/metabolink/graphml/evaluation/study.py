"""One task's folds, with all that was compared or tuned on them."""

from dataclasses import dataclass, field
from typing import Any

from metabolink.errors import InputError
from metabolink.graphml.data import Dataset
from metabolink.graphml.evaluation.comparison import Result
from metabolink.graphml.evaluation.splits import Fold
from metabolink.graphml.evaluation.tuning import Tuning


@dataclass(eq=False)
class Study:
    data: Dataset
    folds: list[Fold]
    links: list[str]  # as asked for, like the next
    exclude: list[str]
    results: list[Result] = field(default_factory=list)
    tunings: list[Tuning] = field(default_factory=list)

    def rows(self) -> list[dict[str, Any]]:
        extra = {tuning.result: {"command": tuning.command} for tuning in self.tunings}
        rows = [
            row | extra.get(result, {})
            for result in self.results
            for row in result.rows(self.data.task, self.folds[0].split)
        ]
        if not rows:
            raise InputError(
                "Every tested pair is a link, so there is nothing to rank them against."
            )
        return rows
