"""Times loading a folder of sources against its peers, each on a new server.

python benchmarks/loading.py FOLDER [usual] [biocypher] [update]
"""

import contextlib
import logging
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import usual_loader

import metabolink
from metabolink.graph.jars import jar_folder
from metabolink.graph.server_settings import ADMIN_CLASS, java_command, java_environment
from metabolink.graph.writer import writing
from metabolink.ingest.load import write
from metabolink.ingest.plan import plan
from metabolink.ingest.readers import ReadOptions, read
from metabolink.ingest.schema import LINKS, NODES

CHANGED = 0.01


@contextlib.contextmanager
def new_database():
    with tempfile.TemporaryDirectory() as folder, metabolink.connect(Path(folder) / "db") as kg:
        try:
            kg.status()
            yield kg
        finally:
            kg.stop()


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def report(job, peer, theirs, ours):
    print(f"{job}: {peer} {theirs:.1f} s, metabolink {ours:.1f} s: {theirs / ours:.1f} times")


def count(kg):
    print(f"  {kg.graph.read('MATCH ()-[r]->() RETURN count(r)')[0][0]:,} relationships")


def read_folder(folder):
    loads = plan([folder], None, None, ReadOptions())
    return {load: read(load.path, load.kind, load.options) for load in loads}


def write_tables(kg, contents):
    with writing(kg.graph) as writer:
        write(writer, contents, replace=False)


def usual(folder):
    with new_database() as kg, kg.graph.session() as session:
        theirs = timed(usual_loader.load, session, folder)
        count(kg)
    with new_database() as kg:
        ours = timed(kg.ingest, folder)
        count(kg)
    report("files to graph", "the usual loader", theirs, ours)


def update(folder):
    contents = read_folder(folder)
    with tempfile.NamedTemporaryFile() as other, new_database() as kg:
        later = {replace(load, path=Path(other.name)): changed(c) for load, c in contents.items()}
        first = timed(write_tables, kg, contents)
        second = timed(write_tables, kg, later)
    report("a release in which 1% changed", "the first load's writing", first, second)


def changed(content):
    """1% of the nodes are renamed, and 1% of the relationships get another end."""
    random, tables = np.random.default_rng(0), dict(content.tables)
    for name, rows in content.tables.items():
        chosen = pa.array(random.random(len(rows)) < CHANGED)
        if name in NODES:
            renamed = pc.binary_join_element_wise(rows["name"], "revised", " ")
            tables[name] = rows.set_column(1, "name", pc.if_else(chosen, renamed, rows["name"]))
        elif name in LINKS:
            moved = pc.if_else(chosen, rows["end"].take(random.permutation(len(rows))), rows["end"])
            rows = rows.set_column(1, "end", moved)
            repeated = rows.select([0, 1]).to_pandas().duplicated().to_numpy()
            tables[name] = rows.filter(pc.invert(pc.and_(chosen, pa.array(repeated))))
    return replace(content, tables=tables)


def biocypher(folder):
    """Both start from the parsed tables and end with a graph that answers queries."""
    contents = read_folder(folder)
    with new_database() as kg:
        ours = timed(write_tables, kg, contents)
        count(kg)
    with new_database() as kg, tempfile.TemporaryDirectory() as out, contextlib.chdir(out):
        kg.stop()
        files = timed(_biocypher_files, contents, Path(out))
        offline = timed(_offline_import, kg.location, Path(out) / "files")
        start = timed(kg.location.start)
        address = kg.location.address(kg.location.start())
        with address.driver() as driver:
            [(total,)], *_ = driver.execute_query("MATCH ()-[r]->() RETURN count(r)")
    print(f"  {total:,} relationships; files {files:.1f} s, import {offline:.1f} s")
    report("tables to graph", "BioCypher, server stopped", files + offline, ours)
    report("tables to graph", "BioCypher, server up again", files + offline + start, ours)


def _biocypher_files(contents, out):
    import yaml

    tables = [(name, rows) for c in contents.values() for name, rows in c.tables.items()]
    kinds = {pa.string(): "str", pa.float64(): "float", pa.int64(): "int", pa.bool_(): "bool"}
    schema = {
        name.lower(): {
            "represented_as": "node" if name in NODES else "edge",
            "input_label": name,
            "properties": {k: kinds.get(t, "str[]") for k, t in _properties(name).items()},
        }
        for name in (*NODES, *LINKS)
    }
    settings = {
        # No ontology: the default one would be fetched from the web.
        "biocypher": {"head_ontology": None, "log_to_disk": False, "debug": False},
        "neo4j": {"file_format": "csv", "csv_array_delimiter": "|", "csv_column_delimiter": "\t"},
    }
    (out / "schema.yaml").write_text(yaml.safe_dump(schema))
    (out / "biocypher_config.yaml").write_text(yaml.safe_dump(settings))
    from biocypher import BioCypher

    logging.disable(logging.WARNING)
    builder = BioCypher(schema_config_path="schema.yaml", output_directory=str(out / "files"))
    builder.write_nodes(
        (f"{name}:{row.pop('id')}", name, row)
        for name, rows in tables
        if name in NODES
        for row in rows.to_pylist()
    )
    builder.write_edges(
        (None, f"{start}:{row.pop('start')}", f"{end}:{row.pop('end')}", name, row)
        for name, rows in tables
        if name in LINKS
        for start, _, end in [name.split("-")]
        for row in rows.to_pylist()
    )
    builder.write_import_call()


def _properties(name):
    return {"name": pa.string()} | NODES[name] if name in NODES else LINKS[name]


def _offline_import(server, files):
    groups = []
    for header in files.glob("*-header.csv"):
        kind = "relationships" if ":START_ID" in header.read_text() else "nodes"
        groups.append(f"--{kind}={header},{str(header).replace('-header.csv', '-part.*')}")
    # Not through `server.admin`, whose Java is set up for short jobs.
    command = java_command(jar_folder(server.pins), ADMIN_CLASS, "database", "import", "full")
    options = [
        "neo4j",
        "--array-delimiter=|",
        "--delimiter=TAB",
        "--overwrite-destination",
        *groups,
    ]
    subprocess.run(
        [*command, *options],
        env=java_environment(server.home),
        check=True,
        stdout=subprocess.DEVNULL,
    )


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (usual, biocypher, update)}
    for name in sys.argv[2:] or jobs:
        jobs[name](Path(sys.argv[1]).absolute())
