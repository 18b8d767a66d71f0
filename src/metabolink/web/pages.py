"""The start page, the search, an entity's page and a pair's reasons."""

from __future__ import annotations

from functools import partial
from typing import Annotated, Any

import pandas as pd
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from metabolink.api import KnowledgeGraph
from metabolink.errors import (
    MetabolinkError,
    NameNotResolvedError,
    NotReadyError,
    UnfinishedChangeError,
)
from metabolink.figures.reasons import NARROW, reason_drawing
from metabolink.figures.structure import structure_drawing
from metabolink.web.publishers import links_out
from metabolink.web.rendering import Database, Kind, page_of, path_of, render, trained
from metabolink.web.tables import Table, records

router = APIRouter()

MOST_PREDICTIONS = 1000
SEARCH_RESULTS = 100
SHOWN_DISEASES = 3  # in a gene's heading
CAUSAL_SOURCES = "hpo-genes|diem"  # CTD also lists diseases in which a gene only takes part
SIDE_ROWS = 10  # on a page of the tables that follow the known links
# The kinds in an entity's main table of known links. Each other kind has a table of its own.
LINKED = {
    "disease": ["metabolite", "marker"],
    "metabolite": ["disease"],
    "gene": ["disease"],
    "drug": ["measure"],
    "measure": ["drug"],
}
LINK_FILTERS = {"direction": ["direction"], "fluid": ["up_in", "down_in"], "source": ["sources"]}


@router.get("/")
def start(request: Request, kg: Database) -> Response:
    sources, runs = kg.status("sources"), kg.status("runs")
    tables = [
        Table("sources", sources, request.query_params),
        Table("runs", runs, request.query_params),
    ]
    return render(request, "start", tables, **trained(kg))


@router.get("/search")
def search(request: Request, kg: Database, q: str = "") -> Response:
    found = kg.search(q, top=SEARCH_RESULTS)
    exact = records(found[found["exact"].astype(bool)])
    if len(exact) == 1 and "download" not in request.query_params:
        return RedirectResponse(str(page_of(request, exact[0]["kind"], exact[0]["id"])), 303)
    problem = None
    if found.empty and q.strip():
        try:  # this also knows the vocabulary's terms, misspellings, and why a name is refused
            entity = kg.links(q).attrs["entity"]
            return RedirectResponse(str(page_of(request, entity["kind"], entity["id"])), 303)
        except NameNotResolvedError as error:
            problem = str(error)
    table = Table("found", found, request.query_params, {"kind": ["kind"]})
    return render(request, "search", [table], problem=problem, **trained(kg, found.attrs["notes"]))


@router.get("/why")
def why(
    request: Request, kg: Database, metabolite: str, target: str, kind: Kind | None = None
) -> Response:
    result = kg.explain(metabolite, target, kind=kind, model=request.query_params.get("model"))
    reasons, figures, address = records(result), {}, partial(page_of, request)
    for number, (row, drawing) in enumerate(zip(reasons, result.attrs["drawings"], strict=True), 1):
        row["wide"] = reason_drawing(drawing, row["reason"], address=address)
        row["narrow"] = reason_drawing(drawing, row["reason"], NARROW, address)
        figures[f"reason-{number}"] = reason_drawing(drawing, row["reason"])
    table = Table("reasons", result, request.query_params)
    values = {"reasons": reasons, "kinds": drawing["kinds"], "model": _model(result)}
    return render(request, "why", [table], figures, result.attrs["notes"], **values)


@router.get("/disease/{name:path}")
@router.get("/metabolite/{name:path}")
@router.get("/gene/{name:path}")
@router.get("/drug/{name:path}")
@router.get("/measure/{name:path}")
def entity(
    request: Request,
    kg: Database,
    name: str,
    top: Annotated[int | None, Query(ge=1, le=MOST_PREDICTIONS)] = None,
    biospecimen: str = "",
    model: str = "",
    copies: bool = False,
) -> Response:
    query, kind = request.query_params, path_of(request).split("/")[1]
    links = kg.links(name, kind=kind)
    facts, notes = links.attrs["entity"], links.attrs["notes"]
    links = pd.DataFrame(links)  # without its attrs, which pandas would copy at every step
    structure = structure_drawing(str(facts["smiles"])) if facts.get("smiles") else None
    if query.get("download") == "structure":
        return render(request, "entity", figures={"structure": structure})

    is_main = links["kind"].isin(LINKED[kind])
    tables = [Table("known", links[is_main], query, LINK_FILTERS)]
    tables += [
        Table(f"{other}s", rows, query, page_rows=SIDE_ROWS)
        for other, rows in links[~is_main].groupby("kind")
    ]
    values: dict[str, Any] = {"entity": facts, "links_out": links_out(facts), "top": top}
    if kind == "gene":
        is_caused = links["sources"].astype("string").str.contains(CAUSAL_SOURCES, na=False)
        values["caused"] = records(links[is_main & is_caused].head(SHOWN_DISEASES))
    options = {"biospecimen": biospecimen or None, "model": model or None}
    try:
        predicted = _predictions(
            kg, top, {kind: facts["id"], "merge_near_copies": not copies, **options}
        )
    except MetabolinkError as error:  # the known links are still worth showing
        values |= {"problem": str(error), "model": trained(kg)["model"]}
    else:
        tables.append(Table("predicted", predicted, query, {"direction": ["direction"]}))
        notes, values["model"] = (
            notes + predicted.attrs["notes"],
            _model(predicted) or trained(kg)["model"],
        )
    return render(request, "entity", tables, {"structure": structure}, notes, **values)


def _predictions(kg: KnowledgeGraph, top: int | None, options: dict[str, Any]) -> pd.DataFrame:
    try:
        return kg.predict(top=top, **options)
    except UnfinishedChangeError:
        raise
    except NotReadyError:
        # A stale model gives no fresh scores, but its stored ones can be shown, with their note.
        stored: dict[str, Any] = options | {"merge_near_copies": False}
        return kg.predict(**stored)


def _model(result: pd.DataFrame) -> str:
    return ", ".join(result["model"].dropna().unique())
