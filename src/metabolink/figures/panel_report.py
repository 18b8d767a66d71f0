"""A panel's answer as one offline HTML page."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from metabolink import __version__
from metabolink.figures.markers import Row, marker_plot, verdict_plot
from metabolink.figures.templates import template
from metabolink.files import OutputFile

VERDICTS = {
    "confirms": "Altered the way that is known",
    "contradicts": "Altered the other way",
    "known": "Altered and known, with no direction to compare",
    "predicted": "Altered and predicted",
    "unexpected": "Altered, and neither known nor predicted that way",
    "unchanged": "Measured, and not altered",
    "not measured": "Known or predicted, and not measured",
}


def write_panel_report(file: OutputFile, *content: Any, **more: Any) -> None:
    """Takes the arguments of `panel_page`."""
    with file.writing() as draft:
        draft.write_text(panel_page(*content, **more), "utf-8")


def panel_page(
    rows: Sequence[Row],
    notes: Sequence[str],
    extras: Row,
    title: str,
    matches: Sequence[Row],
    sources: Sequence[Row],
) -> str:
    """`rows` are a ranking, the verdicts on one disease, or the places of known diagnoses."""
    points = defaultdict(list)
    for point in extras.get("markers", ()):
        points[point["sample"], point["target_id"]].append(point)
    by_sample = defaultdict(list)
    for row in rows:
        by_sample[None if "found" in extras else row.get("sample")].append(
            defaultdict(lambda: None, row)
        )
    plots: dict[object, str | None] = {
        key: marker_plot(own, extras["unit"]) for key, own in points.items()
    }
    headline = _without_advice(notes[0])
    if disease := extras.get("disease"):
        plots = {
            name: verdict_plot(own, extras["unit"], disease) for name, own in by_sample.items()
        }
        headline = f"Compared with {disease}"
    return template("panel.html.j2").render(
        title=title,
        by_sample=by_sample,
        plots={key: Markup(plot) for key, plot in plots.items() if plot},
        meanings=VERDICTS,
        notes=[text for note in notes[1:] if (text := _without_advice(note))],
        headline=headline,
        extras=extras,
        matches=matches,
        sources=sources,
        version=__version__,
    )


def _without_advice(note: str) -> str:
    """A page's reader has no options to give, so the sentences that name one are dropped."""
    sentences = re.split(r"(?<=\.)\s+(?=[A-Z])", note.strip())
    return " ".join(sentence for sentence in sentences if not re.search(r"`\w+[=(]", sentence))
