"""Keeps names from being run as formulas when a CSV or TSV file is opened in a spreadsheet."""

import re

_FORMULA = re.compile(r"[=+\-@\t\r]")


def as_text(value: str) -> str:
    """A leading apostrophe is how spreadsheets mark text."""
    return f"'{value}" if _FORMULA.match(value) else value
