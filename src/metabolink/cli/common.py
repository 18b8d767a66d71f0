"""Options and plumbing that the commands share. Nothing here imports Neo4j or pandas."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from click.shell_completion import CompletionItem

import metabolink

if TYPE_CHECKING:
    from metabolink.api import KnowledgeGraph

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(path_type=Path)
task_argument = click.argument(
    "task", type=click.Choice(["disease", "drug"], case_sensitive=False), required=False
)
values_option = click.option(
    "--values",
    type=click.Choice(["z", "log", "raw", "list"], case_sensitive=False),
    help="What a table's values are; list reads only its names. "
    "Default: asked for, unless the file leaves no doubt.",
)
biospecimen_option = click.option(
    "--biospecimen", metavar="FLUID", help="Of the samples. Default: as the file says, or blood."
)


def _remember(ctx: click.Context, parameter: click.Parameter, value: object) -> None:
    if value:
        ctx.meta[parameter.name or ""] = value


def shared_options(command: Command) -> Command:
    """`--db` and `--debug`, before or after the command's name."""
    db = click.option(
        "--db",
        metavar="NAME|FOLDER|URI",
        expose_value=False,
        callback=_remember,
        help="A local database, or a neo4j:// server. Default: $METABOLINK_DB, or `default`.",
    )
    debug = click.option(
        "--debug", is_flag=True, expose_value=False, callback=_remember, help="Show tracebacks."
    )
    return db(debug(command))


def result_options(command: Command) -> Command:
    """The shared options, and `--format` for a command that prints a result with `show`."""
    choice = click.option(
        "--format",
        type=click.Choice(["table", "csv", "tsv", "json"], case_sensitive=False),
        expose_value=False,
        callback=_remember,
        help="How to print the result. Default: table.",
    )
    return choice(shared_options(command))


def typed_db() -> str | None:
    return click.get_current_context().meta.get("db")


def connected(db: str | None = None) -> KnowledgeGraph:
    """The database of `--db`, closed again when the command ends."""
    return click.get_current_context().with_resource(metabolink.connect(typed_db() or db))


def key_values(
    ctx: click.Context, parameter: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    """The callback of a repeatable KEY=VALUE option."""
    for entry in given:
        if "=" not in entry:
            raise click.BadParameter(f"'{entry}' is not KEY=VALUE.")
    return {key.strip(): value for key, _, value in (entry.partition("=") for entry in given)}


def json_or_text(value: str) -> object:
    try:
        return json.loads(value, parse_constant=str)
    except ValueError:
        return value


def complete_models(
    ctx: click.Context, parameter: click.Parameter, start: str
) -> list[CompletionItem]:
    from metabolink.graphml.models import MODEL_NAMES

    return [CompletionItem(name) for name in MODEL_NAMES if name.startswith(start)]
