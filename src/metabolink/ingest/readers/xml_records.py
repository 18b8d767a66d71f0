"""The records of a large XML file, a few megabytes at a time.

pugixml parses each piece. It has no code to fetch a DTD or to expand a declared entity.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pugixml import pugi

from metabolink.errors import InputError
from metabolink.ingest.readers.stream import MB, head_text, line_at, pieces

Element = Any  # a pugi.XMLNode, valid only until the next record is asked for

MAX_DEPTH = 64

_SEPARATOR = "\x1f"  # which XML forbids, so only a damaged text holds it
_OPTIONS = pugi.PARSE_DEFAULT | pugi.PARSE_TRIM_PCDATA | pugi.PARSE_EMBED_PCDATA
_MARKUP = re.compile(r"<!--.*?-->|<([A-Za-z_][\w.-]*:)?([A-Za-z_][\w.-]*)", re.DOTALL)


def root_tag(head: str) -> tuple[str, str]:
    """The namespace prefix, if any, and name of the first element."""
    return next(((m[1] or "", m[2]) for m in _MARKUP.finditer(head) if m[2]), ("", ""))


def records(path: Path, root: str, record: str) -> Iterator[Element]:
    """Each `record` element under `root`, or the one that is the whole document."""
    head = head_text(path)
    prefix, found = root_tag(head)
    if found not in (root, record):
        raise InputError(f"{path} is not XML with a <{root}> root. Check the file and --as.")
    if "<!ENTITY" in head:
        raise InputError(f"{path} declares XML entities, which no source does. Remove them.")
    ending = f"</{prefix}{record}>".encode()
    root_start, root_end = (b"", b"")
    if found == root:
        root_start, root_end = f"<{prefix}{root}>".encode(), f"</{prefix}{root}>".encode()

    document, too_deep = pugi.XMLDocument(), pugi.XPathQuery("/*" * (MAX_DEPTH + 1))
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
        result = document.load_buffer(text, len(text), _OPTIONS, pugi.ENCODING_UTF8)
        if not result:
            line = line_at(path, offset) + text.count(b"\n", 0, result.offset)
            raise _broken(path, line, result.description())
        if too_deep.evaluate_boolean(document):
            raise InputError(
                f"{path} nests elements over {MAX_DEPTH} deep, which no source does. "
                "Check where it came from."
            )
        for parent in document.children(root) if found == root else [document]:
            yield from parent.children(record)
        offset, is_closed = offset + len(piece), not after
    if not is_closed:
        raise _broken(path, line_at(path, offset), f"no closing </{root}>")


def _broken(path: Path, line: int, fault: str) -> InputError:
    return InputError(
        f"{path}, line {line}: the XML is cut off or corrupt ({fault}). Download or copy it again."
    )


def entries(parent: Element, *paths: str) -> list[Element]:
    """The items of a list such as `diseases/disease`, at the first of these paths that has any."""
    # pugixml's own iterator ends with a C++ exception, which costs more than a short list.
    found = []
    for path in paths:
        entry = parent.first_element_by_path(path)
        while entry:
            found.append(entry)
            entry = entry.next_sibling()
        if found:
            break
    return found


def texts(parent: Element, *paths: str) -> list[str]:
    """The distinct texts of a list's items, in order."""
    found = [entry.child_value() for entry in entries(parent, *paths)]
    return list(filter(None, dict.fromkeys(found))) if found else found


class Fields:
    """The texts at several paths, in one call, which costs a fraction of a call for each."""

    def __init__(self, paths: Mapping[str, str]) -> None:
        self._paths = paths
        self._query = pugi.XPathQuery("concat(" + f", '{_SEPARATOR}', ".join(paths.values()) + ")")

    def of(self, parent: Element) -> dict[str, Any]:
        """A missing or empty element gives None."""
        found = self._query.evaluate_string(parent).split(_SEPARATOR)
        if len(found) != len(self._paths):
            found = [pugi.XPathQuery(path).evaluate_string(parent) for path in self._paths.values()]
        return {name: text or None for name, text in zip(self._paths, found, strict=True)}


def serialised(element: Element) -> bytes:
    writer = pugi.BytesWriter()
    element.print(writer, flags=pugi.FORMAT_RAW)
    return bytes(writer.getvalue())
