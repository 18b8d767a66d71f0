"""The records of a large XML file, a megabyte or so at a time.

lxml parses each piece. It never sees a DTD, so it fetches none and expands no declared entity.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from metabolink.errors import InputError
from metabolink.formats.stream import MB, head_text, line_at, pieces
from metabolink.wording import option

Element = Any  # of lxml

MAX_DEPTH = 64

_START_TAG = re.compile(r"<!--.*?-->|<([A-Za-z_][\w.-]*:)?([A-Za-z_][\w.-]*)([^<>]*)", re.DOTALL)
_PROLOG = re.compile(rb"<(?:\?xml\s[^>]*|!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?)>", re.DOTALL)
_DEFAULT_NAMESPACE = re.compile(rb"""xmlns=(?<=\sxmlns=)(?:"[^"]*"|'[^']*')""")


def root_tag(head: str) -> tuple[str, str]:
    """The namespace prefix, if any, and name of the first element."""
    return _root(head)[:2]


def _root(head: str) -> tuple[str, str, str]:
    """The first element's prefix, name and attributes."""
    tags = ((m[1] or "", m[2], m[3]) for m in _START_TAG.finditer(head) if m[2])
    return next(tags, ("", "", ""))


def records(path: Path, root: str, record: str, unread: Sequence[str] = ()) -> Iterator[Element]:
    """Each `record` element under `root`, or the one that is the whole document.

    Elements named in `unread` may be missing from the records: cutting them out of the bytes is
    several times quicker than parsing them.
    """
    head = head_text(path)
    prefix, found, attributes = _root(head)
    if found not in (root, record):
        raise InputError(
            f"{path} is not XML with a <{root}> root. Check the file and {option('source')}."
        )
    if "<!ENTITY" in head:
        raise InputError(f"{path} declares XML entities, which no source does. Remove them.")
    ending = f"</{prefix}{record}>".encode()
    root_start, root_end = (b"", b"")
    if found == root:  # its attributes may declare namespaces that the records use
        root_start = f"<{prefix}{root} {' '.join(attributes.split())}>".encode()
        root_end = f"</{prefix}{root}>".encode()

    parser = _Parser(path, record, unread)
    offset, is_closed = 0, False
    for piece in pieces(path, ending, block_bytes=MB):  # a small tree stays in the CPU's cache
        if is_closed and piece.isspace():
            continue
        # The root is closed and opened again between pieces, so that each is a document.
        before = root_start if offset else b""
        after = root_end if piece.endswith(ending) else b""
        text = b"".join((before, piece, after))
        if prefix:  # as Python's own XML library saves a file
            text = text.replace(f"<{prefix}".encode(), b"<").replace(f"</{prefix}".encode(), b"</")
        document = parser.parse(text, offset)
        yield from document.iterfind(f"{root}/{record}" if found == root else record)
        offset, is_closed = offset + len(piece), not after
    if not is_closed:
        raise _broken(path, line_at(path, offset), f"no closing </{root}>")


class _Parser:
    """Parses the pieces of one file."""

    def __init__(self, path: Path, record: str, unread: Sequence[str]) -> None:
        from lxml import etree  # here, as every command imports the sources

        self._etree, self._path = etree, path
        self._record_end = f"</{record}>".encode()
        self._unread_start = re.compile(f"<(?:!|({'|'.join(unread)})>)".encode())
        self._parser = etree.XMLParser(
            remove_blank_text=True, remove_comments=True, remove_pis=True, collect_ids=False
        )
        self._is_too_deep = etree.XPath(f"boolean({'/*' * (MAX_DEPTH + 2)})")

    def parse(self, text: bytes, offset: int) -> Element:
        """An element that holds the piece's top elements. `offset` is its place in the file."""
        with suppress(self._etree.XMLSyntaxError):
            return self._tree(self._without_unread(text))
        try:  # uncut, so that the fault's line is right
            return self._tree(text)
        except self._etree.XMLSyntaxError as error:
            if "Excessive depth" in error.msg:
                raise self._too_deep() from None
            line = line_at(self._path, offset) + error.lineno - 1
            # lxml's own line numbers count from the start of the piece.
            raise _broken(
                self._path, line, re.sub(r",? (line|column) \d+", "", error.msg)
            ) from None

    def _tree(self, text: bytes) -> Element:
        text = _PROLOG.sub(lambda prolog: b"\n" * prolog[0].count(b"\n"), text)
        text = _DEFAULT_NAMESPACE.sub(b"", text)
        document = self._etree.fromstring(b"<piece>%b</piece>" % text, self._parser)
        if self._is_too_deep(document):
            raise self._too_deep()
        return document

    def _without_unread(self, text: bytes) -> bytes:
        kept, position, record_end = [], 0, 0
        # From a comment or CDATA section on, what looks like a tag may be none.
        while (start := self._unread_start.search(text, position)) and start[1]:
            if record_end < start.end():
                record_end = text.find(self._record_end, start.end())
            end_tag = b"</%b>" % start[1]
            end = text.find(end_tag, start.end(), max(record_end, 0))
            if end < 0:  # never cut into the next record
                break
            kept.append(text[position : start.start()])
            position = end + len(end_tag)
        return b"".join([*kept, text[position:]])

    def _too_deep(self) -> InputError:
        return InputError(
            f"{self._path} nests elements over {MAX_DEPTH} deep, which no source does. "
            "Check where it came from."
        )


def _broken(path: Path, line: int, fault: str) -> InputError:
    return InputError(
        f"{path}, line {line}: the XML is cut off or corrupt ({fault}). Download or copy it again."
    )


def text_at(parent: Element, path: str) -> str:
    """The trimmed text at a path such as `DescriptorName/String`; empty if there is none."""
    return str(parent.findtext(path, "")).strip()


def child_texts(parent: Element | None) -> dict[str, str]:
    """The trimmed text of each child that has any, by tag. Far quicker than a search for each."""
    if parent is None:
        return {}
    return {child.tag: text.strip() for child in reversed(parent) if (text := child.text)}


def texts(items: Element | None) -> list[str]:
    """The distinct texts of a list's items, in order."""
    if items is None:
        return []
    return list(filter(None, dict.fromkeys((item.text or "").strip() for item in items)))


def serialised(element: Element) -> bytes:
    from lxml import etree

    return bytes(etree.tostring(element, with_tail=False))
