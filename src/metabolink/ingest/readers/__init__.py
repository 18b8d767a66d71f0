"""One reader for each source: a file in, tables out, and no database."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from metabolink.errors import InputError

if TYPE_CHECKING:
    from metabolink.formats.grid import TableSource
    from metabolink.store.tables import Tables

# kind -> module and function. A module is imported only when its kind is read.
READERS = {
    "hmdb": ("hmdb", "read_metabolites"),
    "hmdb-links": ("hmdb", "read_disease_links"),
    "medic": ("ctd", "read_medic"),
    "mesh-trees": ("mesh", "read_trees"),
    "mesh-descriptors": ("mesh", "read_descriptors"),
    "mesh-supplements": ("mesh", "read_supplements"),
    "go": ("go", "read_ontology"),
    "go-annotations": ("go", "read_annotations"),
    "ctd-genes-curated": ("ctd_genes", "read_curated"),
    "ctd-genes-full": ("ctd_genes", "read_full"),
    "ctd-go": ("ctd", "read_processes"),
    "ctd-chemicals": ("ctd", "read_chemicals"),
    "atlas": ("atlas", "read_atlas"),
    "links": ("links", "read_links"),
}


class UnknownFileError(InputError):
    """A file is whole, as far as can be told, but is no source and no table."""


@dataclass(frozen=True)
class ReadOptions:
    metabolite_column: str | None = None
    target_column: str | None = None
    inferred_genes: int | None = 50  # kept for each term of CTD's full file; None keeps all
    sheet: str | None = None
    where: str | None = None


def recognise(path: Path) -> str:
    """The slot that a file belongs in, or "links" for a user's table, judged by its content."""
    from metabolink.ingest.readers.formats import kind_of

    return kind_of(path)


def read(path: TableSource, kind: str, options: ReadOptions | None = None) -> Tables:
    """Parse and check a whole file. Several threads may each read their own."""
    if kind not in READERS:
        raise InputError(f"There is no source {kind!r}. Choose from {', '.join(READERS)}.")
    module, function = READERS[kind]
    reader = getattr(import_module(f"{__name__}.{module}"), function)
    try:
        content: Tables = reader(path, options or ReadOptions())
    except UnicodeDecodeError:
        raise InputError(
            f"{path} holds bytes that are not UTF-8 text. Save it as UTF-8, or download it again."
        ) from None
    if not content.records:
        raise InputError(f"{path} holds no records. Check that it is the whole file.")
    content.left_out = +content.left_out  # without the reasons that never applied
    return content
