"""Times loading a folder of sources against its peers, each on a new server.

python benchmarks/loading.py FOLDER [usual] [biocypher] [update]
"""

import contextlib
import logging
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
from metabolink.ingest.load import create, ingest
from metabolink.ingest.plan import plan
from metabolink.ingest.source import ReadOptions
from metabolink.ingest.sources import read
from metabolink.store.schema import LINKS, NODES

CHANGED = 0.01


@contextlib.contextmanager
def no_database():
    with tempfile.TemporaryDirectory() as folder, metabolink.connect(Path(folder) / "db") as kg:
        try:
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
    ingest(kg.graph, list(contents), replace=False, already_read=contents)


def usual(folder):
    with no_database() as kg:
        kg.start()
        with kg.graph.session() as session:
            theirs = timed(usual_loader.load, session, folder)
        count(kg)
    with no_database() as kg:
        ours = timed(kg.ingest, folder)
        count(kg)
    report("files to graph, new database", "the usual loader", theirs, ours)
    with no_database() as kg:
        kg.start()
        ours = timed(kg.ingest, folder)
        count(kg)
    report("files to graph, running server", "the usual loader", theirs, ours)


def update(folder):
    contents = read_folder(folder)
    with tempfile.NamedTemporaryFile() as other:
        later = {replace(load, path=Path(other.name)): changed(c) for load, c in contents.items()}
        with no_database() as kg:
            kg.start()
            first = timed(write_tables, kg, contents)
            second = timed(write_tables, kg, later)
        report("1% changed", "a first load into the same server", first, second)
        with no_database() as kg:
            imported = timed(create, kg.location, contents)
            second = timed(write_tables, kg, later)
        report("1% changed, server just started", "a first load into a server", first, second)
        report("1% changed, server just started", "making a new database", imported, second)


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
    """Both start from the parsed tables and no database, and end with a graph that answers."""
    contents = read_folder(folder)
    with no_database() as kg:
        ours = timed(create, kg.location, contents)
        count(kg)
    with no_database() as kg, tempfile.TemporaryDirectory() as out, contextlib.chdir(out):
        kg.location.prepare()
        files = timed(_biocypher_files, contents, Path(out))
        offline = timed(_offline_import, kg.location, Path(out) / "files")
        start = timed(kg.start)
        with kg.location.address(kg.location.start()).driver() as driver:
            [(total,)], *_ = driver.execute_query("MATCH ()-[r]->() RETURN count(r)")
    print(
        f"  {total:,} relationships: files {files:.1f}, import {offline:.1f}, start {start:.1f} s"
    )
    report("tables to graph, new database", "BioCypher", files + offline + start, ours)
    with no_database() as kg:
        kg.start()
        ours = timed(write_tables, kg, contents)
    report("tables to graph, running server", "BioCypher", files + offline + start, ours)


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
    options = ["--array-delimiter=|", "--delimiter=TAB", *groups]
    server.admin("database", "import", "full", "neo4j", *options)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (usual, biocypher, update)}
    for name in sys.argv[2:] or jobs:
        jobs[name](Path(sys.argv[1]).absolute())
