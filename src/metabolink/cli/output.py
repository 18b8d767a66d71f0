"""Prints a result: as a table for people, or as CSV, TSV or JSON for programs."""

from __future__ import annotations

import csv
import json
import re
import shutil
import sys
import textwrap
from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import click

from metabolink.cli.messages import print_notes
from metabolink.formats.spreadsheet_text import as_text

if TYPE_CHECKING:
    import pandas as pd

NARROWEST = 16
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
    elif style == "table":
        click.echo("\n".join(_table(header, rows)) if rows else "No rows.")
    else:
        writer = csv.writer(
            sys.stdout, delimiter="," if style == "csv" else "\t", lineterminator="\n"
        )
        writer.writerows([_for_spreadsheets(value) for value in row] for row in [header, *rows])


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
        return f"{value:.3f}" if abs(value) >= 0.01 or not value else f"{value:.2g}"
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return _CONTROL.sub(" ", text)


def _table(header: list[str], rows: list[list[Any]]) -> list[str]:
    numeric = [all(type(v) in (int, float, type(None)) for v in c) for c in zip(*rows, strict=True)]
    cells = [header, *([_cell(*pair) for pair in zip(row, header, strict=True)] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    if sys.stdout.isatty():  # the widest columns give way, and wrap
        room = shutil.get_terminal_size().columns - 2 * len(widths)
        while sum(widths) > room and max(widths) > NARROWEST:
            widths[widths.index(max(widths))] -= 1
    cells.insert(1, ["-" * width for width in widths])
    lines = []
    for row in cells:
        wrapped = [
            [c] if len(c) <= w else textwrap.wrap(c, w) for c, w in zip(row, widths, strict=True)
        ]
        for parts in zip_longest(*wrapped, fillvalue=""):
            padded = (
                p.rjust(w) if n else p.ljust(w)
                for p, w, n in zip(parts, widths, numeric, strict=True)
            )
            lines.append("  ".join(padded).rstrip())
    return lines
