"""Predictions for what is not in the graph: a structure, or a table of similarities."""

from __future__ import annotations

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from metabolink.errors import InputError
from metabolink.formats import sheet
from metabolink.formats.grid import TableSource
from metabolink.formats.numbers import parse_number
from metabolink.graphml.data import Axis, Metabolites, Resembling
from metabolink.graphml.scoring import score_pairs
from metabolink.graphml.tasks import DRUG
from metabolink.names.entities import Match, Resolver
from metabolink.notes import note
from metabolink.questions.predict.from_model import best_rows
from metabolink.questions.predict.stored import Question, Row
from metabolink.questions.stored_model import fitted_model
from metabolink.questions.workspace import Workspace
from metabolink.store.runs import Run, find_run
from metabolink.store.sides import positions
from metabolink.wording import option

VALUE_HEADINGS = ("similarity", "score", "correlation", "value", "r")


def by_structure(
    workspace: Workspace, run: Run, smiles: str, questions: list[Question]
) -> list[Row]:
    from rdkit import Chem, rdBase
    from rdkit.Chem.rdMolDescriptors import CalcMolFormula

    smiles = smiles.strip()
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles) if len(smiles.split()) == 1 else None
        if molecule is None:
            raise InputError(f"'{smiles}' is not valid SMILES. Quote it for the shell.")
        key = Chem.MolToInchiKey(molecule)
    for same in workspace.finder.metabolites.match(key).entities if key else ():
        note(f"HMDB has this compound: {same}. {option('metabolite')} draws on more.")
    model = fitted_model(workspace, run)
    fitted = model.data_.rows
    assert isinstance(fitted, Metabolites)
    compound = replace(
        fitted,
        ids=[smiles],
        names=[""],
        smiles=[smiles],
        formulas=[CalcMolFormula(molecule)],
        classes=[""],
        synonyms=[""],
        genes=csr_array((1, fitted.genes.shape[1]), dtype=np.float32),
        pathways=csr_array((1, fitted.pathways.shape[1]), dtype=np.float32),
    )
    if run.model != "evidence":
        raise InputError(
            f"{run.model} does not read structures. Use {option('model', 'evidence')}."
        )
    column = positions(model.data_.columns.ids)
    rows = []
    for question in questions:
        if question.target and question.target.id not in column:
            raise InputError(f"Neither this compound nor {question.target.name} has a known link.")
        only = np.array([column[question.target.id]]) if question.target else None
        rows += best_rows(score_pairs(model, compound, only), replace(question, allowed=None))
    return [row | {"metabolite": smiles} for row in rows]


def by_similarity(
    workspace: Workspace, path: TableSource, model_name: str | None, question: Question
) -> tuple[Run, list[Row]]:
    """Known drugs or measures down the first column, and a column for each new one."""
    table = sheet.read_sheet(path, ("drug", "measure", "name", *VALUE_HEADINGS))
    header, lines = _names_first(table)
    if len(header) < 2:
        raise InputError(f"{path}: give known drugs or measures, and beside them the similarities.")
    finder, texts = workspace.finder, [line.cells[0] for line in lines]
    kinds: list[tuple[Axis, Resolver]] = [("columns", finder.drugs), ("rows", finder.measures)]
    axis, resolver, matches = max(
        ((axis, resolver, resolver.match_all(texts)) for axis, resolver in kinds),
        key=lambda kind: sum(bool(match.entities) for match in kind[2].values()),
    )
    run = find_run(workspace.graph, DRUG.name, model_name)
    model = fitted_model(workspace, run)
    position = positions(model.data_.side(axis).ids)
    similarity = np.zeros((len(header) - 1, len(position)))
    seen: dict[int, int] = {}
    for line in lines:
        where = f"{path}, line {line.line}"
        column = _column(where, resolver, matches[line.cells[0]], position)
        if seen.setdefault(column, line.line) != line.line:
            raise InputError(f"{where}: '{line.cells[0]}' is on line {seen[column]} too. Keep one.")
        similarity[:, column] = [_similarity(where, cell) for cell in line.cells[1:]]
    names = [Path(path.name).stem if h.lower() in ("", *VALUE_HEADINGS) else h for h in header[1:]]
    if not similarity.any(axis=1).all():
        raise InputError(f"{path}: a column has no similarity but zero, so nothing can be said.")
    rows = []
    for name, own in zip(names, similarity, strict=True):
        new = Resembling([name], [name], own[None])
        pairs = score_pairs(model, new) if axis == "rows" else score_pairs(model, columns=new)
        rows += best_rows(pairs, question)
    return run, rows


def _names_first(table: sheet.Sheet) -> tuple[list[str], list[sheet.Row]]:
    """The header and rows, without empty columns. A first row with numbers is no header."""
    header, rows = table.header, table.rows
    if any(_number(cell) is not None for cell in header):
        header, rows = [""] * len(header), [sheet.Row(table.header_line or 1, header), *rows]
    filled = [n for n in range(len(header)) if any(row.cells[n] for row in rows)]
    filled.sort(key=lambda n: any(_number(row.cells[n]) is not None for row in rows))
    kept = [sheet.Row(line, [cells[n] for n in filled]) for line, cells in rows]
    return [header[n] for n in filled], kept


def _column(where: str, resolver: Resolver, match: Match, position: dict[str, int]) -> int:
    if len(match.entities) != 1:
        raise InputError(f"{where}: {resolver.problem(match)}")
    if match.entities[0].id not in position:
        raise InputError(f"{where}: the model was not trained on '{match.text}'. Leave it out.")
    return position[match.entities[0].id]


def _similarity(where: str, cell: str) -> float:
    value = _number(cell or "0")
    if value is None or not math.isfinite(value) or abs(value) > 1:
        raise InputError(f"{where}: '{cell}' is no similarity. Give a number from -1 to 1.")
    return value


def _number(cell: str) -> float | None:
    # No similarity has thousands, so a comma can only be a decimal one.
    return parse_number(cell, frozenset("," if "," in cell else "."))
