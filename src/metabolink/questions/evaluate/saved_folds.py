"""Folds as files for a method in another language, and that method's scores read back."""

from __future__ import annotations

import csv
import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from metabolink.errors import InputError
from metabolink.files import OutputFile
from metabolink.formats.spreadsheet_text import as_text
from metabolink.graphml.data import Array, Dataset, Side
from metabolink.graphml.evaluation.comparison import Result
from metabolink.graphml.evaluation.metrics import assess
from metabolink.graphml.evaluation.splits import Fold
from metabolink.graphml.evaluation.study import Study
from metabolink.graphml.evaluation.trials import Outcome
from metabolink.notes import note
from metabolink.wording import option

MANIFEST = "folds.json"
_PAIR = ("metabolite_id", "target_id")
_DELIMITERS = {".tsv": "\t", ".csv": ","}


def save_folds(folder: Path, study: Study, command: str, replace: bool) -> list[dict[str, Any]]:
    """Writes both sides' ids, and each fold's training and hidden links. Lists the folds."""
    data, folds = study.data, study.folds
    digest = _digest(data, folds)
    if (folder / MANIFEST).exists() and _manifest(folder)["digest"] != digest:
        # Not even with `replace`: the scores of the old folds would pass for the new ones'.
        raise InputError(f"{folder} holds other folds already. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    stems = [_stem(role, fold) for fold in folds for role in ("train", "hidden")]
    files = {
        stem: OutputFile(folder / f"{stem}.tsv", replace)
        for stem in ("metabolites", "targets", *stems)
    }
    manifest = OutputFile(folder / MANIFEST, replace)
    for name, side in (("metabolites", data.rows), ("targets", data.columns)):
        _write(files[name], ("id", "name"), zip(side.ids, side.names, strict=True))
    for fold in folds:
        for role, links in (("train", fold.train), ("hidden", fold.hidden)):
            positions = zip(*links.nonzero(), strict=True)
            pairs = ((data.rows.ids[i], data.columns.ids[j]) for i, j in positions)
            _write(files[_stem(role, fold)], _PAIR, pairs)
    with manifest.writing() as draft:
        draft.write_text(json.dumps({"command": command, "digest": digest}, indent=1) + "\n")
    return [
        {"repeat": fold.repeat, "fold": fold.number, "train": fold.train.nnz}
        | {"hidden": fold.hidden.nnz, "file": str(folder / f"{_stem('train', fold)}.tsv")}
        for fold in folds
    ]


def assess_saved_scores(folder: Path, study: Study) -> Result:
    """Reads scores-REPEAT-FOLD.tsv or .csv for each fold, from the folder of the saved folds."""
    data, folds, manifest = study.data, study.folds, _manifest(folder)
    if manifest["digest"] != _digest(data, folds):
        # On other folds the method would be tested on links that it was trained on.
        raise InputError(
            f"The folds in {folder} are not this run's. Use the same links and options as: "
            f"{manifest['command']}"
        )
    outcomes = [Outcome(assess(_read_scores(folder, data, fold), fold), np.nan) for fold in folds]
    return Result(folder.resolve().name, None, outcomes)


def _stem(role: str, fold: Fold) -> str:
    return f"{role}-{fold.repeat}-{fold.number}"


def _digest(data: Dataset, folds: Sequence[Fold]) -> str:
    digest = hashlib.sha256(json.dumps([data.rows.ids, data.columns.ids]).encode())
    for fold in folds:
        for part in (fold.train.nonzero(), fold.hidden.nonzero(), fold.tested):
            digest.update(np.asarray(part, "<i8").tobytes())
    return digest.hexdigest()


def _manifest(folder: Path) -> dict[str, str]:
    try:
        saved = json.loads((folder / MANIFEST).read_bytes())
        return {key: saved[key] for key in ("command", "digest")}
    except (OSError, ValueError, LookupError, TypeError):
        raise InputError(
            f"{folder} has no readable {MANIFEST}. "
            f"Name the folder that {option('save_folds')} wrote."
        ) from None


def _write(output: OutputFile, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    with output.writing() as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(header)
        writer.writerows(map(as_text, row) for row in rows)


def _read_scores(folder: Path, data: Dataset, fold: Fold) -> Array:
    paths = [folder / (_stem("scores", fold) + extension) for extension in _DELIMITERS]
    found = [path for path in paths if path.is_file()]
    if len(found) != 1:
        raise InputError(f"Write this fold's scores to either {paths[0]} or {paths[1].name}.")
    [path] = found
    types = dict.fromkeys(_PAIR, pa.string()) | {"score": pa.float64()}
    try:
        table = pyarrow.csv.read_csv(
            path,
            parse_options=pyarrow.csv.ParseOptions(delimiter=_DELIMITERS[path.suffix]),
            convert_options=pyarrow.csv.ConvertOptions(
                column_types=types, include_columns=[*types]
            ),
        )
    except pa.ArrowException as error:
        separator = "tabs" if path.suffix == ".tsv" else "commas"
        raise InputError(
            f"{path}: {str(error).splitlines()[0][:120]}.\nIt needs the columns "
            f"{', '.join(types)}, in UTF-8 with {separator} between them."
        ) from error
    if not len(table):
        raise InputError(f"{path} has no scores. Write one line for each pair.")
    rows, columns = (
        _positions(path, table[name], side)
        for name, side in zip(_PAIR, (data.rows, data.columns), strict=True)
    )
    values = table["score"].to_numpy()
    if (blank := np.flatnonzero(np.isnan(values))).size:
        raise InputError(f"{path}, line {blank[0] + 2}: the score is missing. Leave the line out.")
    scores = np.full(data.links.shape, -np.inf)
    scores[rows, columns] = values
    if (twice := np.flatnonzero(scores[rows, columns] != values)).size:
        raise InputError(f"{path}, line {twice[0] + 2}: this pair has another score further on.")
    unscored = np.isneginf(scores) & fold.tested
    unscored[fold.train.nonzero()] = False
    if unscored.any():
        note(f"{path.name}: {unscored.sum():,} tested pairs have no score, and tie for last.")
    return scores


def _positions(path: Path, ids: pa.ChunkedArray, side: Side) -> Array:
    known = {form: i for i, own in enumerate(side.ids) for form in (as_text(own), own)}
    encoded = ids.combine_chunks().dictionary_encode()
    lookup = np.array([known.get(text.strip(), -1) for text in encoded.dictionary.to_pylist()], int)
    positions: Array = lookup[encoded.indices.to_numpy()]
    if (unknown := np.flatnonzero(positions < 0)).size:
        raise InputError(
            f"{path}, line {unknown[0] + 2}: {ids[unknown[0]].as_py()!r} is not an id of these "
            "folds. Use those in metabolites.tsv and targets.tsv."
        )
    return positions
