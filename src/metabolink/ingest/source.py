"""What a module in `sources` says about its source."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from metabolink.store.schema import SourceSchema
from metabolink.store.source_tables import Key, Store
from metabolink.store.tables import Tables


@dataclass(frozen=True)
class Head:
    """The start of a file, by which its source is recognised."""

    path: Path
    start: bytes = b""  # unpacked; empty for a workbook
    text: str = ""  # empty unless the file is text other than XML
    xml: str = ""  # empty unless the file is XML
    is_workbook: bool = False


@dataclass(frozen=True)
class ReadOptions:
    metabolite_column: str | None = None
    target_column: str | None = None
    inferred_genes: int | None = 50  # kept for each term of CTD's full file; None keeps all
    sheet: str | None = None
    where: str | None = None


@dataclass(frozen=True)
class Copy:
    """Where someone other than the publisher offers the file."""

    owner: str
    address: str


@dataclass(frozen=True)
class Publication:
    title: str
    address: str  # `{year}` stands for a yearly edition
    megabytes: float  # roughly, as downloaded
    by_default: bool = True  # fetched when no source is named
    sha256: str | None = None  # for a file that never changes
    copy: Copy | None = None  # tried if the publisher's own cannot be had
    save_as: str | None = None

    @property
    def file_name(self) -> str:
        return self.save_as or self.address.rpartition("/")[2]


@dataclass(frozen=True)
class Step:
    """A linking step: it makes tables that need more than one source's rows.

    When one comes to place the same rows differently, raise LINKING_VERSION in store/sources.py.
    """

    name: str  # stored with its tables, so never change it
    run: Callable[[Store], dict[Key, pa.Table]]
    reads: set[str]  # it runs again when one of these tables has changed
    # It reads no other tables, and no step reads its own, so it can run beside the later steps.
    stands_alone: bool = False


@dataclass(frozen=True, kw_only=True)
class Source(SourceSchema):
    """Import a slow library inside the function that needs it: every command imports a source."""

    recognise: Callable[[Head], object]  # true for this source's file; it may also refuse one
    read: Callable[[Any, ReadOptions], Tables]
    publication: Publication | None = None
    licence: str | None = None
    limits_sharing: bool = False
    steps: tuple[Step, ...] = ()
    task: str | None = None  # needed only if a step makes its known links from rows of its own
    # Of the options, those that change what `read` makes of the same bytes.
    choices: Callable[[ReadOptions], Mapping[str, object]] = lambda options: {}
    # Files that are easily fetched in its place: a pattern in their text -> what they are.
    lookalikes: Mapping[str, str] = field(default_factory=dict)
    when_named: Source | None = None  # reads the same file under a name of the user's
