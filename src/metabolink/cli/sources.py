"""Commands that fill the graph, correct it and report on it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from metabolink.cli.common import FILE, biospecimen_option, connected, result_options, values_option
from metabolink.cli.messages import for_command_line
from metabolink.cli.output import for_people, show

if TYPE_CHECKING:
    import pandas as pd

STATUS_PREVIEW = 10
STATUS_TABLES = {
    "source": (
        "Sources",
        "name state release checksum records nodes relationships links unplaced detail",
    ),
    "unplaced": ("Rows not placed", "source line name detail"),
    "coverage": ("Diseases mapped to terms, by method", "name diseases share"),
    "disagreement": ("Name and OMIM id disagree (`map` corrects one)", "name term term_id detail"),
    "unmapped": ("Diseases without a term", "name"),
    "edit": ("Edits through Cypher", "detail"),
    "run": ("Runs", "task model state source links predicted trained_at detail"),
}


def _count_or_all(ctx: click.Context, parameter: click.Parameter, value: str) -> int | None:
    if value.lower() != "all" and not value.isdecimal():
        raise click.BadParameter("Give a whole number, or `all`.")
    return int(value) if value.isdecimal() else None


@click.command()
@click.argument("paths", nargs=-1, required=True, type=FILE)
@click.option("--as", "source", metavar="SOURCE", help="What the file is, if it is not recognised.")
@click.option("--name", help="The name for a table of links. Default: the file's stem.")
@click.option(
    "--replace", is_flag=True, help="Allow it to remove over a fifth of a source, or undo edits."
)
@click.option("--metabolite-column", help="The heading of a table's metabolites or measures.")
@click.option("--target-column", help="The heading of a table's diseases or drugs.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook that has several.")
@click.option("--where", metavar="CONDITION", help="Which rows of a table are links.")
@click.option("--diagnoses", type=FILE, help="Learn links from a table of samples with these.")
@values_option
@biospecimen_option
@click.option(
    "--inferred-genes",
    default="50",
    metavar="N|all",
    callback=_count_or_all,
    help="How many of CTD's inferred genes to store for each disease. Default: 50.",
)
@result_options
def ingest(**options: Any) -> None:
    """Load source files, folders of them, or your own table of links.

    \b
    Example:
      metabolink ingest downloads/
      metabolink ingest my_links.xlsx --name cohort
      metabolink ingest results.xlsx --sheet plasma --where 'FDR<0.05'
      metabolink ingest zscores.csv --values z --diagnoses diagnoses.csv --name our-lab
    """
    show_loads(connected().ingest(**options))


def show_loads(loads: pd.DataFrame) -> None:
    reasons = {"left_out": "left out", "why_unplaced": "not placed"}
    show(loads, [column for column in loads if column not in reasons])
    if for_people():
        for column, words in reasons.items():
            for source, why in loads[["source", column]].dropna().to_numpy():
                click.echo(f"{source}, {words}: {why}")


@click.command()
@click.argument(
    "section",
    type=click.Choice(["sources", "unplaced", "mappings", "edits", "runs"]),
    required=False,
)
@result_options
def status(section: str | None) -> None:
    """Show the sources, rows not placed, disease mappings, edits and runs.

    \b
    Example:
      metabolink status
      metabolink status unplaced --format csv
    """
    rows = connected().status(section)
    if "detail" in rows:
        rows["detail"] = rows["detail"].map(for_command_line, na_action="ignore")
    if not for_people():
        show(rows)
        return
    if rows.empty:
        click.echo("None." if section else "This database is empty. Run: metabolink ingest PATH")
    for kind, part in rows.groupby("kind", sort=False):
        title, columns = STATUS_TABLES[kind]
        if kind == "source":
            part["checksum"] = part["checksum"].str[:8]
        elif section is None and kind not in ("edit", "run") and len(part) > STATUS_PREVIEW:
            whole = "unplaced" if kind == "unplaced" else "mappings"
            title += f": {STATUS_PREVIEW} of {len(part):,}; all with `metabolink status {whole}`"
            part = part.head(STATUS_PREVIEW)
        click.secho(title, bold=True)
        show(part, columns.split())
        click.echo()


@click.command()
@click.argument("source")
@result_options
def forget(source: str) -> None:
    """Remove a source, as if it had never been loaded.

    \b
    Example:
      metabolink forget cohort
    """
    left = connected().forget(source)
    click.echo(f"Forgot {source}.", err=True)
    show(left, ["name", "release", "nodes", "relationships", "links", "unplaced"])


@click.command("map")
@click.argument("disease")
@click.argument("term", required=False)
@click.option("--none", is_flag=True, help="Map the disease to no term.")
@click.option("--undo", is_flag=True, help="Take your correction back.")
@result_options
def map_disease(disease: str, term: str | None, none: bool, undo: bool) -> None:
    """Correct the vocabulary term of a disease, for good.

    \b
    Example:
      metabolink map "Phenylketonuria" MESH:D010661
    """
    if none + undo + (term is not None) != 1:
        raise click.UsageError("Give one of a TERM, --none and --undo.")
    show(connected().map(disease, term, undo=undo))


@click.command()
@click.argument("metabolite")
@click.argument("target")
@click.option("--direction", metavar="up|down", help="Which way the metabolite goes.")
@click.option("--reject", is_flag=True, help="The pair is no link, whatever the sources say.")
@click.option("--undo", is_flag=True, help="Take back what you said of this pair.")
@result_options
def link(metabolite: str, target: str, direction: str | None, reject: bool, undo: bool) -> None:
    """Assert, sign or reject one pair, for good. TARGET is a disease or a drug.

    \b
    Example:
      metabolink link tyrosine PKU --direction down
      metabolink link tyrosine PKU --undo
    """
    show(connected().link(metabolite, target, direction=direction, reject=reject, undo=undo))


COMMANDS = [ingest, status, forget, link, map_disease]
