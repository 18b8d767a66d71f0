"""A run's scores as a table or a matrix: all of them, or those of some targets or metabolites."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from metabolink.graph.connection import Graph
from metabolink.graphml.data import Array, Dataset, Side
from metabolink.graphml.evidence.reasons import best_reasons
from metabolink.graphml.models.base import Model
from metabolink.graphml.ranking import cells_of, ranks, rounded
from metabolink.graphml.scoring import ScoredPairs
from metabolink.notes import note
from metabolink.questions.export.tables import (
    About,
    Matrix,
    about_sources,
    repeated,
    table_of_records,
)
from metabolink.questions.found import Found
from metabolink.questions.predict.from_model import score_asked
from metabolink.questions.stored_model import fitted_model
from metabolink.questions.workspace import Workspace
from metabolink.store.links import predicted_link_rows, rejected_pairs
from metabolink.store.runs import Run
from metabolink.store.sides import positions


@dataclass(frozen=True)
class _Block:
    """Pairs that were scored together."""

    pairs: ScoredPairs
    rows: Array  # the positions of those that were asked for
    rejected: Array  # rows x columns


def scores(
    workspace: Workspace,
    run: Run,
    as_matrix: bool,
    top: int | None,
    metabolites: Sequence[Found] = (),
    targets: Sequence[Found] = (),
) -> tuple[pa.Table | Matrix, About]:
    """All but rejected pairs, known ones too; or with `top`, the best new ones and their reasons.

    Those are each target's best, or each named metabolite's.
    """
    about = about_sources(dict(release.partition(": ")[::2] for release in run.releases)) | {
        "run": run.id,
        "model": run.model,
        "settings": run.settings,
        "seed": run.seed,
        "command": run.command,
    }
    if top and top <= run.top and not (metabolites or targets):
        return _stored(workspace.graph, run, top), about
    blocks = list(_blocks(workspace.graph, fitted_model(workspace, run), metabolites, targets))
    if any(block.pairs.basis != "links" for block in blocks):
        note("A name that you gave has no link in this run, so its scores are rough.")
    if as_matrix:
        return _matrix(blocks), about
    tables = [_table(block, run, top, per_metabolite=bool(metabolites)) for block in blocks]
    return pa.concat_tables(tables), about


def _stored(graph: Graph, run: Run, top: int) -> pa.Table:
    if stale := run.staleness(graph):
        note(stale)
    table = table_of_records(predicted_link_rows(graph, run, top))
    table = table.drop_columns(["reason", "basis"]).append_column("reason", table["reason"])
    return table.sort_by([("target_id", "ascending"), ("rank", "ascending")])


def _blocks(
    graph: Graph, model: Model, metabolites: Sequence[Found], targets: Sequence[Found]
) -> Iterator[_Block]:
    """The run's own metabolites are scored together, and each that it lacks on its own."""
    rejected, fitted = rejected_pairs(graph), set(model.data_.rows.ids)
    asked = {one.id: one for one in metabolites}
    groups: list[Found | None] = [one for one in asked.values() if one.id not in fitted]
    if not asked or not fitted.isdisjoint(asked):
        groups.insert(0, None)
    seen = set()  # twins are scored as one
    columns: Sequence[Found | None] = targets
    for target in columns or [None]:
        for metabolite in groups:
            pairs = score_asked(graph, model, metabolite, target)
            if (key := (metabolite, pairs.columns.ids[0])) not in seen:
                seen.add(key)
                rows = np.flatnonzero([not asked or one in asked for one in pairs.rows.ids])
                no_links = csr_array(pairs.scores.shape)
                cells = Dataset(model.data_.task, pairs.rows, pairs.columns, no_links)
                yield _Block(pairs, rows, cells_of(cells, rejected))


def _table(block: _Block, run: Run, top: int | None, per_metabolite: bool) -> pa.Table:
    """Target by target, the best first."""
    pairs, values = block.pairs, block.pairs.scores
    not_new = pairs.known | block.rejected
    rank = ranks(values, not_new)
    of_asked = values[block.rows] if per_metabolite else values
    order = block.rows.astype(np.int32)[np.argsort(-of_asked.T, axis=1, kind="stable")]
    rows, columns = order.ravel(), np.arange(len(order), dtype=np.int32).repeat(len(block.rows))
    if top or block.rejected.any():
        wanted = ~block.rejected
        if top:
            in_list = rank.copy()
            if per_metabolite:
                in_list[block.rows] = ranks(of_asked.T, not_new[block.rows].T).T
            wanted = (in_list > 0) & (in_list <= top)
        kept = wanted[rows, columns]
        rows, columns = rows[kept], columns[kept]
    place = rank[rows, columns]
    table = {
        "metabolite_id": repeated(pairs.rows.ids, rows),
        "metabolite": repeated(pairs.rows.names, rows),
        "target_id": repeated(pairs.columns.ids, columns),
        "target": repeated(pairs.columns.names, columns),
        "score": rounded(values[rows, columns]),
        # A metabolite that is scored on its own has no place among the others.
        "rank": pa.array(place, mask=(place == 0) | pairs.has_new_rows),
        "known": place == 0,
        "model": repeated([run.model], np.zeros(len(rows), np.int8)),
    } | pairs.directions(rows, columns)
    if top:
        table["reason"] = pa.array(best_reasons(pairs, rows, columns), pa.string())
    return pa.table(table)


def _matrix(blocks: list[_Block]) -> Matrix:
    sides = [(block.pairs.rows, block.rows) for block in blocks]
    row_names = {side.ids[row]: side.names[row] for side, rows in sides for row in rows}
    column_names = {
        one: name
        for block in blocks
        for one, name in zip(block.pairs.columns.ids, block.pairs.columns.names, strict=True)
    }
    row_at, column_at = positions(row_names), positions(column_names)
    values = np.empty((len(row_at), len(column_at)), blocks[0].pairs.scores.dtype)
    for block in blocks:
        rows = [row_at[block.pairs.rows.ids[row]] for row in block.rows]
        columns = [column_at[one] for one in block.pairs.columns.ids]
        own = np.where(block.rejected, np.nan, block.pairs.scores)
        values[np.ix_(rows, columns)] = own[block.rows]
    labels = (Side(list(names), list(names.values())) for names in (row_names, column_names))
    return Matrix(values, *labels)
