"""Fills a template, or gives one of the page's tables or figures if the address asks for that."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PurePath
from typing import Annotated, Any, Literal, get_args
from urllib.parse import quote, urlencode

from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader

from metabolink import __version__
from metabolink.api import KnowledgeGraph
from metabolink.errors import MetabolinkError
from metabolink.figures.panel_report import VERDICTS
from metabolink.figures.source_names import SOURCES, source_name
from metabolink.figures.templates import signed
from metabolink.web import messages, publishers
from metabolink.web.tables import Table, records
from metabolink.wording import counted, decimal

Kind = Literal["disease", "metabolite", "gene", "drug", "measure"]

# RDKit's drawings have style attributes.
FIGURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; sandbox"


async def _database(request: Request) -> KnowledgeGraph:
    kg: KnowledgeGraph = request.app.state.kg
    return kg


Database = Annotated[KnowledgeGraph, Depends(_database)]


def path_of(request: Request) -> str:
    """Without the root that the pages stand under."""
    return str(request.scope["path"].removeprefix(request.app.state.root))


def page_of(request: Request, kind: str, entity_id: str) -> str | None:
    is_shown = kind in get_args(Kind)
    return f"{request.app.state.root}/{kind}/{quote(entity_id, safe='')}" if is_shown else None


def redirect(request: Request, path: str) -> Response:
    return RedirectResponse(request.app.state.root + path, 303)


def trained(kg: KnowledgeGraph, notes: Sequence[str] = ()) -> dict[str, Any]:
    """`render`'s model and notes, for a page whose own answer says nothing of the models."""
    try:
        runs = records(kg.status("runs"))
    except MetabolinkError as error:
        return {"model": None, "notes": [str(error)]}
    stale = [
        f"The {run['task']} model {run['model']} is stale: {run['detail']}"
        for run in runs
        if run["state"] == "stale"
    ]
    models = ", ".join(dict.fromkeys(run["model"] for run in runs))
    return {"model": models or "none trained", "notes": [*stale, *notes]}


def render(
    request: Request,
    template: str,
    tables: Sequence[Table] = (),
    figures: Mapping[str, str | None] | None = None,
    notes: Sequence[str] = (),
    status: int = 200,
    **values: Any,
) -> Response:
    by_name, figures = {table.name: table for table in tables}, figures or {}
    if status == 200 and (wanted := request.query_params.get("download")):
        return _download(wanted, by_name, figures)
    db, notes = request.app.state.kg.name, list(dict.fromkeys(notes))
    page = _TEMPLATES.get_template(f"{template}.html").render(
        db=db,
        short_db=PurePath(db).name,
        root=(root := request.app.state.root),
        path=path_of(request),
        page_of=partial(page_of, request),
        query=request.query_params,
        here=partial(_address, request),
        said=partial(messages.for_page, db=db, root=root),
        tables=by_name,
        figures=figures,
        warnings=[note for note in notes if messages.is_warning(note)],
        notes=[note for note in notes if not messages.is_warning(note)],
        status=status,
        **values,
    )
    return HTMLResponse(page, status)


def _download(
    name: str, tables: Mapping[str, Table], figures: Mapping[str, str | None]
) -> Response:
    if name in tables:
        headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
        return Response(tables[name].as_csv(), headers=headers, media_type="text/csv")
    if not figures.get(name):
        raise HTTPException(404, "This page has no such table or figure.")
    headers = {
        "Content-Disposition": f'attachment; filename="{name}.svg"',
        "Content-Security-Policy": FIGURE_POLICY,
    }
    return Response(figures[name], headers=headers, media_type="image/svg+xml")


def _address(request: Request, **changes: object) -> str:
    """This page's address, with other values for some of its parameters. None drops one."""
    query = {key: value for key, value in {**request.query_params, **changes}.items() if value}
    return f"?{urlencode(query)}"


_TEMPLATES = Environment(
    loader=PackageLoader("metabolink.web"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: "" if value is None else value,
)
_TEMPLATES.filters.update(
    counted=counted,
    decimal=decimal,
    signed=signed,
    thousands="{:,}".format,
    fluids=messages.fluids,
    formula=messages.formula,
    sentences=messages.sentences,
    source_name=source_name,
)
_TEMPLATES.globals.update(
    labels=messages.LABELS,
    address_at=publishers.address_at,
    sources=SOURCES,
    atc_groups=publishers.ATC_GROUPS,
    meanings=VERDICTS,
    version=__version__,
    zip=zip,
)
