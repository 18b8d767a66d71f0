"""Where Cypher and flags may stand in the source. import-linter holds the layers themselves."""

import ast
import re
from pathlib import Path

import click
import pytest

import metabolink
from metabolink.cli import main

PACKAGE = Path(metabolink.__file__).parent
CYPHER = re.compile(
    r"\b(MATCH|MERGE|CREATE) (\w+ ?= ?)?\(|\b(UNWIND|RETURN|YIELD|DETACH DELETE) \S"
    r"|\b(COUNT|EXISTS|COLLECT) \{"
)
BIOLOGY = re.compile(r":(Metabolite|Disease|Drug|Measure|Gene|ASSOCIATED_WITH|PREDICTED)")
# Examples for users to type, which the product itself never runs.
EXAMPLE = re.compile(r"^ *metabolink query .*", re.MULTILINE)


def texts(source):
    """Each string and its line. What an f-string fills in becomes {}."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.JoinedStr):
            parts = (part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
            yield node.lineno, "".join(parts)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.lineno, node.value


def places(pattern, within=("",), apart_from=()):
    """Where the source's strings match. Both tuples hold beginnings of paths in the package."""
    files = {file.relative_to(PACKAGE).as_posix(): file for file in PACKAGE.rglob("*.py")}
    return {
        f"{name}:{line}: {found[0]}"
        for name, file in files.items()
        if name.startswith(within) and not name.startswith(apart_from)
        for line, text in texts(file.read_text("utf-8"))
        if (found := pattern.search(EXAMPLE.sub("", text)))
    }


def flags(command):
    for parameter in command.params:
        yield from (name for name in parameter.opts if name.startswith("--"))
    if isinstance(command, click.Group):
        for inner in command.commands.values():
            yield from flags(inner)


def test_cypher_is_in_the_store_the_cookbook_and_the_plumbing_alone():
    assert places(CYPHER, within=("store/",))
    assert not places(CYPHER, apart_from=("store/", "graph/", "figures/cookbook.py"))


def test_the_plumbing_names_nothing_of_biology():
    assert places(BIOLOGY, within=("store/",))
    assert not places(BIOLOGY, within=("graph/", "formats/"))


def test_only_the_command_line_names_flags():
    flag = re.compile(rf"({'|'.join(flags(main))})(?![\w-])")
    assert places(flag, within=("cli/",))
    assert not places(flag, apart_from=("cli/",))


@pytest.mark.parametrize(
    "code",
    ['"MATCH (n) DELETE n"', 'f"MERGE ({node})"', 'f"RETURN {x}"', '"COUNT { (a)--(b) }"'],
)
def test_cypher_is_recognised(code):
    assert any(CYPHER.search(text) for _, text in texts(code))
