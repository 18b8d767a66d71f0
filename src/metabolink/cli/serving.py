"""The command that serves the web page."""

from __future__ import annotations

import webbrowser
from contextlib import suppress
from threading import Thread

import click

from metabolink.cli.common import connected, shared_options, typed_db
from metabolink.cli.messages import print_notes


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8765, or else a free one.")
@click.option("--no-open", is_flag=True, help="Only print the link.")
@shared_options
def serve(port: int | None, no_open: bool) -> None:
    """Search, read predictions and their reasons, and rank samples, in your web browser.

    \b
    Example:
      metabolink serve --db demo
    """
    from metabolink.web.server import Site

    with connected() as kg:
        kg.status("sources")  # starts the database, which the page itself never does
    print_notes()
    site = Site(typed_db(), port)
    click.echo(site.guard.link)
    click.echo("That link opens the page, on this machine alone. Ctrl-C stops it.", err=True)
    if not no_open:  # in a thread, since some browsers' commands do not return
        Thread(target=webbrowser.open, args=[site.guard.single_use_link()], daemon=True).start()
    with suppress(KeyboardInterrupt):
        site.run()


COMMANDS = [serve]
