"""Helpers that several test files share."""

import json
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import saboteur
from click.testing import CliRunner

from metabolink.cli import main

ROOT = Path(__file__).parents[1]
REAL_DATA = ROOT.parent / "shared" / "data"


def _driver(kg):
    """Past metabolink, which would refuse what some tests leave behind."""
    place = kg.location
    return (place if hasattr(place, "uri") else place.address(place.start())).driver()


def wipe(kg):
    with _driver(kg) as driver:
        driver.execute_query("MATCH (n) DETACH DELETE n")


def copy_graph(original, empty):
    """With its indexes, tables and models. It is much quicker than loading and training again."""
    read = original.graph.read
    schema = [
        *read("SHOW CONSTRAINTS YIELD createStatement"),
        *read("SHOW FULLTEXT INDEXES YIELD createStatement"),
    ]
    nodes = read("MATCH (n) RETURN elementId(n), labels(n), properties(n)")
    place = {key: index for index, (key, _, _) in enumerate(nodes)}
    links = read("MATCH (a)-[r]->(b) RETURN elementId(a), elementId(b), type(r), properties(r)")
    with _driver(empty) as driver:
        for (statement,) in schema:
            driver.execute_query(statement.replace(" FOR ", " IF NOT EXISTS FOR ", 1))
        driver.execute_query(
            """
            UNWIND $nodes AS node CREATE (n:$(node[1])) SET n = node[2]
            WITH collect(n) AS made
            UNWIND $links AS link WITH link, made[link[0]] AS a, made[link[1]] AS b
            CREATE (a)-[r:$(link[2])]->(b) SET r = link[3]
            """,
            nodes=[list(node) for node in nodes],
            links=[[place[a], place[b], *rest] for a, b, *rest in links],
        )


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


def snapshot(kg, without=("run", "trained_at", "sequence", "blob", "link_checksum")):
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


def spawn(db, *words, program=("-m", "metabolink")):
    """Start a command as a process of its own."""
    command = [sys.executable, *map(str, [*program, "--db", db, *words])]
    return subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True, preexec_fn=_heed_ctrl_c)


def cut_off(db, *words, at, blow="kill"):
    """Run a command until `at`, such as "after writing nodes"; see saboteur.py. As `finish`."""
    program = [saboteur.__file__, blow, *at.split(maxsplit=1)]
    code, errors = finish(spawn(db, *words, program=program))
    assert saboteur.STRUCK in errors, f"The command never came to '{at}'.\n{errors}"
    if blow == "kill":
        assert code == -signal.SIGKILL
    return code, errors


def finish(process):
    """The exit code and stderr."""
    try:
        _, errors = process.communicate(timeout=120)
    finally:
        process.kill()
    assert "Traceback" not in errors
    assert "Unexpected" not in errors, errors
    return process.returncode, errors
