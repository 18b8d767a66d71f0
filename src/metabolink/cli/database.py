"""Commands for the database itself."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from metabolink.cli.common import (
    FILE,
    complete_models,
    connected,
    json_or_text,
    key_values,
    result_options,
    shared_options,
)
from metabolink.cli.output import for_people, show


@click.command()
@click.argument("cypher")
@click.option(
    "--param",
    "params",
    multiple=True,
    metavar="KEY=VALUE",
    callback=key_values,
    help="""$KEY's value: JSON if it is valid JSON, else text. Digits as text: o='"261600"'.""",
)
@click.option("--write", is_flag=True, help="Allow the query to change the graph.")
@result_options
def query(cypher: str, params: dict[str, str], write: bool) -> None:
    """Run Cypher. It is read-only unless --write is given.

    \b
    Example:
      metabolink query 'MATCH (d:Disease) RETURN d.name LIMIT $n' --param n=5
    """
    values = {key: json_or_text(value) for key, value in params.items()}
    show(connected().query(cypher, values, write=write))


@click.command()
@click.argument("name", required=False)
@click.option("--why", metavar="METABOLITE", help="Draw the reasons for this pair.")
@click.option("--no-open", is_flag=True, help="Only print the link.")
@result_options
def browse(name: str | None, why: str | None, no_open: bool) -> None:
    """Open Neo4j Browser on a disease, drug or metabolite.

    \b
    Example:
      metabolink browse "21-hydroxylase deficiency"
      metabolink browse "21-hydroxylase deficiency" --why cortisol
    """
    opened = connected().browse(name, why=why, open_browser=not no_open)
    if for_people():
        click.echo("\n\n".join(filter(None, opened.iloc[0][["url", "caption", "instructions"]])))
    else:
        show(opened)


@click.command()
@click.argument("what", type=click.Choice(["scores", "links", "similarity", "graph"]))
@click.option("--to", type=FILE, required=True, help="A .csv .tsv .xlsx .parquet .npz or .graphml")
@click.option("--task", type=click.Choice(["disease", "drug"]), help="Default: disease.")
@click.option("--model", shell_complete=complete_models, help="Whose scores. Default: the latest.")
@click.option("--disease", multiple=True, metavar="NAME", help="Only these diseases' scores.")
@click.option("--drug", multiple=True, metavar="NAME", help="Only these drugs' scores.")
@click.option("--metabolite", multiple=True, metavar="NAME", help="Only these, or NMR measures.")
@click.option("--top", type=int, help="Only the best new links, with reasons. Default: every pair.")
@click.option("--matrix", is_flag=True, help="Scores or links with a column for each target.")
@click.option("--identifiers", is_flag=True, help="Add InChIKey, formula and KEGG id.")
@click.option("--kind", help="Which similarity. Leave it out to see the list.")
@click.option("--of", help="Similarity of diseases, metabolites, drugs or measures.")
@click.option("--links", multiple=True, metavar="NAME", help="Whose links. Default: all.")
@click.option("--exclude", multiple=True, metavar="TARGET", help="Leave out of a similarity.")
@click.option("--around", metavar="NAME", help="Only this entity's neighbourhood in the graph.")
@click.option("--replace", is_flag=True, help="Allow it to overwrite a file of your own.")
@result_options
def export(**options: Any) -> None:
    """Write scores, links, a similarity matrix or the graph to a file.

    \b
    Example:
      metabolink export scores --top 20 --identifiers --to scores.xlsx
      metabolink export scores --disease PKU --disease alkaptonuria --to two.csv
      metabolink export graph --around metformin --to metformin.graphml
    """
    written = connected().export(**options)
    show(written, list(written))


@click.group()
@shared_options
def db() -> None:
    """Start, stop, back up or restore the database.

    \b
    Example:
      metabolink db stop
    """


@db.command()
@result_options
def start() -> None:
    """Start the local server, and show how other tools can reach it.

    \b
    Example:
      metabolink db start
    """
    show(connected().start())


@db.command()
@shared_options
def stop() -> None:
    """Stop the local server. Its data stays.

    \b
    Example:
      metabolink db stop --db demo
    """
    click.echo("Stopped." if connected().stop() else "It was not running.", err=True)


@db.command()
@click.argument("file", type=FILE)
@click.option("--replace", is_flag=True, help="Overwrite the file if it exists.")
@result_options
def backup(file: Path, replace: bool) -> None:
    """Write the graph and its fitted models to one file.

    \b
    Example:
      metabolink db backup january.metabolink
    """
    show(connected().backup(file, replace=replace), ["source", "release", "limits_sharing"])


@db.command()
@click.argument("file", type=FILE)
@click.option("--replace", is_flag=True, help="Overwrite the data that the database holds.")
@result_options
def restore(file: Path, replace: bool) -> None:
    """Load a backup into a new or empty database.

    \b
    Example:
      metabolink db restore january.metabolink --db january
    """
    show(connected().restore(file, replace=replace), ["source", "release", "limits_sharing"])


COMMANDS = [query, browse, export, db]
