"""A study's findings beside what is known and predicted of one disease."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from metabolink.graphml.panel.markers import DIRECTIONS, SIGNS, Link
from metabolink.questions.panel.knowledge import Marker
from metabolink.questions.panel.matching import Panel

COLUMNS = (
    *("metabolite_id", "metabolite", "effect", "expected", "verdict", "score", "source"),
    "reason",
)
VERDICTS = (
    *("confirms", "contradicts", "known", "predicted", "unexpected", "unchanged"),
    "not measured",
)

Row = dict[str, Any]


class Predicted(NamedTuple):
    metabolite_id: str
    metabolite: str
    score: float
    direction: str | None
    reason: str | None
    model: str


def verdicts(
    panel: Panel,
    sample: int,
    links: Sequence[Link],
    predictions: Sequence[Predicted],
    markers: Mapping[str, Marker],
    fluid: str,
) -> list[Row]:
    """A row for each analyte with a value, and for each known or predicted one without."""

    def measured(parts: Sequence[str]) -> list[int]:
        return [n for n in panel.holding(parts) if not math.isnan(panel.z[n, sample])]

    links_of: dict[int, list[Link]] = defaultdict(list)
    class_links_of: dict[int, list[Link]] = defaultdict(list)
    unmeasured_links = defaultdict(list)
    for link in links:
        marker = markers[link.marker]
        if not marker.below:
            for n in (analytes := measured(marker.parts)):
                (class_links_of if marker.is_class else links_of)[n].append(link)
            if not analytes and not marker.is_class:
                unmeasured_links[link.marker].append(link)
    predicted_of: dict[int, Predicted] = {}
    unmeasured = []
    for predicted in sorted(predictions, key=lambda predicted: -predicted.score):
        for n in (analytes := measured([predicted.metabolite_id])):
            predicted_of.setdefault(n, predicted)
        if not analytes:
            identity = {
                "metabolite_id": predicted.metabolite_id,
                "metabolite": predicted.metabolite,
            }
            unmeasured.append(identity | _as_predicted(predicted))

    rows: list[Row] = []
    for n, analyte in enumerate(panel.analytes):
        if math.isnan(panel.z[n, sample]):
            continue
        effect = math.nan if panel.effect is None else float(panel.effect[n, sample])
        row: Row = {"metabolite_id": ";".join(analyte.ids) or None, "metabolite": analyte.name}
        row |= _judged(effect, links_of[n] or class_links_of[n], predicted_of.get(n), fluid)
        if class_links_of[n] and not links_of[n]:
            row["reason"] += f", as one of the {markers[class_links_of[n][0].marker].name.lower()}"
        rows.append(row if panel.altered[n, sample] else row | {"verdict": "unchanged"})
    rows.sort(key=lambda row: (VERDICTS.index(row["verdict"]), -abs(row["effect"] or 0)))

    for one, own in sorted(unmeasured_links.items(), key=lambda pair: -len(pair[1])):
        identity = {"metabolite_id": one, "metabolite": markers[one].name}
        unmeasured.append(identity | _as_known(own, fluid))
    return rows + [row | {"verdict": "not measured"} for row in unmeasured]


def _judged(effect: float, links: Sequence[Link], predicted: Predicted | None, fluid: str) -> Row:
    """The verdict, were the analyte altered."""
    sign = 0 if math.isnan(effect) else (effect > 0) - (effect < 0)
    row: Row = {"effect": None if math.isnan(effect) else effect}
    if links:
        signs = _signs(links, fluid)
        if sign and list(signs) == [sign]:
            verdict = "confirms"
        else:
            # Blood and urine can move opposite ways, so another fluid contradicts nothing.
            verdict = "contradicts" if sign and signs == {-sign: None} else "known"
        return row | _as_known(links, fluid) | {"verdict": verdict}
    if predicted is None:
        return row | {"verdict": "unexpected"}
    is_opposite = sign * SIGNS.get(predicted.direction or "", 0) < 0
    return (
        row | _as_predicted(predicted) | {"verdict": "unexpected" if is_opposite else "predicted"}
    )


def _signs(links: Sequence[Link], fluid: str) -> dict[int, str | None]:
    """What holds for this fluid, or else for another, which is then named."""
    signs = [pair for link in links for pair in link.signs(fluid).items()]
    return {sign: None for sign, elsewhere in signs if not elsewhere} or dict(signs)


def _as_known(links: Sequence[Link], fluid: str) -> Row:
    signs = _signs(links, fluid)
    ways = [DIRECTIONS[sign] + (f" in {where}" if where else "") for sign, where in signs.items()]
    return {
        "expected": "both" if len(signs) > 1 else next(map(DIRECTIONS.get, signs), None),
        "source": "; ".join(sorted({link.source for link in links})),
        "reason": f"Known to be {' or '.join(ways) or 'altered'}",
    }


def _as_predicted(predicted: Predicted) -> Row:
    return {
        "expected": predicted.direction,
        "score": predicted.score,
        "source": predicted.model,
        "reason": predicted.reason,
    }
