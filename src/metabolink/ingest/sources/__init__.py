"""The sources, one module each. Whatever lists sources is derived from those registered here."""

import re
from pathlib import Path

from metabolink.errors import InputError
from metabolink.formats.grid import TableSource
from metabolink.formats.stream import first_bytes, head_text, is_binary
from metabolink.formats.workbook import is_workbook
from metabolink.ingest.source import Head, Publication, ReadOptions, Source
from metabolink.ingest.sources import (
    atlas,
    ctd_chemicals,
    ctd_genes,
    ctd_go,
    diem,
    go,
    go_annotations,
    hmdb,
    hpo,
    hpo_annotations,
    hpo_genes,
    human_gem,
    medic,
    mesh,
    mondo,
    user_links,
)
from metabolink.store.schema import SLOTS, declare
from metabolink.store.tables import Tables

SOURCES: dict[str, Source] = {}

_HTML = re.compile(r"<(!doctype html|html|head|body|script|meta|title|h1|div)\b", re.IGNORECASE)


def register(source: Source) -> None:
    SOURCES[source.name] = source
    declare(source)
    if source.when_named:
        register(source.when_named)


# In order of precedence: where two give the same node, the earlier one's properties win.
register(hmdb.SOURCE)
register(medic.SOURCE)
register(mesh.DESCRIPTORS)
register(mesh.SUPPLEMENTS)
register(mesh.TREES)
register(go.SOURCE)
register(go_annotations.SOURCE)
register(ctd_genes.CURATED)
register(ctd_genes.FULL)
register(ctd_go.SOURCE)
register(ctd_chemicals.SOURCE)
register(atlas.SOURCE)
register(human_gem.SOURCE)
register(mondo.SOURCE)
register(hpo.SOURCE)
register(hpo_annotations.SOURCE)
register(hpo_genes.SOURCE)
register(diem.SOURCE)
register(user_links.SOURCE)


class UnknownFileError(InputError):
    """A file is whole, as far as can be told, but is no source and no table."""


class WebPageError(InputError):
    """A site sent a page in place of the file."""


def publications() -> dict[str, Publication]:
    return {name: source.publication for name, source in SOURCES.items() if source.publication}


def recognise(path: Path) -> str:
    """The name of the source that a file is, judged by its content."""
    head = _head(path)
    if found := next((name for name in SLOTS if SOURCES[name].recognise(head)), None):
        return found
    if _HTML.search(head.xml):
        raise WebPageError(
            f"{path} is a web page, not data: the site sent it in place of the file. "
            "Download the file again in a browser."
        )
    for source in SOURCES.values():
        for pattern, what in source.lookalikes.items():
            if re.search(pattern, head.text or head.xml, re.MULTILINE):
                raise InputError(f"{path} is {what}.")
    if user_links.SOURCE.recognise(head):
        return user_links.SOURCE.name
    raise UnknownFileError(
        f"{path} is not a known kind of file. Give a table of links, or: {', '.join(SLOTS)}."
    )


def _head(path: Path) -> Head:
    if is_workbook(path):
        return Head(path, is_workbook=True)
    start = first_bytes(path)
    if is_binary(start):
        return Head(path, start)
    text = head_text(path).lstrip()
    if not text:
        raise InputError(f"{path} is empty. Download or save it again.")
    return Head(path, start, xml=text) if text.startswith("<") else Head(path, start, text)


def read(path: TableSource, kind: str, options: ReadOptions | None = None) -> Tables:
    """Parse and check a whole file as this source. Several threads may each read their own."""
    try:
        content = SOURCES[kind].read(path, options or ReadOptions())
    except UnicodeDecodeError:
        raise InputError(
            f"{path} holds bytes that are not UTF-8 text. Save it as UTF-8, or download it again."
        ) from None
    if not content.records:
        raise InputError(f"{path} holds no records. Check that it is the whole file.")
    content.left_out = +content.left_out  # without the reasons that never applied
    return content
