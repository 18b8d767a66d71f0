"""A file's content as a stream of UTF-8, however it was packed or saved."""

from __future__ import annotations

import bz2
import csv
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, TypeVar

from isal import igzip, isal_zlib

from metabolink.errors import InputError
from metabolink.progress import progress

T = TypeVar("T")

MB = 1 << 20
HEAD_BYTES = MB // 4
BLOCK_BYTES = 4 * MB
MAX_RECORD_BYTES = 128 * MB  # one XML record or line
MAX_UNPACKED_BYTES = 100_000 * MB
MAX_PACKING_RATIO = 500  # applies past MAX_RECORD_BYTES
MAX_WHOLE_BYTES = 512 * MB  # a file that is held in memory at once

ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
ZIP_MAGIC = b"PK\x03\x04"
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": igzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGE: tuple[Any, ...] = (
    OSError,
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
    isal_zlib.error,
    lzma.LZMAError,
)


# The limit is the whole process's, so every reader that uses csv gets it from here.
csv.field_size_limit(MAX_RECORD_BYTES)


@dataclass(frozen=True)
class MemoryFile:
    """A file that is not on disk, such as an upload."""

    name: str
    content: bytes = field(repr=False)

    def __str__(self) -> str:
        return self.name

    def open(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(io.BytesIO(self.content))


File = Path | MemoryFile


@contextmanager
def opened(path: File) -> Iterator[io.BufferedReader]:
    """The file as it is stored. Any failure to read or unpack it becomes an InputError."""
    with ExitStack() as stack:
        try:
            stored = stack.enter_context(path.open("rb"))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        try:
            yield stored
        except _DAMAGE as error:
            raise InputError(
                f"{path} is cut off or corrupt ({error}). Download or copy it again."
            ) from None


def _unpacked(stored: io.BufferedReader, path: File) -> IO[bytes]:
    stream: Any = stored
    if stored.peek(8).startswith(ZIP_MAGIC):
        stream = _only_member(zipfile.ZipFile(stored), path)
    for _ in range(2):  # a browser sometimes packs a .gz once more
        start = stream.peek(8)
        for magic, unpack in _UNPACKERS.items():
            if start.startswith(magic):
                stream = unpack(stream)
    return stream  # type: ignore[no-any-return]


def _only_member(archive: zipfile.ZipFile, path: File) -> IO[bytes]:
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not Path(member.filename).name.startswith(".")
    ]
    if len(members) != 1:
        raise InputError(f"{path} holds {len(members)} files, not one. Unzip it and load those.")
    check_unpacked_size(path, members[0].file_size, members[0].compress_size)
    try:
        return archive.open(members[0])
    except RuntimeError:  # encrypted, or packed by a method that Python lacks
        raise InputError(f"{path} cannot be unzipped here. Unzip it and load that.") from None


def check_unpacked_size(path: File, unpacked: int, packed: int) -> None:
    if unpacked > min(MAX_UNPACKED_BYTES, max(MAX_RECORD_BYTES, MAX_PACKING_RATIO * packed)):
        raise InputError(
            f"{path} unpacks to over {MAX_PACKING_RATIO} times its size or over "
            f"{MAX_UNPACKED_BYTES // MB:,} MB, which no source does. Check where it came from."
        )


def first_bytes(path: File, count: int = HEAD_BYTES) -> bytes:
    with opened(path) as stored:
        return _unpacked(stored, path).read(count)


def whole_bytes(path: File) -> bytes:
    content = bytearray()
    with opened(path) as stored:
        stream = _unpacked(stored, path)
        while block := stream.read(BLOCK_BYTES):
            content += block
            check_unpacked_size(path, len(content), stored.tell())
            check_whole_size(path, len(content))
    return bytes(content)


def check_whole_size(path: File, size: int) -> None:
    if size > MAX_WHOLE_BYTES:
        raise InputError(
            f"{path} holds over {MAX_WHOLE_BYTES // MB} MB, the limit for this kind of file. "
            "Save only the rows and columns that are needed."
        )


def is_binary(start: bytes) -> bool:
    """Text holds no zero byte, except in UTF-16 and UTF-32, which open with a byte-order mark."""
    return b"\0" in start and not start.startswith((b"\xff\xfe", b"\xfe\xff"))


def encoding_of(content: bytes, path: File) -> str:
    """The first of ENCODINGS that fits. The library's own ranking reads a lone β as Î²."""
    import charset_normalizer  # here, as every command imports the sources

    fitting = charset_normalizer.from_bytes(
        content,
        cp_isolation=ENCODINGS,
        threshold=100,  # chemical names and ids look like noise to the default
        preemptive_behaviour=False,
    )
    match = min(fitting, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if match is None:
        raise InputError(f"{path} is not text in a known encoding. Save it as UTF-8.")
    return "utf_8_sig" if match.encoding == "utf_8" and match.bom else match.encoding


def _whole_characters(start: bytes) -> bytes:
    return start if len(start) < HEAD_BYTES else start.rstrip(bytes(range(128, 256)))


def head_text(path: Path) -> str:
    """The start of a file, with every line break as a newline."""
    start = _whole_characters(first_bytes(path))
    return io.TextIOWrapper(io.BytesIO(start), encoding_of(start, path)).read()


def ahead(items: Generator[T]) -> Generator[T]:
    """Make each item in another thread while the caller works on the one before."""
    with closing(items), ThreadPoolExecutor(1) as maker:
        upcoming = maker.submit(next, items, None)
        while (item := upcoming.result()) is not None:
            upcoming = maker.submit(next, items, None)
            yield item


def _blocks(path: Path, advance: Callable[[float], None], size: int) -> Generator[bytes]:
    start = _whole_characters(first_bytes(path))
    encoding = encoding_of(start, path)
    is_ready = encoding == "utf_8" and b"\r" not in start
    with opened(path) as stored:
        stream = _unpacked(stored, path)
        text = io.TextIOWrapper(stream, encoding)
        unpacked = shown = 0
        while block := stream.read(size) if is_ready else text.read(size).encode():
            unpacked += len(block)
            check_unpacked_size(path, unpacked, stored.tell())
            advance(stored.tell() - shown)
            shown = stored.tell()
            yield block


def pieces(path: Path, ending: bytes = b"\n", block_bytes: int = BLOCK_BYTES) -> Iterator[bytes]:
    """The content, with progress, in pieces that end with `ending`, and then whatever is left."""
    with opened(path) as stored:
        size = stored.seek(0, io.SEEK_END)
    with progress(f"Reading {path.name}", size) as advance:
        pending = bytearray()
        for block in ahead(_blocks(path, advance, min(block_bytes, BLOCK_BYTES))):
            # An ending that straddles two blocks is passed over: the piece runs on to the next.
            last = block.rfind(ending)
            if len(pending) + (block.find(ending) if last >= 0 else len(block)) > MAX_RECORD_BYTES:
                raise too_long(path)
            if last >= 0:
                end = last + len(ending)
                yield b"".join((pending, memoryview(block)[:end]))
                pending = bytearray(block[end:])
            else:
                pending += block
        if pending:
            yield bytes(pending)


def too_long(path: File) -> InputError:
    return InputError(
        f"{path} has a record or line of over {MAX_RECORD_BYTES // MB} MB, the limit. "
        "Check where it came from."
    )


def line_at(path: Path, offset: int) -> int:
    """The line of a byte of `pieces`. Reading again for an error spares every good file a count."""
    line = 1
    for block in _blocks(path, lambda amount: None, BLOCK_BYTES):
        line += block.count(b"\n", 0, offset)
        offset -= len(block)
        if offset <= 0:
            break
    return line
