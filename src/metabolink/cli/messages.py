"""Prints the library's messages, with the Python in them turned into a command line."""

from __future__ import annotations

import ast
import re
import shlex
from collections.abc import Iterator

import click

from metabolink.cli.common import typed_db
from metabolink.wording import PYTHON, flag_words


def print_notes() -> None:
    """Those that the running command has collected and not yet printed."""
    notes = click.get_current_context().meta["notes"]
    for message in notes:
        click.echo(for_command_line(message), err=True)
    notes.clear()


def for_command_line(message: str) -> str:
    return PYTHON.sub(_translated, message)


def on_this_db(command: str) -> str:
    """A command to run next, for the database that this one was given."""
    return " ".join([command, *map(shlex.quote, flag_words("--db", typed_db()))])


def _translated(python: re.Match[str]) -> str:
    name, sign, rest = python.groups()
    commands = dict(_commands(click.get_current_context().find_root().command))
    flags = {p.name: p.opts[0] for command in commands.values() for p in _options(command)}
    try:
        if sign == "=":
            return shlex.join(flag_words(flags[name], ast.literal_eval(rest or "True")))
        call = ast.parse(python[0].strip("`"), mode="eval").body
        assert isinstance(call, ast.Call)
        [path] = [path for path in commands if path[-1] == name]
        words = [str(ast.literal_eval(argument)) for argument in call.args]
        for keyword in call.keywords:
            words += flag_words(flags[str(keyword.arg)], ast.literal_eval(keyword.value))
        command = shlex.join(["metabolink", *path, *words])
        return command if "--db" in words or name in ("demo", "download") else on_this_db(command)
    except (KeyError, ValueError, SyntaxError, AssertionError):  # a user's own text, quoted back
        return python[0]


def _commands(group: click.Command) -> Iterator[tuple[tuple[str, ...], click.Command]]:
    for name, command in getattr(group, "commands", {}).items():
        yield (name,), command
        yield from (((name, *path), inner) for path, inner in _commands(command))


def _options(command: click.Command) -> list[click.Parameter]:
    return [parameter for parameter in command.params if isinstance(parameter, click.Option)]
