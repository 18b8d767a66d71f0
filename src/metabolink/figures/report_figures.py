"""The report's figures, drawn with Matplotlib and handed over as SVG."""

from __future__ import annotations

import io
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.cluster import hierarchy

from metabolink.graphml.data import Array, Dataset
from metabolink.graphml.evaluation.comparison import Result
from metabolink.graphml.evaluation.metrics import CURVE_POINTS
from metabolink.graphml.evaluation.tuning import Point

LABELS = {"auc": "AUC", "aupr": "AUPR", "f1": "F1", "hits_at_10": "hits@10", "mrr": "MRR"}
WELL_FILLED = 100  # pairs in a bin of the reliability curve

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_CELL_WIDTH, _CELL_HEIGHT = 0.5, 0.4  # inches, in a grid of settings
_DASHES = ("-", "--", ":", "-.")
_STYLE: Any = {
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "metabolink",
    "text.parse_math": False,  # a $ in a name is a $
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
}

P = ParamSpec("P")


def _as_svg(draw: Callable[P, Figure]) -> Callable[P, bytes]:
    @wraps(draw)
    def drawn(*args: P.args, **kwargs: P.kwargs) -> bytes:
        with matplotlib.rc_context(_STYLE), io.BytesIO() as buffer:
            draw(*args, **kwargs).savefig(buffer, format="svg", metadata={"Date": None})
            return buffer.getvalue()

    return drawn


@_as_svg
def curves(results: Sequence[Result], subset: str) -> Figure:
    """ROC and precision-recall curves, averaged over the folds at each recall."""
    figure = Figure(figsize=(10, 4))
    roc, precision = figure.subplots(1, 2)
    lines = []
    for number, result in enumerate(results):
        folds = result.on(subset)
        rates = np.mean([fold.false_positive_rate for fold in folds], axis=0)
        lines += roc.plot([0, *rates, 1], [0, *CURVE_POINTS, 1], **_line(number))
        precision.plot(CURVE_POINTS, np.mean([f.precision for f in folds], axis=0), **_line(number))
    _unit_square(roc, "ROC", "False positive rate", "True positive rate", diagonal=True)
    _unit_square(precision, "Precision and recall", "Recall", "Precision", diagonal=False)
    figure.legend(lines, [r.name for r in results], loc="outside right center", frameon=False)
    return figure


@_as_svg
def reliability(results: Sequence[Result]) -> Figure:
    figure = Figure(figsize=(6, 4.4))
    axes, lines, names = figure.subplots(), [], []
    axes.fill_between([0, 1], [-0.05, 0.95], [0.05, 1.05], color="0.92")
    for number, result in enumerate(results):
        if bins := [b for b in result.reliability() if b["pairs"] >= WELL_FILLED]:
            x, y = ([b[key] for b in bins] for key in ("mean_score", "hidden_share"))
            lines += axes.plot(x, y, marker="o", markersize=3, **_line(number))
            names.append(result.name)
    _unit_square(axes, "Reliability", "Mean score", "Share that are hidden links", diagonal=True)
    figure.legend(lines, names, loc="outside right center", frameon=False)
    return figure


@_as_svg
def grid(points: Sequence[Point], metrics: Sequence[str]) -> Figure:
    """Over the grid's first two settings. Any others are at their best in each cell."""
    across, *others = points[0].settings
    down = others[0] if others else ""
    maximised = f", best over {' and '.join(others[1:])}" if others[1:] else ""
    xs, ys = (list(dict.fromkeys(p.settings.get(k, "") for p in points)) for k in (across, down))
    width = max(4.8, 1 + _CELL_WIDTH * len(xs))
    figure = Figure(figsize=(width * len(metrics), 0.9 + _CELL_HEIGHT * len(ys)))
    for number, metric in enumerate(metrics, 1):
        axes = figure.add_subplot(1, len(metrics), number)
        table = np.zeros((len(ys), len(xs)))
        for point in points:
            cell = ys.index(point.settings.get(down, "")), xs.index(point.settings[across])
            table[cell] = max(table[cell], point.metrics[metric])
        edges = (np.arange(len(values) + 1) - 0.5 for values in (xs, ys))
        shades = (table - table.min()) / (np.ptp(table) or 1)  # from dark to light
        axes.pcolormesh(*edges, shades, cmap="cividis", vmin=0, vmax=1)
        for (y, x), value in np.ndenumerate(table):
            weight = "bold" if value == table.max() else "normal"
            colour = "black" if shades[y, x] >= 0.5 else "white"
            axes.text(x, y, f"{value:.3f}", ha="center", va="center", color=colour, weight=weight)
        axes.set_xticks(range(len(xs)), map(str, xs))
        axes.set_yticks(range(len(ys) if down else 0), map(str, ys if down else []))
        axes.set(title=LABELS[metric] + maximised, xlabel=across, ylabel=down)
    return figure


@_as_svg
def clustered(data: Dataset, scores: Array) -> Figure:
    """Measures by drugs in the order of average-linkage clustering. Dots mark known links."""
    height, width = scores.shape
    tall = 0.125 * height + 0.5
    figure = Figure(figsize=(min(0.13 * width + 5.6, 30), min(tall + 3.6, 60)))
    layout = figure.add_gridspec(2, 2, width_ratios=(1, 6), height_ratios=(0.9, tall))
    left, top, main = (figure.add_subplot(layout[cell]) for cell in ((1, 0), (0, 1), (1, 1)))
    rows, columns = _dendrogram(left, scores, "left"), _dendrogram(top, scores.T, "top")
    cells = np.ix_(rows, columns)
    image = main.imshow(
        scores[cells], cmap="RdBu_r", aspect="auto", origin="lower", interpolation="none"
    )
    known_rows, known_columns = data.links.toarray()[cells].nonzero()
    main.plot(known_columns, known_rows, "o", ms=2.4, mfc="white", mec="black", mew=0.3)
    main.set_xticks(range(width), [data.columns.names[j] for j in columns], rotation=90, size=7.5)
    main.set_yticks(range(height), [data.rows.names[i] for i in rows], size=7.5)
    main.yaxis.tick_right()
    main.tick_params(length=0)
    key = top.inset_axes((1.08, 0.5, 0.35, 0.15))
    figure.colorbar(image, key, orientation="horizontal", label="Score")
    return figure


def _dendrogram(axes: Axes, profiles: Array, side: str) -> list[int]:
    axes.set_axis_off()
    if len(profiles) < 2:
        return [0]
    tree = hierarchy.linkage(profiles, "average")
    with matplotlib.rc_context({"lines.linewidth": 0.6}):
        drawn = hierarchy.dendrogram(
            tree, orientation=side, ax=axes, no_labels=True, link_color_func=lambda _: "0.3"
        )
    return list(drawn["leaves"])


def _line(number: int) -> dict[str, Any]:
    dashes = _DASHES[number // len(_COLOURS) % len(_DASHES)]
    return {"color": _COLOURS[number % len(_COLOURS)], "linestyle": dashes, "linewidth": 1.3}


def _unit_square(axes: Axes, title: str, x: str, y: str, diagonal: bool) -> None:
    if diagonal:
        axes.plot([0, 1], [0, 1], color="0.7", linewidth=0.7, zorder=1)
    axes.set(title=title, xlabel=x, ylabel=y, xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
