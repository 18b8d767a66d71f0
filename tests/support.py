"""Helpers that several test files share."""

import json
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

from click.testing import CliRunner

from metabolink.cli import main

ROOT = Path(__file__).parents[1]
REAL_DATA = ROOT.parent / "shared" / "data"


def wipe(kg):
    """Past metabolink, which would refuse what some tests leave behind."""
    address = (
        kg.location if hasattr(kg.location, "uri") else kg.location.address(kg.location.start())
    )
    with address.driver() as driver:
        driver.execute_query("MATCH (n) DETACH DELETE n")


def db_of(kg):
    """What `--db` takes to reach this database."""
    return getattr(kg.location, "uri", None) or kg.location.name


def cli(kg, *words):
    """Run a command in this process. The result has exit_code, stdout and stderr."""
    return CliRunner().invoke(main, ["--db", db_of(kg), *map(str, words)])


def cli_rows(kg, *words):
    result = cli(kg, *words, "--format", "json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def pairs(kg, pattern):
    """The ids of `a` and `b` wherever the pattern matches."""
    return sorted(map(tuple, kg.graph.read(f"MATCH {pattern} RETURN a.id, b.id")))


def snapshot(kg, without=("run", "trained_at", "sequence", "blob")):
    """Every node and relationship that users see, less what differs from run to run."""

    def text(*parts, properties):
        kept = {key: value for key, value in properties.items() if key not in without}
        return json.dumps([*parts, kept], sort_keys=True)

    nodes = kg.graph.read(
        "MATCH (n) WHERE NOT labels(n)[0] STARTS WITH '_' RETURN labels(n), properties(n)"
    )
    links = kg.graph.read("MATCH (a)-[r]->(b) RETURN a.id, type(r), b.id, properties(r)")
    return sorted(
        [text(labels, properties=p | {"id": ""} if "Run" in labels else p) for labels, p in nodes]
        + [text(a, kind, b, properties=p) for a, kind, b, p in links]
    )


def written(folder, name, *lines):
    path = folder / name
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def edited(original, folder, old, new):
    """A copy of a text file with `old` replaced."""
    text = original.read_text(encoding="utf-8")
    assert old in text
    return written(folder, original.name, text.replace(old, new).rstrip("\n"))


def _heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job's children would ignore it


def spawn(db, *words, sabotage=None):
    """Start a command as a process of its own; see saboteur.py for `sabotage`."""
    start = [ROOT / "tests" / "saboteur.py", *sabotage] if sabotage else ["-m", "metabolink"]
    command = [sys.executable, *map(str, [*start, "--db", db, *words])]
    return subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True, preexec_fn=_heed_ctrl_c)


def finish(process):
    """The exit code and stderr."""
    try:
        _, errors = process.communicate(timeout=120)
    finally:
        process.kill()
    assert "Traceback" not in errors
    assert "Unexpected" not in errors, errors
    return process.returncode, errors
