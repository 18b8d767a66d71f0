"""The pages' answers as JSON. Each route is one method of the Python API."""

from __future__ import annotations

from typing import Annotated, Any, Literal

import pandas as pd
from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from metabolink.web.panel_pages import Uploaded
from metabolink.web.rendering import Database, Kind
from metabolink.web.tables import records
from metabolink.web.uploads import FILE_FIELDS, Upload, read_form

router = APIRouter()

Top = Annotated[int, Field(ge=1)]
_FILE = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "required": ["file"], "properties": dict.fromkeys(FILE_FIELDS, _FILE)}


class Answer(BaseModel):
    """Beside these stands whatever else the Python result has in its `attrs`."""

    model_config = ConfigDict(extra="allow")

    database: str
    rows: list[dict[str, Any]] = Field(description="With the columns of the Python result.")
    notes: list[str]


class Prediction(BaseModel):
    model_config = ConfigDict(extra="forbid")

    disease: str | None = None
    gene: str | None = None
    drug: str | None = None
    metabolite: str | None = None
    measure: str | None = None
    top: Top | None = None
    known: bool = False
    model: str | None = None
    biospecimen: str | None = None
    merge_near_copies: bool = False
    token: str | None = Field(None, exclude=True)


class Panel(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sample: str | None = None
    values: Literal["z", "log", "raw", "list"] | None = None
    groups: str | None = None
    control: str | None = None
    case: str | None = None
    where: str | None = None
    effect: str | None = None
    biospecimen: str | None = None
    disease: str | None = None
    column: str | None = None
    sheet: str | None = None
    top: Top = Field(10, exclude=True)
    matches: bool = Field(False, exclude=True)
    token: str | None = Field(None, exclude=True)


def _answer(kg: Database, result: pd.DataFrame) -> Answer:
    return Answer(database=kg.name, rows=records(result), **result.attrs)


@router.get("/status")
def status(kg: Database, section: str | None = None) -> Answer:
    """What the database holds: sources, unplaced, mappings, edits or runs."""
    return _answer(kg, kg.status(section))


@router.get("/search")
def search(kg: Database, q: str, kind: Kind | None = None, top: Top = 10) -> Answer:
    """The diseases, metabolites, genes, drugs and measures that a text names or begins."""
    return _answer(kg, kg.search(q, kind=kind, top=top))


@router.get("/links")
def links(kg: Database, name: str, kind: Kind | None = None) -> Answer:
    """An entity's known links, and its facts as `entity`."""
    return _answer(kg, kg.links(name, kind=kind))


@router.get("/predict")
def predict(kg: Database, asked: Annotated[Prediction, Query()]) -> Answer:
    """New links, best first."""
    return _answer(kg, kg.predict(**asked.model_dump()))


@router.get("/explain")
def explain(
    kg: Database,
    metabolite: str,
    target: str,
    kind: Kind | None = None,
    model: str | None = None,
    top: Top = 5,
) -> Answer:
    """A pair's reasons, and their paths as `drawings`."""
    return _answer(kg, kg.explain(metabolite, target, kind=kind, model=model, top=top))


@router.post(
    "/panel", openapi_extra={"requestBody": {"content": {"multipart/form-data": {"schema": _FORM}}}}
)
async def upload(request: Request) -> dict[str, str]:
    """Keep a file in memory, and return its `upload_id`."""
    new = await Upload.of(await read_form(request))
    request.app.state.uploads.add(new)
    return {"upload_id": new.id}


@router.get("/panel/{upload_id}")
def panel(kg: Database, upload: Uploaded, asked: Annotated[Panel, Query()]) -> Answer:
    """An upload's ranking, or with `matches` how its names are matched."""
    options = asked.model_dump(exclude_none=True)
    result = (
        upload.matches(kg, options) if asked.matches else upload.ranking(kg, options, asked.top)
    )
    return _answer(kg, result)
