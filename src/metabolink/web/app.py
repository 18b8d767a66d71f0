"""Puts the routes together, and turns errors into pages or JSON."""

from __future__ import annotations

from contextlib import suppress

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from metabolink import __version__
from metabolink.api import KnowledgeGraph
from metabolink.errors import (
    DatabaseError,
    InputError,
    MetabolinkError,
    NameNotResolvedError,
    UnfinishedChangeError,
)
from metabolink.web import json_api, pages, panel_pages
from metabolink.web.rendering import path_of, render, trained
from metabolink.web.uploads import Uploads

HEADINGS = {404: "Not found", 500: "Something went wrong", 503: "The database is not ready"}
RETRY_SECONDS = "2"


def create_app(kg: KnowledgeGraph, root: str) -> FastAPI:
    """Its links begin with the path `root`. Programs may leave that out."""
    app = FastAPI(
        title="metabolink",
        version=__version__,
        description="Send the printed link's token as `Authorization: Bearer TOKEN`.",
        openapi_url="/api/openapi.json",
        docs_url=None,  # these two load scripts from outside
        redoc_url=None,
        root_path_in_servers=False,
    )
    app.state.kg, app.state.root, app.state.uploads = kg, root, Uploads()
    app.mount("/static", StaticFiles(packages=[("metabolink.web", "static")]))
    app.include_router(json_api.router, prefix="/api")
    for router in (panel_pages.router, pages.router):
        app.include_router(router, include_in_schema=False)
    for kind in (MetabolinkError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _problem)
    return app


def _problem(request: Request, error: Exception) -> Response:
    status, message = _status_and_message(error)
    is_passing = isinstance(error, UnfinishedChangeError)
    if path_of(request).startswith("/api/"):
        choices = {key: vars(error)[key] for key in ("parameter", "choices") if key in vars(error)}
        headers = {"Retry-After": RETRY_SECONDS} if is_passing else {}
        return JSONResponse({"error": message, **choices}, status, headers)
    model = None
    if not isinstance(error, DatabaseError):  # asking again would take as long to fail
        with suppress(Exception):  # the first error is the one to show
            model = trained(request.app.state.kg)["model"]
    heading = "Waiting for a load" if is_passing else HEADINGS.get(status, "That did not work")
    values = {"heading": heading, "message": message, "model": model, "is_passing": is_passing}
    page = render(request, "problem", (), None, (), status, **values)
    if is_passing:
        page.headers["Refresh"] = RETRY_SECONDS
    return page


def _status_and_message(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            return 422, "\n".join(f"{one['loc'][-1]}: {one['msg']}." for one in error.errors())
        case NameNotResolvedError():
            return 404, str(error)
        case InputError():
            return 400, str(error)
        case MetabolinkError():
            return 503, str(error)
    return 500, f"Unexpected {type(error).__name__}. The terminal shows where it arose."
