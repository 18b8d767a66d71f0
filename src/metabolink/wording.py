"""Phrases that messages share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

MOST_LISTED = 12
LONGEST_QUOTE = 60


def option(keyword: str, value: object = ...) -> str:
    """A keyword of the Python API, such as `replace=True`. The CLI shows its flag instead."""
    return f"`{keyword}={'' if value is ... else repr(value)}`"


def call(method: str, *arguments: object, **keywords: object) -> str:
    """A call of the Python API, such as `train('drug', top=5)`. The CLI shows its command."""
    given = [*map(repr, arguments), *(f"{key}={value!r}" for key, value in keywords.items())]
    return f"`{method}({', '.join(given)})`"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def quoted(texts: Iterable[str]) -> str:
    return _first_few([repr(text[:LONGEST_QUOTE]) for text in texts])


def on_lines(lines: Sequence[int]) -> str:
    """[2, 3, 4, 9] -> lines 2-4, 9"""
    runs: list[list[int]] = []
    for line in sorted(set(lines)):
        if runs and runs[-1][1] == line - 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    spans = [str(first) if first == last else f"{first}-{last}" for first, last in runs]
    return f"line{'s' * (len(set(lines)) != 1)} {_first_few(spans)}"


def _first_few(items: list[str]) -> str:
    rest = len(items) - MOST_LISTED
    return ", ".join(items[:MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")
