"""The manual's examples. `console` and `python` blocks run on the demo; `sh` ones are parsed.

What follows a `$` line is that command's stdout, and a `text` block that follows a `python` block
is what that prints. In both, `...` stands for anything, and the amount of space does not count.
"""

import doctest
import re
import shlex
import subprocess
from contextlib import redirect_stdout
from io import StringIO

import click
import pytest
from click.testing import CliRunner
from support import ROOT, written

from metabolink.cli import main
from metabolink.graph.jars import NEO4J_VERSION

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def blocks(page, *languages):
    """Each block's language, its code, and the `text` block that follows it."""
    return [
        (language, code.replace("\\\n", ""), shown)
        for language, code, shown in BLOCK.findall(page.read_text("utf-8"))
        if language in languages
    ]


def sections(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def run_command(line):
    if not line.startswith("metabolink "):
        return subprocess.check_output(line, shell=True, text=True)
    result = CliRunner().invoke(main, shlex.split(line, comments=True)[1:])
    assert result.exit_code == 0, (line, result.stderr)
    return result.stdout


def run_examples(page):
    """Yields each example, the output that the page shows, and its real output."""
    names = {}
    for language, code, shown in blocks(page, "console", "python"):
        if language == "python":
            with redirect_stdout(StringIO()) as printed:
                exec(code, names)
            yield code, shown, printed.getvalue()
        else:
            for line, shown in COMMAND.findall(code):
                yield line, shown, run_command(line)


def agrees(shown, printed):
    # A table's rules are as long as its widest cells, which may be among those left out.
    shown, printed = (re.sub(r"[-─]{3,}", "---", text) for text in (shown, printed))
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(shown, printed, flags)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "console", "python")],
    ids=lambda page: page.name,
)
def test_examples_print_what_the_page_shows(page, trained_kg, tmp_path, monkeypatch):
    monkeypatch.setenv("METABOLINK_DB", "scratch")
    monkeypatch.chdir(tmp_path)
    wrong = [
        f"{example}\nThe page shows:\n{shown}It prints:\n{printed}"
        for example, shown, printed in run_examples(page)
        if shown and not agrees(shown, printed)
    ]
    assert not wrong, "\n".join(wrong)


def test_output_that_differs_from_the_page_is_noticed(tmp_path):
    commands = ["$ echo a b c", "a ... c", "$ echo d", "e"]
    python = ["```python", "print(1)", "```", "", "```text", "2", "```"]
    page = written(tmp_path, "page.md", "```console", *commands, "```", *python)
    assert [agrees(*outputs) for _, *outputs in run_examples(page)] == [True, False, False]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_other_commands_parse_and_links_lead_somewhere(page):
    for _, text, _ in blocks(page, "sh"):
        for line in re.findall(r"^metabolink ([^|>\n]*)", text, re.MULTILINE):
            command, words = main, shlex.split(line, comments=True)
            while isinstance(command, click.Group):
                command = command.commands[words.pop(0)]
            command.make_context("example", words)
    for path, section in LINK.findall(page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not section or section in sections(target), f"{path}#{section}"


def test_compose_starts_the_local_servers_version():
    assert f"neo4j:{NEO4J_VERSION}-community" in (ROOT / "docker-compose.yml").read_text()
