"""A panel's answer as one offline HTML page, and the plot of a disease's markers."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import resources
from typing import Any

from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from metabolink import __version__
from metabolink.files import OutputFile

Row = Mapping[str, Any]

# The plot's layout, in pixels.
WIDTHS = 250, 330, 200  # of the names, the bars and what is expected
NARROW_WIDTHS = 160, 156, 14
LETTER_WIDTH = 6.5
VALUE_WIDTH = 34
ROW_HEIGHT = 20
MARGIN = 24
NORMAL_Z = 2


def marker_plot(points: Sequence[Row], unit: str | None, is_narrow: bool = False) -> str:
    """An SVG with a bar for each of one disease's rows in `attrs["markers"]`.

    A z-score's axis is linear near zero and logarithmic beyond, since some run into the hundreds.
    """
    squeeze = math.asinh if unit == "z" else float
    values = [point["effect"] if unit else float(point["verdict"] == "for") for point in points]
    reach = max([*map(abs, values), 2 * NORMAL_Z if unit == "z" else 0]) or 1
    labels_width, bars_width, basis_width = NARROW_WIDTHS if is_narrow else WIDTHS
    centre = labels_width + bars_width / 2

    def x(value: float) -> float:
        # Room is left at each end for the value.
        return round(centre + squeeze(value) / squeeze(reach) * (bars_width / 2 - VALUE_WIDTH), 1)

    bars = [
        {**point, "x": x(value), "y": MARGIN + n * ROW_HEIGHT}
        for n, (point, value) in enumerate(zip(points, values, strict=True))
    ]
    return _template("markers.svg.j2").render(
        bars=bars,
        unit=unit,
        centre=centre,
        normal=(x(-NORMAL_Z), x(NORMAL_Z)) if unit == "z" else None,
        left=labels_width,
        right=labels_width + bars_width,
        width=labels_width + bars_width + basis_width,
        top=MARGIN,
        bottom=MARGIN + len(bars) * ROW_HEIGHT,
        longest=int(labels_width / LETTER_WIDTH),
        is_narrow=is_narrow,
    )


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
    return _template("panel.html.j2").render(
        title=title,
        by_sample=by_sample,
        plots={key: Markup(marker_plot(own, extras["unit"])) for key, own in points.items()},
        notes=[text for note in notes[1:] if (text := _without_advice(note))],
        headline=_without_advice(notes[0]),
        extras=extras,
        matches=matches,
        sources=sources,
        version=__version__,
    )


def _without_advice(note: str) -> str:
    """A page's reader has no options to give, so the sentences that name one are dropped."""
    sentences = re.split(r"(?<=\.)\s+(?=[A-Z])", note.strip())
    return " ".join(sentence for sentence in sentences if not re.search(r"`\w+[=(]", sentence))


@cache
def _template(name: str) -> Template:
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        finalize=lambda value: "" if value is None else value,
    )
    environment.filters["figure"] = _figure
    text = (resources.files("metabolink.figures") / "assets" / name).read_text("utf-8")
    return environment.from_string(text)


def _figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.1f}" if abs(value) >= 1 else f"{value:.2g}"
