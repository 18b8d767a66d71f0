"""The drug-metabolite atlas, as the MATLAB file that the ILMF authors published."""

from __future__ import annotations

import io
import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from metabolink.errors import InputError
from metabolink.formats.stream import whole_bytes
from metabolink.ingest.metabolites import loaded_metabolites
from metabolink.ingest.readers.columns import links
from metabolink.ingest.source import Publication, ReadOptions, Source, Step
from metabolink.names.measures import measure_table
from metabolink.progress import progress
from metabolink.store.source_tables import Key, Store
from metabolink.store.tables import Tables, table, table_of_rows
from metabolink.wording import call

MEASURES = "Measure-MEASURES-Metabolite"
_MEASURE_SIMILARITIES = {
    "correlation": "met_corr",
    "microbe": "met_sp_sim",
    "pathway": "met_pwy_sim",
}
# label -> the fields of its matrix, of that matrix's measures, and of its own names
_SIDE_TABLES = {
    "Microbe": ("met_sp_inter", "metname_in_metspasso", "spname_in_metspasso"),
    "MicrobialPathway": ("met_pwy_inter", "metname_in_metpwyasso", "pwyname_in_metpwyasso"),
}


class _Struct:
    """The file's one struct, DATA. Its fields are checked as they are taken."""

    def __init__(self, path: Path) -> None:
        import scipy.io

        self.path, content = path, whole_bytes(path)
        try:
            variables = scipy.io.loadmat(io.BytesIO(content), simplify_cells=True)
        except NotImplementedError:
            raise InputError(f"{path} is in MATLAB's 7.3 format. Save it with -v7.") from None
        except Exception as error:  # SciPy has no one error for a damaged file
            raise InputError(
                f"{path} is cut off, corrupt or no MATLAB file ({error}). Download it again."
            ) from None
        struct = variables.get("DATA")
        self.fields: dict[str, Any] = struct if isinstance(struct, dict) else variables

    def _fault(self, field: str, expected: str) -> InputError:
        return InputError(
            f"{self.path} is not the drug-metabolite atlas: DATA.{field} should be {expected}. "
            f"Fetch it with: {call('download', 'atlas')}"
        )

    def labels(self, field: str) -> list[str]:
        cells = np.ravel(self.fields.get(field, 0))
        labels = [cell.strip() if isinstance(cell, str) else "" for cell in cells]
        if not all(labels) or len(set(labels)) < len(labels):
            raise self._fault(field, "a list of distinct names")
        return labels

    def matrix(self, field: str, rows: list[str], columns: list[str]) -> NDArray[np.float64]:
        shape, values = (len(rows), len(columns)), np.asarray(self.fields.get(field, ""))
        fits = values.shape == tuple(size for size in shape if size != 1)  # as SciPy squeezes it
        if not fits or values.dtype.kind not in "biuf" or not np.isfinite(values).all():
            raise self._fault(field, f"{shape[0]} by {shape[1]} numbers")
        return values.reshape(shape).astype(np.float64)


def read_atlas(path: Path, options: ReadOptions) -> Tables:
    with progress(f"Reading {path.name}"):
        struct = _Struct(path)
    drugs, screened = struct.labels("drug_name"), struct.labels("met_name")
    tested = struct.matrix("interaction", drugs, screened)
    tables = _links("Measure-ASSOCIATED_WITH-Drug", tested.T, screened, drugs)
    tables["Drug"] = table_of_rows("Drug", [_drug(label) for label in drugs])
    tables |= _correlations(struct, "Drug", drugs, {"correlation": "drug_corr"})
    tables |= _correlations(struct, "Measure", screened, _MEASURE_SIMILARITIES)

    measures = dict.fromkeys(screened, True)
    for label, (matrix, measure_field, name_field) in _SIDE_TABLES.items():
        if matrix in struct.fields:
            rows, columns = struct.labels(measure_field), struct.labels(name_field)
            measures |= {row: False for row in rows if row not in measures}
            # A species is labelled with its whole lineage, a pathway with its MetaCyc id.
            names = [c.rpartition("s__")[2].replace("_", " ") if "s__" in c else c for c in columns]
            tables[label] = table(label, {"id": columns, "name": names})
            co_occurring = struct.matrix(matrix, rows, columns)
            tables |= _links(f"Measure-CO_OCCURS_WITH-{label}", co_occurring, rows, columns)
    tables["Measure"] = table_of_rows("Measure", measure_table(measures).to_pylist())
    return Tables(tables, int(np.count_nonzero(tested)), _release(path), Counter())


def _release(path: Path) -> str | None:
    stamp = re.search(rb"Created on: \w+ (\w+) +(\d+) [\d:]+ (\d{4})", whole_bytes(path)[:116])
    return b" ".join(stamp.group(2, 1, 3)).decode() if stamp else None


def _drug(label: str) -> dict[str, str | None]:
    has_group = re.match(r"[A-Z]_.", label)
    name = label[2:] if has_group else label
    return {"id": label, "name": name, "atc_group": label[0] if has_group else None}


def _links(
    name: str, matrix: NDArray[np.float64], rows: list[str], columns: list[str]
) -> dict[str, pa.Table]:
    starts, ends = np.nonzero(matrix)
    return {name: links(name, [rows[i] for i in starts], [columns[j] for j in ends])}


def _correlations(
    struct: _Struct, label: str, ids: list[str], fields: dict[str, str]
) -> dict[str, pa.Table]:
    name, rows = f"{label}-CORRELATES_WITH-{label}", []
    for kind, field in fields.items():
        if field in struct.fields:
            upper = np.triu(struct.matrix(field, ids, ids), 1)
            rows += [
                {"start": ids[i], "end": ids[j], "kind": kind, "score": upper[i, j]}
                for i, j in np.argwhere(upper).tolist()
            ]
    return {name: table_of_rows(name, rows)}


def place_measures(store: Store) -> dict[Key, pa.Table]:
    measures = store.table("atlas", "Measure").select(["id", "hmdb_id"]).drop_null().to_pylist()
    if not measures:
        return {}
    resolver = loaded_metabolites(store)
    matches = resolver.match_all(measure["hmdb_id"] for measure in measures)
    links = [
        {"start": measure["id"], "end": found[0].id}
        for measure in measures
        if len(found := matches[measure["hmdb_id"]].entities) == 1
    ]
    return {("atlas", MEASURES): table_of_rows(MEASURES, links)}


SOURCE = Source(
    name="atlas",
    publication=Publication(
        "Drug-metabolite atlas",
        "https://raw.githubusercontent.com/chonghua-1983/ILMF/"
        "c4ded654cd4119c1c514137054df070ba33f09a4/met_drug.mat",
        megabytes=0.2,
        sha256="aa9a8bd3a7bc512c90722fc0a2b2eaf4fea8c23b2cce8eaae48d910e6360e21d",
    ),
    licence="No licence known; ask its authors before passing it on",
    limits_sharing=True,
    recognise=lambda head: head.start.startswith(b"MATLAB"),
    read=read_atlas,
    steps=(Step("measures", place_measures, {"Metabolite", "Measure"}),),
    supplies={"drug": ("correlations",)},
)
