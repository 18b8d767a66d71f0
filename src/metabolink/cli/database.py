"""Commands for the database itself."""

from __future__ import annotations

import click

from metabolink.cli.common import (
    connected,
    json_or_text,
    key_values,
    result_options,
    shared_options,
)
from metabolink.cli.output import show


@click.command()
@click.argument("cypher")
@click.option(
    "--param",
    "params",
    multiple=True,
    metavar="KEY=VALUE",
    callback=key_values,
    help="The value of $KEY: JSON if it is valid JSON, else text.",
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


COMMANDS = [query, db]
