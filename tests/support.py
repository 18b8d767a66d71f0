"""Helpers that several test files share."""

import json
from pathlib import Path

from click.testing import CliRunner

from metabolink.cli import main

ROOT = Path(__file__).parents[1]
REAL_DATA = ROOT.parent / "shared" / "data"


def wipe(kg):
    with kg.graph.session() as session:
        session.run("MATCH (n) DETACH DELETE n").consume()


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
