"""The commands that a new user starts with."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from metabolink.cli.common import FILE, connected, result_options, typed_db
from metabolink.cli.models import show_predictions
from metabolink.cli.output import for_people, show
from metabolink.wording import command_line

if TYPE_CHECKING:
    import pandas as pd

NEXT_STEPS = (
    'explain cortisol "21-hydroxylase deficiency"',
    'browse "21-hydroxylase deficiency"',
    "predict --drug metformin",
)
sources_argument = click.argument("sources", nargs=-1, metavar="[SOURCE]...")
folder_option = click.option(
    "--to", type=FILE, metavar="DIR", help="Where the files go. Default: the data folder."
)
replace_option = click.option(
    "--replace", is_flag=True, help="Take a new file even if it is much smaller than the last."
)


@click.command()
@result_options
def demo() -> None:
    """Load a small example into the database `demo`, train, and show predictions.

    \b
    Example:
      metabolink demo
    """
    show_predictions(connected("demo").demo(), {"disease"})
    steps = [f"  metabolink {step} --db {shlex.quote(typed_db() or 'demo')}" for step in NEXT_STEPS]
    click.echo("\n".join(["\nTry next:", *steps, "For the real data: metabolink build"]), err=True)
    _point_to_page(typed_db() or "demo")


@click.command()
@sources_argument
@folder_option
@replace_option
@result_options
def build(sources: tuple[str, ...], to: Path | None, replace: bool) -> None:
    """Download, ingest and train. Run it again to update what has changed.

    \b
    Example:
      metabolink build
    """
    _show_fetched(connected().build(sources, to, replace=replace))
    _point_to_page(typed_db())


def _point_to_page(db: str | None) -> None:
    click.echo(f"\nSee it in your web browser: {command_line('serve', db=db)}", err=True)


class ListsSources(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from metabolink.ingest.sources import publications

        with formatter.section("Sources"):
            formatter.write_dl(
                [
                    (name, entry.title + ("" if entry.by_default else " (only if named)"))
                    for name, entry in publications().items()
                ]
            )


@click.command(cls=ListsSources)
@sources_argument
@folder_option
@replace_option
@result_options
def download(sources: tuple[str, ...], to: Path | None, replace: bool) -> None:
    """Fetch sources from their publishers.

    \b
    Example:
      metabolink download --to downloads
      metabolink download ctd-genes-full --to downloads
    """
    _show_fetched(connected().download(sources, to, replace=replace))


def _show_fetched(rows: pd.DataFrame) -> None:
    failed = rows[rows["status"] == "failed"]
    show(rows, [column for column in rows if column not in ("message", "needs_replace")])
    if for_people():
        for row in rows.dropna(subset="message").itertuples():
            hint = " Add --replace to take the new one." if row.needs_replace else ""
            click.echo(f"{row.source}: {row.message}{hint}", err=True)
    if len(failed):
        raise click.ClickException(f"Not fetched: {', '.join(failed['source'])}. The rest is done.")


COMMANDS = [demo, build, download]
