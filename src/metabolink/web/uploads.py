"""Users' files, which are kept in memory and nowhere else."""

from __future__ import annotations

import io
import secrets
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from fastapi import HTTPException, Request
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from metabolink.api import KnowledgeGraph
from metabolink.errors import InputError
from metabolink.web.answers import Answers
from metabolink.web.messages import LABELS

LIMIT_MB = 50  # for one request
TOTAL_MB = 500
MB = 1_000_000
FILE_FIELDS = ("file", "groups", "background")  # also keywords of `panel`
OPTIONS = [keyword for keyword in LABELS if keyword != "background"]
_FOR_READING = ("sheet", "column", "where", "effect", "values")


class _InMemory(MultiPartParser):
    spool_max_size = 2 * LIMIT_MB * MB  # Starlette moves a larger file to disk


async def read_form(request: Request) -> FormData:
    """The server reads no more than the stated length, so that is all there is to check."""
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        raise HTTPException(411, "Send the form with its Content-Length.")
    if int(length) > LIMIT_MB * MB:
        raise HTTPException(
            413,
            f"The page takes up to {LIMIT_MB} MB. The command `panel` takes more.",
        )
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        raise HTTPException(415, "Send the form as multipart/form-data.")
    parser = _InMemory(
        request.headers, request.stream(), max_files=len(FILE_FIELDS), max_part_size=LIMIT_MB * MB
    )
    try:
        return await parser.parse()
    except (MultiPartException, ValueError) as error:
        raise HTTPException(400, f"The form cannot be read: {error}") from None


@dataclass
class Upload:
    files: dict[str, tuple[str, bytes]]  # by field: the name and the content
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    corrections: dict[str, str | None] = field(default_factory=dict)
    _answers: Answers = field(default_factory=Answers)  # they go when the upload does

    @classmethod
    async def of(cls, form: FormData) -> Upload:
        """Typed names stand in for a file."""
        files = {}
        for key in FILE_FIELDS:
            if isinstance(part := form.get(key), UploadFile) and part.filename:
                files[key] = part.filename, await part.read()
        if isinstance(typed := form.get("names"), str) and typed.strip():
            files.setdefault("file", ("typed names.txt", typed.encode()))
        if "file" not in files:
            raise InputError("Choose a file, or type some names.")
        return cls(files)

    @property
    def name(self) -> str:
        return self.files["file"][0]

    def matches(self, kg: KnowledgeGraph, options: dict[str, str]) -> pd.DataFrame:
        """It needs no choice of samples, so it also tells what there is to choose."""
        kept: dict[str, Any] = {key: options[key] for key in _FOR_READING if key in options}
        if "groups" in self.files or options.keys() & {"sample", "groups", "control", "case"}:
            kept["sample"] = "all"  # columns of numbers could be a table of results too
        return self._panel(kg, ["file"], kept | {"matches": True})

    def ranking(self, kg: KnowledgeGraph, options: dict[str, str], top: int) -> pd.DataFrame:
        # `panel` would take any other text for the path of a file on this machine.
        groups = options.get("groups")
        if groups and groups not in self.matches(kg, options).attrs.get("groups", {}):
            raise InputError(f"{self.name} has no column of groups called {groups!r}.")
        return self._panel(kg, list(self.files), {**options, "top": top})

    def _panel(self, kg: KnowledgeGraph, files: list[str], options: dict[str, Any]) -> pd.DataFrame:
        """Sorting or paging an answer does not work it out again."""
        options = options | {"rename": self.corrections}

        def ask() -> pd.DataFrame:
            given: dict[str, Any] = {key: self._open(key) for key in files} | options
            return kg.panel(**given)

        return self._answers.get(options, ask, kg.workspace.version)

    def _open(self, key: str) -> io.BytesIO:
        name, content = self.files[key]
        file = io.BytesIO(content)
        file.name = name
        return file


class Uploads(dict[str, Upload]):
    def __missing__(self, key: str) -> Upload:
        raise HTTPException(
            404, "That file is no longer here: uploads go when the page is stopped. Drop it again."
        )

    def add(self, upload: Upload) -> None:
        held = (content for one in (*self.values(), upload) for _, content in one.files.values())
        if sum(map(len, held)) > TOTAL_MB * MB:
            raise HTTPException(413, f"The page holds up to {TOTAL_MB} MB. Remove some files.")
        self[upload.id] = upload
