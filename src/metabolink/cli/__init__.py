"""The command line: parse, call the Python API, print."""

from __future__ import annotations

import atexit
import gc
import io
import sys
from typing import Any

import click

from metabolink import __version__
from metabolink.cli import (
    common,
    database,
    evaluation,
    evidence,
    models,
    panel,
    serving,
    sources,
    workflows,
)
from metabolink.cli.messages import for_command_line, print_notes
from metabolink.errors import MetabolinkError
from metabolink.notes import collected_notes


class Commands(click.Group):
    """Lists commands in the order of work, and reports errors without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def main(self, *arguments: Any, **named: Any) -> Any:
        # Readers make millions of small objects, which Python would search for cycles all the time.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)  # and twice more on its way out
        # Windows gives redirected output a code page that lacks letters such as Greek ones.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                encoding = stream.encoding if stream.isatty() else "utf-8"
                stream.reconfigure(encoding=encoding, errors="backslashreplace")
        return super().main(*arguments, **named)

    def invoke(self, ctx: click.Context) -> Any:
        ctx.meta["notes"] = ctx.with_resource(collected_notes())
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            click.echo("\nInterrupted. Nothing is lost: run the same command again.", err=True)
            ctx.exit(130)
        except Exception as error:
            if ctx.meta.get("debug"):
                raise
            raise click.ClickException(for_command_line(_describe(error))) from error
        finally:
            print_notes()


def _describe(error: Exception) -> str:
    if isinstance(error, MetabolinkError):
        return str(error)
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror or error}. Put that right and run the same command again."
    if isinstance(error, MemoryError):
        return "Out of memory. Free some, or give less input, and run the command again."
    return f"Unexpected {type(error).__name__}: {error}\nAdd --debug to see where it arose."


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="metabolink")
@common.shared_options
def main() -> None:
    """Predict metabolite-disease and drug-metabolite links in a Neo4j knowledge graph.

    \b
    Example:
      metabolink demo
    """


for module in (workflows, serving, sources, models, evidence, panel, evaluation, database):
    for command in module.COMMANDS:
        main.add_command(command)
