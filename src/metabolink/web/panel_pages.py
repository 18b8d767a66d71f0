"""From a dropped file to its ranking, in three steps. The address holds the choices."""

from __future__ import annotations

from collections import defaultdict
from typing import Annotated, Any
from urllib.parse import urlencode

import pandas as pd
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import RedirectResponse

from metabolink.api import KnowledgeGraph
from metabolink.errors import InputError
from metabolink.figures.panel_report import marker_plot
from metabolink.web.rendering import Database, render, trained
from metabolink.web.tables import Table
from metabolink.web.uploads import LIMIT_MB, OPTIONS, Upload, read_form

router = APIRouter(prefix="/panel")

RANKED, MOST_RANKED = 10, 1000
LEAVE_OUT = "-"


async def _upload(request: Request, upload_id: str) -> Upload:
    upload: Upload = request.app.state.uploads[upload_id]
    return upload


Uploaded = Annotated[Upload, Depends(_upload)]


@router.get("")
def drop(request: Request, kg: Database) -> Response:
    uploads = list(request.app.state.uploads.values())
    return render(request, "drop", uploads=uploads, limit=LIMIT_MB, **trained(kg))


@router.post("")
async def receive(request: Request) -> Response:
    upload = await Upload.of(await read_form(request))
    request.app.state.uploads.add(upload)
    return RedirectResponse(f"/panel/{upload.id}", 303)


@router.post("/{upload_id}/remove")
async def remove(request: Request, upload: Uploaded) -> Response:
    del request.app.state.uploads[upload.id]
    return RedirectResponse("/panel", 303)


@router.get("/{upload_id}")
def choose(request: Request, kg: Database, upload: Uploaded) -> Response:
    return _choices(request, kg, upload)


@router.get("/{upload_id}/names")
def names(request: Request, kg: Database, upload: Uploaded) -> Response:
    try:
        matches = upload.matches(kg, _options(request))
    except InputError as error:
        return _choices(request, kg, upload, error)
    is_matched = matches["problem"].isna()
    matches["state"] = is_matched.map({True: "matched", False: "not matched"})
    matches.loc[matches["entry"].isin(upload.corrections), "state"] += ";corrected"
    by_name = matches.sort_values("entry", key=lambda entries: entries.str.lower())
    unmatched_first = by_name.sort_values("problem", key=pd.isna, kind="stable")
    table = Table("matches", unmatched_first, request.query_params, {"state": ["state"]})
    values = {"matched": int(is_matched.sum()), "leave_out": LEAVE_OUT}
    return _step(request, "names", upload, [table], **values, **trained(kg, matches.attrs["notes"]))


@router.post("/{upload_id}/names")
async def correct(request: Request, upload: Uploaded) -> Response:
    form, corrections = await read_form(request), dict(upload.corrections)
    for entry, typed in zip(form.getlist("entry"), form.getlist("name"), strict=False):
        if name := str(typed).strip():
            corrections[str(entry)] = None if name == LEAVE_OUT else name
        else:
            corrections.pop(str(entry), None)
    upload.corrections = corrections
    if "rank" in form:
        return RedirectResponse(f"/panel/{upload.id}/ranking?{urlencode(_options(request))}", 303)
    return RedirectResponse(request.url, 303)


@router.get("/{upload_id}/ranking")
def ranking(
    request: Request,
    kg: Database,
    upload: Uploaded,
    top: Annotated[int, Query(ge=1, le=MOST_RANKED)] = RANKED,
) -> Response:
    try:
        result = upload.ranking(kg, _options(request), top)
    except InputError as error:
        return _choices(request, kg, upload, error)
    about, query = result.attrs, request.query_params
    result = pd.DataFrame(result)  # without its attrs, which pandas would copy at every step
    figures, narrow = {}, {}
    if "verdict" in result:
        tables = [Table("verdicts", result, query, {"verdict": ["verdict"]})]
    elif result["sample"].nunique() > 1:
        first = result[(result["kind"] == "disease")].groupby("sample", sort=False).head(1)
        tables = [Table("samples", first, query), Table("ranking", result, query)]
    else:
        tables = [Table(f"{kind}s", rows, query) for kind, rows in result.groupby("kind")]
        figures, narrow = _plots(result, about), _plots(result, about, is_narrow=True)
    notes = [note for note in about["notes"] if note != about["headline"]]
    values = {"about": about, "narrow": narrow, "model": about.get("model") or "none used"}
    if "verdict" in result:
        values["model"] = trained(kg)["model"]
    return _step(request, "ranking", upload, tables, figures=figures, notes=notes, **values)


def _plots(result: pd.DataFrame, about: dict[str, Any], is_narrow: bool = False) -> dict[str, str]:
    """Named by the disease's row."""
    points = defaultdict(list)
    for point in about["markers"]:
        points[point["target_id"]].append(point)
    return {
        f"markers-{number}": marker_plot(points[disease], about["unit"], is_narrow)
        for number, disease in enumerate(result["target_id"], 1)
        if disease in points
    }


def _choices(
    request: Request, kg: KnowledgeGraph, upload: Upload, problem: InputError | None = None
) -> Response:
    """The form, with what the file offers and what the last try lacked."""
    layout: dict[str, Any] = {}
    try:
        matches = upload.matches(kg, _options(request))
        layout = matches.attrs | {"entries": len(matches)}
    except InputError as error:
        problem = problem or error
    values = {"layout": layout, "problem": problem, "status": 400 if problem else 200}
    return _step(request, "choose", upload, **values, **trained(kg))


def _options(request: Request) -> dict[str, str]:
    return {key: value for key in OPTIONS if (value := request.query_params.get(key))}


def _step(request: Request, step: str, upload: Upload, *tables: Any, **values: Any) -> Response:
    return render(
        request, step, *tables, step=step, upload=upload, options=_options(request), **values
    )
