"""The manual's examples. `console` and `python` blocks run on the demo; `sh` ones are parsed."""

import re
import shlex
import subprocess

import click
import pytest
from click.testing import CliRunner
from support import ROOT

from metabolink.cli import main
from metabolink.graph.jars import NEO4J_VERSION

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [(kind, text.replace("\\\n", "")) for kind, text in found if kind in languages]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "console", "python")],
    ids=lambda page: page.name,
)
def test_examples_run(page, local_kg, demo_kg, tmp_path, monkeypatch):
    local_kg.demo()
    monkeypatch.setenv("METABOLINK_DB", "scratch")
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, text in blocks(page, "console", "python"):
        if kind == "python":
            exec(text, names)
            continue
        for line in re.findall(r"^\$ (.*)", text, re.MULTILINE):
            if line.startswith("metabolink "):
                result = CliRunner().invoke(main, shlex.split(line, comments=True)[1:])
                assert result.exit_code == 0, (line, result.stderr)
            else:
                subprocess.run(line, shell=True, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_other_commands_parse_and_links_lead_somewhere(page):
    for _, text in blocks(page, "sh"):
        for line in re.findall(r"^metabolink ([^|>\n]*)", text, re.MULTILINE):
            command, words = main, shlex.split(line, comments=True)
            while isinstance(command, click.Group):
                command = command.commands[words.pop(0)]
            command.make_context("example", words)
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_compose_starts_the_local_servers_version():
    assert f"neo4j:{NEO4J_VERSION}-community" in (ROOT / "docker-compose.yml").read_text()
