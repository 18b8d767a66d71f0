"""From the paths that a user gave to one file for each slot."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from metabolink.errors import InputError
from metabolink.formats.grid import TableSource
from metabolink.ingest.source import ReadOptions
from metabolink.ingest.sources import SOURCES, UnknownFileError, recognise
from metabolink.notes import note
from metabolink.store.schema import SLOTS
from metabolink.wording import option

NOT_DATA = {".md", ".pdf", ".part", ".crdownload", ".md5", ".sha256", ".ini", ".db"}


@dataclass(frozen=True)
class Load:
    path: TableSource
    slot: str
    kind: str  # the name of its Source, which is the slot unless the user names the file
    options: ReadOptions

    @cached_property
    def checksum(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    @property
    def read_with(self) -> str | None:
        """The options that change what this reader makes of the same bytes."""
        choices = SOURCES[self.kind].choices(self.options)
        return json.dumps(choices) if choices else None


def plan(
    paths: Sequence[TableSource], source: str | None, name: str | None, options: ReadOptions
) -> list[Load]:
    if source is not None and source not in (*SLOTS, "links"):
        raise InputError(f"'{source}' is no source. Choose from: {', '.join(SLOTS)}, links.")
    on_disk = {f.resolve(): f for path in paths if isinstance(path, Path) for f in _files(path)}
    files = [*on_disk.values(), *(path for path in paths if not isinstance(path, Path))]
    if len(files) > 1 and (name is not None or source):
        raise InputError(f"{option('name')} and {option('source')} take one file at a time.")
    loads: dict[str, Load] = {}
    for file in files:
        named_columns = len(files) == 1 and (options.metabolite_column or options.target_column)
        if not isinstance(file, Path) and source not in (None, "links"):
            raise InputError(f"{file} can only be a table of links. Give {source} as a path.")
        try:
            kind = source or (
                recognise(file) if isinstance(file, Path) and not named_columns else "links"
            )
        except UnknownFileError:
            if file in paths or not file.name.lower().endswith(".txt"):
                raise
            note(f"Passing over {file}: not a data file.")
            continue
        load = _load(file, kind, name, options)
        if load.slot in loads:
            raise InputError(
                f"{loads[load.slot].path} and {file} are both '{load.slot}', a slot for one.\n"
                f"Give only one of them, or load links under another {option('name')}."
            )
        loads[load.slot] = load
    if not loads:
        raise InputError(f"No data files in {', '.join(map(str, paths)) or 'an empty list'}.")
    if all(load.kind != "links" for load in loads.values()):
        for parameter, choice in (("sheet", options.sheet), ("where", options.where)):
            if choice is not None:
                raise InputError(f"{option(parameter)} is for a table of links, and none is given.")
    return list(loads.values())


def _files(path: Path) -> Iterator[Path]:
    if path.is_dir():
        for inner in sorted(path.iterdir()):
            if inner.name.startswith((".", "~$", "__MACOSX")):
                continue
            if inner.suffix.lower() in NOT_DATA or inner.stem.upper() in ("README", "LICENSE"):
                note(f"Passing over {inner}: not a data file.")
            else:
                yield from _files(inner)
    elif path.is_file():
        yield path
    else:
        raise InputError(f"{path}: no such file or folder.")


def _load(file: TableSource, kind: str, name: str | None, options: ReadOptions) -> Load:
    source = SOURCES[kind]
    if source.has_slot and name in (None, kind):
        return Load(file, kind, kind, options)
    if source.has_slot and not source.when_named:
        raise InputError(
            f"{file} is {kind}. {option('name')} is for tables of links and HMDB files."
        )
    stem = Path(re.sub(r"\.(gz|zip|bz2|xz)$", "", file.name)).stem
    slot = (stem if name is None else name).strip()
    if slot.lower() in SLOTS or not slot.isprintable() or slot[:1] in ("", "_"):
        raise InputError(
            f"{file}: the name '{slot}' is reserved. Give another with {option('name')}."
        )
    return Load(file, slot, (source.when_named or source).name, options)
