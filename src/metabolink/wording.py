"""Phrases that messages share."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence

MOST_LISTED = 12
LONGEST_QUOTE = 60
_FLAGS = {"settings": "set"}  # where a keyword and its flag differ
# As `option` and `call` write them: `replace=True`, `sheet=`, `train('drug', top=5)`.
PYTHON = re.compile(r"`(\w+)([=(])([^`]*)`")


def option(keyword: str, value: object = ...) -> str:
    """A keyword of the Python API, such as `replace=True`. The CLI shows its flag instead."""
    return f"`{keyword}={'' if value is ... else repr(value)}`"


def call(method: str, *arguments: object, **keywords: object) -> str:
    """A call of the Python API, such as `train('drug', top=5)`. The CLI shows its command."""
    given = [*map(repr, arguments), *(f"{key}={value!r}" for key, value in keywords.items())]
    return f"`{method}({', '.join(given)})`"


def command_line(command: str, *arguments: str | None, **keywords: object) -> str:
    """The shell command for a call, where a result or a file records how to repeat it."""
    flags = {_FLAGS.get(key, key).replace("_", "-"): v for key, v in keywords.items()}
    words = [word for flag, value in flags.items() for word in flag_words(f"--{flag}", value)]
    return shlex.join(["metabolink", command, *filter(None, arguments), *words])


def flag_words(flag: str, value: object) -> list[str]:
    """A list or a mapping repeats the flag, and None leaves it out."""
    if value is True:
        return [flag]
    if isinstance(value, Mapping):
        value = [f"{key}={setting}" for key, setting in value.items()]
    values = value if isinstance(value, list) else [value]
    return [word for one in values if one is not None for word in (flag, str(one))]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def decimal(value: float) -> str:
    return f"{value:.3f}" if abs(value) >= 0.01 or not value else f"{value:.2g}"


def quoted(texts: Iterable[str]) -> str:
    return first_few([repr(text[:LONGEST_QUOTE]) for text in texts])


def on_lines(lines: Sequence[int]) -> str:
    """[2, 3, 4, 9] -> lines 2-4, 9"""
    runs: list[list[int]] = []
    for line in sorted(set(lines)):
        if runs and runs[-1][1] == line - 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    spans = [str(first) if first == last else f"{first}-{last}" for first, last in runs]
    return f"line{'s' * (len(set(lines)) != 1)} {first_few(spans)}"


def first_few(items: list[str], most: int = MOST_LISTED, separator: str = ", ") -> str:
    rest = len(items) - most
    return separator.join(items[:most]) + (f" and {rest:,} more" if rest > 0 else "")
