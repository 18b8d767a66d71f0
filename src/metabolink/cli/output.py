"""Prints a result: as a table for people, or as CSV, TSV or JSON for programs."""

from __future__ import annotations

import csv
import json
import re
import shutil
import sys
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from metabolink.cli.messages import print_notes
from metabolink.formats.spreadsheet_text import as_text
from metabolink.wording import decimal

if TYPE_CHECKING:
    import pandas as pd

NARROWEST_COLUMN = 7  # with its gap; rich would otherwise drop columns that it has no room for
MOST_WRAPPED_ROWS = 2_000  # rich takes seconds for more
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def for_people() -> bool:
    return bool(click.get_current_context().meta.get("format", "table") == "table")


def show(frame: pd.DataFrame, columns: Sequence[str] | None = None) -> None:
    """Programs get every column. People get those of `columns` that are not empty."""
    print_notes()
    style = click.get_current_context().meta.get("format", "table")
    if style == "table" and columns is not None:
        frame = frame[[c for c in columns if c in frame and frame[c].notna().any()] or list(frame)]
    header = [str(name) for name in frame.columns]
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    if style == "json":
        objects = [dict(zip(header, row, strict=True)) for row in rows]
        lines = [json.dumps(one, ensure_ascii=False, default=str) for one in objects]
        click.echo("[" + ",\n ".join(lines) + "]")
    elif style == "table" and rows:
        _print_table(header, rows)
    elif style == "table":
        click.echo("No rows.")
    else:
        writer = csv.writer(
            sys.stdout, delimiter="," if style == "csv" else "\t", lineterminator="\n"
        )
        writer.writerows([_for_spreadsheets(value) for value in row] for row in [header, *rows])


def show_paragraph(label: str, text: str) -> None:
    """The text beside its label, wrapped to the terminal's width."""
    print_notes()
    width = max(shutil.get_terminal_size().columns, 2 * len(label))
    lines = textwrap.TextWrapper(width, label, " " * len(label), break_on_hyphens=False)
    click.echo(lines.fill(_CONTROL.sub(" ", text)))


def _for_spreadsheets(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return as_text(value) if isinstance(value, str) else value


def _cell(value: Any, heading: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return str(value) if heading in ("line", "seed") else f"{value:,}"
    if isinstance(value, float):
        return decimal(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return _CONTROL.sub(" ", text)


def _print_table(header: list[str], rows: list[list[Any]]) -> None:
    numeric = [all(type(v) in (int, float, type(None)) for v in c) for c in zip(*rows, strict=True)]
    cells = [[_cell(*pair) for pair in zip(row, header, strict=True)] for row in rows]
    if sys.stdout.isatty() and len(rows) <= MOST_WRAPPED_ROWS:
        _print_wrapped(header, cells, numeric)
        return
    # One line a row suits grep, and takes no time.
    widths = [max(map(len, column)) for column in zip(header, *cells, strict=True)]
    line = "  ".join(f"{{:{'>' if n else '<'}{w}}}" for n, w in zip(numeric, widths, strict=True))
    lines = [header, ["-" * width for width in widths], *cells]
    click.echo("\n".join(line.format(*row).rstrip() for row in lines))


def _print_wrapped(header: list[str], cells: list[list[str]], numeric: list[bool]) -> None:
    """The widest columns give way, so that the table fits the terminal."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
    for heading, is_numeric in zip(header, numeric, strict=True):
        table.add_column(heading, justify="right" if is_numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*row)
    width, height = shutil.get_terminal_size()
    width = max(width, NARROWEST_COLUMN * len(header))
    Console(width=width, height=height, markup=False, emoji=False, highlight=False).print(table)
