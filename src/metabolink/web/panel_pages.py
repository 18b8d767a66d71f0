"""From a dropped file to its ranking, in three steps. The address holds the choices."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any
from urllib.parse import urlencode

import pandas as pd
from fastapi import APIRouter, Depends, Query, Request, Response

from metabolink.api import KnowledgeGraph
from metabolink.errors import InputError
from metabolink.figures.markers import marker_plot, verdict_plot
from metabolink.web.rendering import Database, path_of, redirect, render, trained
from metabolink.web.tables import Table, records
from metabolink.web.uploads import LIMIT_MB, OPTIONS, Upload, read_form
from metabolink.wording import option

router = APIRouter(prefix="/panel")

Plot = Callable[..., str | None]  # takes `is_narrow`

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
    return redirect(request, f"/panel/{upload.id}")


@router.post("/{upload_id}/remove")
async def remove(request: Request, upload: Uploaded) -> Response:
    del request.app.state.uploads[upload.id]
    return redirect(request, "/panel")


@router.get("/{upload_id}")
def choose(request: Request, kg: Database, upload: Uploaded) -> Response:
    return _choices(request, kg, upload)


@router.get("/{upload_id}/names")
def names(request: Request, kg: Database, upload: Uploaded) -> Response:
    try:
        matches = upload.matches(kg, _options(request))
    except InputError as error:
        return _choices(request, kg, upload, error)
    notes, is_matched = matches.attrs["notes"], matches["problem"].isna()
    matches = matches.assign(state=is_matched.map({True: "matched", False: "not matched"}))
    matches.loc[matches["entry"].isin(upload.corrections), "state"] += ";corrected"
    by_name = matches.sort_values("entry", key=lambda entries: entries.str.lower())
    unmatched_first = by_name.sort_values("problem", key=pd.isna, kind="stable")
    table = Table("matches", unmatched_first, request.query_params, {"state": ["state"]})
    values: dict[str, Any] = {"matched": int(is_matched.sum()), "leave_out": LEAVE_OUT}
    values["as_typed"] = partial(_as_typed, upload)
    return _step(request, "names", upload, [table], **values, **trained(kg, notes))


@router.post("/{upload_id}/names")
async def correct(request: Request, upload: Uploaded) -> Response:
    form, corrections = await read_form(request), dict(upload.corrections)
    for entry, typed in zip(form.getlist("entry"), form.getlist("name"), strict=False):
        entry, name = str(entry), str(typed).strip()
        if name == _as_typed(upload, entry):
            continue  # or it would undo what another row of the same name has changed
        if name:
            corrections[entry] = None if name == LEAVE_OUT else name
        else:
            corrections.pop(entry, None)
    upload.corrections = corrections
    if "rank" in form:
        return redirect(request, f"/panel/{upload.id}/ranking?{urlencode(_options(request))}")
    return redirect(request, f"{path_of(request)}?{request.url.query}#matches")


def _as_typed(upload: Upload, entry: str) -> str:
    return (upload.corrections[entry] or LEAVE_OUT) if entry in upload.corrections else ""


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
    is_of_one = "sample" not in result or result["sample"].nunique() <= 1
    values: dict[str, Any] = {"about": about, "model": about.get("model") or "none used"}
    plots: dict[str, Plot] = {}
    if "verdict" in result:
        tables = [Table("verdicts", result, query, {"verdict": ["verdict"]})]
        values |= {"model": trained(kg)["model"], "counts": result["verdict"].value_counts()}
        if is_of_one:
            plots["markers"] = partial(
                verdict_plot, records(result), about["unit"], about["disease"]
            )
    elif is_of_one:
        tables = [Table(f"{kind}s", rows, query) for kind, rows in result.groupby("kind")]
        plots = _plots_by_rank(result, about, has_heading="download" in query)
    else:
        first = result[(result["kind"] == "disease")].groupby("sample", sort=False).head(1)
        tables = [Table("samples", first, query), Table("ranking", result, query)]
    figures = {name: plot(is_narrow=False) for name, plot in plots.items()}
    values["narrow"] = {name: plot(is_narrow=True) for name, plot in plots.items()}
    # The second step takes the place of the advice to list the matches.
    notes = [n for n in about["notes"] if n != about["headline"] and option("matches") not in n]
    values["matched"] = next((note for note in notes if note.startswith("Matched ")), None)
    return _step(request, "ranking", upload, tables, figures=figures, notes=notes, **values)


def _plots_by_rank(
    result: pd.DataFrame, about: dict[str, Any], has_heading: bool
) -> dict[str, Plot]:
    points = defaultdict(list)
    for point in about["markers"]:
        points[point["target_id"]].append(point)
    return {
        f"markers-{row['rank']}": partial(
            marker_plot,
            points[row["target_id"]],
            about["unit"],
            heading=row["target"] * has_heading,
        )
        for row in records(result[result["kind"] == "disease"])
        if row["target_id"] in points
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
