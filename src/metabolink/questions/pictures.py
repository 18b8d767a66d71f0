"""What `browse` opens on: a query, under a caption that says what it draws and leaves out."""

from __future__ import annotations

import re
from dataclasses import dataclass

from metabolink.errors import InputError, NotReadyError
from metabolink.graph.connection import Graph
from metabolink.graphml.paths import LINKED_TO, Node, Path
from metabolink.graphml.tasks import task_of
from metabolink.notes import note
from metabolink.questions.found import Found
from metabolink.questions.predict.request import best_links
from metabolink.questions.predict.tested_pairs import with_tested
from metabolink.questions.workspace import Workspace
from metabolink.store.drawing import captioned, drawing, predicted_link
from metabolink.store.neighbourhood import is_stored, known_neighbours, star_query
from metabolink.store.runs import Run, find_run
from metabolink.store.support import Row
from metabolink.wording import counted, option

# Browser's layout pushes further neighbours into a second ring, whose arrows pass behind the first.
NEIGHBOURS_DRAWN = 9
PREDICTED_DRAWN = 5
REASONS_DRAWN = 2  # one on each side of the link; a third gets tangled


@dataclass(frozen=True)
class Picture:
    caption: list[str]
    cypher: str

    @property
    def query(self) -> str:
        return captioned(self.cypher, self.caption)


def picture(workspace: Workspace, name: str | None, why: str | None) -> Picture | None:
    if name is None:
        if why is not None:
            raise InputError(f"{option('why')} needs the disease or drug too. Give its name.")
        return None
    entity = workspace.finder.anything(name)
    if why is None:
        return _links(workspace, entity)
    pair = (entity.id, why) if _is_compound(entity) else (why, entity.id)
    return _reasons(workspace, *pair)


def _links(workspace: Workspace, entity: Found) -> Picture:
    """The entity with the first rows of `predict`, and as many known links as there is room for."""
    graph, task = workspace.graph, task_of(entity.label)
    other, other_label = (
        ("target", task.target_label) if _is_compound(entity) else ("metabolite", task.row_label)
    )
    try:
        run = find_run(graph, task.name)
        rows = with_tested(graph, run, best_links(workspace, run, entity, PREDICTED_DRAWN))
        model, predicted = run.model, _about_predictions(graph, run, entity, rows, other)
    except (InputError, NotReadyError) as problem:
        note(str(problem))
        cause = re.split(r"\.\s", str(problem))[0].rstrip(".")  # without the advice
        rows, model, predicted = [], "", [f"No predictions. {cause}."]
    room = NEIGHBOURS_DRAWN - len(rows)
    best = [row[f"{other}_id"] for row in rows]
    return Picture(
        [f"{entity.name}.", *predicted, _about_known(graph, entity, room)],
        star_query(entity.label, entity.id, room, model, other_label, best),
    )


def _about_predictions(
    graph: Graph, run: Run, entity: Found, rows: list[Row], other: str
) -> list[str]:
    unstored = [
        f"{row[other]} ({_score(row)})"
        for row in rows
        if entity.id not in (row["metabolite_id"], row["target_id"])  # scored as its twin
        or not is_stored(graph, run, row["metabolite_id"], row["target_id"])
    ]
    best = f"{counted(len(rows), 'best new link')} by the model {run.model}"
    lines = [f"Thick orange: its {best}, with their scores."] if len(unstored) < len(rows) else []
    if unstored:
        which = "Some of them" if lines else f"Its {best}"
        lines.append(f"{which} are not stored, so they have no arrow: {', '.join(unstored)}.")
    if "atlas" in run.links and (tested := sum(row["tested"] for row in rows)):
        lines.append(f"The atlas tested {tested} of these pairs: not significant.")
    return (lines or ["It has no new link to predict."]) + _staleness(graph, run)


def _about_known(graph: Graph, entity: Found, room: int) -> str:
    count = known_neighbours(graph, entity.label, entity.id)
    noun = "related term or gene" if entity.label == "DiseaseTerm" else "known link"
    if not count:
        return f"It has no {noun}."
    links = counted(count, noun).replace("term or genes", "terms and genes")
    if count <= room:
        return f"Thin grey: its {links}."
    return f"Thin grey: {room} of its {links}, those with most sources first, then by name."


def _reasons(workspace: Workspace, metabolite: str, target: str) -> Picture:
    """The pair with the paths of its strongest reasons, as `explain` gives them."""
    from metabolink.questions.explain import explain, named_pair

    graph, ends = workspace.graph, named_pair(workspace.finder, metabolite, target)
    run = find_run(graph, task_of(ends[1].label).name)
    rows = explain(workspace, metabolite, target, None, REASONS_DRAWN + 1)
    pair, reasons = rows[0], [row for row in rows if row["kind"] != "known link"][:REASONS_DRAWN]
    start = Node(ends[0].label, pair["metabolite_id"], pair["metabolite"])
    end = Node(ends[1].label, pair["target_id"], pair["target"])
    link: Path
    if pair["known"]:
        link, about = (start, LINKED_TO, end), "It is a known link."
    elif is_stored(graph, run, pair["metabolite_id"], pair["target_id"]):
        link, about = predicted_link(start, run.model, end), "Thick orange: the predicted link."
    else:
        link, about = (start,), "The pair was scored just now, so it has no arrow of its own."
    caption = [
        f"{start.name} and {end.name}: score {_score(pair)}, by the model {run.model}.",
        f"{about} Thin grey: the paths of its strongest reasons, at most {REASONS_DRAWN}.",
        *(f"({number}) {row['reason']}." for number, row in enumerate(reasons, 1)),
        *_staleness(graph, run),
    ]
    paths = [path for row in reasons for path in row["paths"]]
    return Picture(caption, drawing([(start,), (end,), *paths, link]))  # the pair's ends come first


def _is_compound(entity: Found) -> bool:
    return entity.label == task_of(entity.label).row_label


def _score(row: Row) -> str:
    return ", ".join(filter(None, [f"{row['score']:.3g}", row["direction"]]))


def _staleness(graph: Graph, run: Run) -> list[str]:
    changed = ", ".join(run.changed_sources(graph))
    return [f"The scores are stale: {changed} changed since training."] if changed else []
