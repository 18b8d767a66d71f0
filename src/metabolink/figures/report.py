"""An evaluation as one HTML page that needs nothing else."""

from __future__ import annotations

import platform
import shlex
from base64 import b64encode
from collections.abc import Sequence
from importlib import metadata, resources
from typing import Any

import numpy as np
from jinja2 import Environment, StrictUndefined

from metabolink import __version__
from metabolink.figures import report_figures as figures
from metabolink.files import OutputFile
from metabolink.graphml.data import Array, Dataset
from metabolink.graphml.evaluation.study import Study
from metabolink.graphml.evaluation.trials import checked_scores, fitted_copy
from metabolink.graphml.evaluation.tuning import Tuning
from metabolink.graphml.ranking import best_pairs, known_pairs
from metabolink.graphml.tasks import TASKS
from metabolink.progress import progress

TOP_LINKS = 20
_LIBRARIES = ("numpy", "scipy", "matplotlib")


def write_report(
    file: OutputFile, studies: Sequence[Study], command: str, seed: int, db: str
) -> None:
    """`db` completes the commands on the page."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["svg"] = lambda svg: "data:image/svg+xml;base64," + b64encode(svg).decode()
    template = resources.files("metabolink.figures") / "assets" / "report.html.j2"
    versions = {"metabolink": __version__, "Python": platform.python_version()}
    versions |= {name: metadata.version(name) for name in _LIBRARIES}
    with progress(f"Writing {file.path}"), file.writing() as draft:
        page = environment.from_string(template.read_text("utf-8")).render(
            parts=[_content(study) for study in studies],
            labels=figures.LABELS,
            well_filled=figures.WELL_FILLED,
            command=command,
            db=shlex.quote(db),
            title="tuning" if any(study.tunings for study in studies) else "evaluation",
            seed=seed,
            versions=versions,
        )
        draft.write_text(page, "utf-8")


def _content(study: Study) -> dict[str, Any]:
    data, results, rows = study.data, study.results, study.rows()
    subsets = [subset for subset in ("warm", "all") if results[0].on(subset)]
    fittable = [result for result in results if result.model is not None]
    leader = max(fittable, key=lambda r: r.values(subsets[0], "mrr").mean(), default=None)
    best = leader.model if leader else None
    scores = None if best is None else checked_scores(fitted_copy(best, data), data)
    calibrated = [result for result in results if result.reliability()]
    return {
        "study": study,
        "tables": {subset: [row for row in rows if row["subset"] == subset] for subset in subsets},
        "curves": {subset: figures.curves(results, subset) for subset in subsets},
        "calibrated": calibrated,
        "reliability": figures.reliability(results) if calibrated else None,
        "grids": {tuning: _grids(tuning) for tuning in study.tunings},
        "leader": leader,
        "top": [] if scores is None else _best_new_links(data, scores),
        "clustered": figures.clustered(data, scores)
        if scores is not None and TASKS[data.task].screened and np.isfinite(scores).all()
        else None,
    }


def _grids(tuning: Tuning) -> list[tuple[bytes, list[str]]]:
    """Each grid's figure, and the settings that have no axis in it."""
    metrics = ["auc", "aupr" if tuning.metric == "auc" else tuning.metric]
    numbers = sorted({point.grid for point in tuning.points if point.grid is not None})
    grids = [[point for point in tuning.points if point.grid == number] for number in numbers]
    return [(figures.grid(points, metrics), list(points[0].settings)[2:]) for points in grids]


def _best_new_links(data: Dataset, scores: Array) -> list[dict[str, Any]]:
    rows, columns = best_pairs(scores, ~known_pairs(data), TOP_LINKS)
    return [
        {"id": data.rows.ids[i], "metabolite": data.rows.names[i]}
        | {"target": data.columns.names[j], "score": float(scores[i, j])}
        for i, j in zip(rows, columns, strict=True)
    ]
