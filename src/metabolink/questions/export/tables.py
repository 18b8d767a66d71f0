"""Links and similarities as tables or labelled matrices, with where they came from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metabolink import __version__
from metabolink.errors import InputError
from metabolink.formats.writers import About as About
from metabolink.graph.connection import Graph
from metabolink.graphml.data import Array, Axis, Side
from metabolink.graphml.similarity import similarities
from metabolink.graphml.tasks import TASKS
from metabolink.notes import note
from metabolink.questions.workspace import Workspace
from metabolink.store.edits import describe_edits
from metabolink.store.extraction import extract
from metabolink.store.inputs import link_sources, sources_read
from metabolink.store.links import known_link_rows
from metabolink.store.metabolites import IDENTIFIERS, identifiers_of
from metabolink.store.sources import release_of
from metabolink.wording import option

LARGEST_SIMILARITY = 10_000
# By name, such as "diseases" or "measures": the task, and the axis of its matrix.
SIDES: dict[str, tuple[str, Axis]] = {
    **{f"{task.target_label.lower()}s": (task.name, "columns") for task in TASKS.values()},
    **{f"{task.row_label.lower()}s": (task.name, "rows") for task in TASKS.values()},
}


@dataclass
class Matrix:
    values: Array
    rows: Side
    columns: Side

    def table(self) -> pa.Table:
        """Two columns label the rows; the others are headed by their ids."""
        arrays = [self.rows.ids, self.rows.names, *np.asfortranarray(self.values).T]
        columns = [pa.array(one, from_pandas=True) for one in arrays]  # NaN is an empty cell
        return pa.table(columns, ["id", "name", *self.columns.ids])

    def labels(self, of_rows: dict[str, pa.Array]) -> dict[str, Sequence[str]]:
        """Both sides' ids and names, and further columns about the rows."""
        return {
            "row_ids": self.rows.ids,
            "row_names": self.rows.names,
            "column_ids": self.columns.ids,
            "column_names": self.columns.names,
        } | {f"row_{name}": [v or "" for v in c.to_pylist()] for name, c in of_rows.items()}


def links(
    graph: Graph, task: str, names: Sequence[str], as_matrix: bool
) -> tuple[pa.Table | Matrix, About]:
    if as_matrix:
        data = extract(graph, task, names)
        matrix = Matrix(data.links.astype(np.int8).toarray(), data.rows, data.columns)
        return matrix, about_sources(data.sources)
    sources = link_sources(graph, task, names)
    read = sources_read(graph, task, sources)
    table = table_of_records(known_link_rows(graph, task, names))
    about = about_sources({name: release_of(read[name]) for name in sources})
    if edits := describe_edits(graph):  # or the file would pass for the sources' own links
        note("\n".join(edits))
        about["edits"] = " ".join(edits)
    return table, about


def similarity(
    workspace: Workspace,
    task: str,
    of: str | None,
    kind: str | None,
    names: Sequence[str],
    exclude: Sequence[str],
) -> tuple[Matrix, About]:
    """Without `of`, the first side that has this kind: the targets, then the others."""
    if of is not None and of not in SIDES:
        raise InputError(f"{option('of')} is one of: {', '.join(SIDES)}.")
    task = SIDES[of][0] if of else task
    data = extract(workspace.graph, task, names, workspace.finder.target_ids(task, exclude))
    sides = {name: axis for name, (own, axis) in SIDES.items() if own == data.task}
    offered = {name: similarities(data, axis) for name, axis in sides.items() if of in (None, name)}
    side = next((name for name, kinds in offered.items() if kind in kinds), None)
    if side is None or kind is None:
        choices = "; ".join(
            f"{option('of', name)}: {', '.join(kinds)}" for name, kinds in offered.items()
        )
        raise InputError(f"Choose a {option('kind')} of similarity. {choices}.")
    entities = data.side(sides[side])
    if len(entities) > LARGEST_SIMILARITY:
        raise InputError(
            f"{len(entities):,} {side} are more than one matrix may have ({LARGEST_SIMILARITY:,}). "
            f"Choose fewer with {option('links')}, or {option('exclude')} the largest disease."
        )
    matrix = Matrix(np.asarray(offered[side][kind](), np.float32), entities, entities)
    return matrix, about_sources(data.sources) | {"kind": kind, "of": side}


def identifiers(graph: Graph, content: pa.Table | Matrix) -> dict[str, pa.Array]:
    """The InChIKey, formula and KEGG id of each row's metabolite or measured compound."""
    first = content.rows.ids if isinstance(content, Matrix) else content[0].combine_chunks()
    ids = pc.dictionary_encode(first)
    found = identifiers_of(graph, ids.dictionary.to_pylist())
    return {
        name: repeated([row[position] for row in found], ids.indices)
        for position, name in enumerate(IDENTIFIERS)
    }


def table_of_records(records: Sequence[Any]) -> pa.Table:
    if not records:
        raise InputError("There is nothing to export.")
    return pa.table(list(map(pa.array, zip(*records, strict=True))), records[0].keys())


def repeated(texts: Sequence[str | None], positions: Any) -> pa.DictionaryArray:
    """Each distinct text is held once, which matters with millions of rows."""
    return pa.array(texts, pa.string()).dictionary_encode().take(positions)


def about_sources(releases: dict[str, str]) -> About:
    return {"metabolink": __version__, "sources": releases}
