"""Times each command as a whole process, and each Python method, on a trained database.

    python benchmarks/commands.py DB [WORD...] [--seed N]

With words, only the lines that contain one of them. The names that are asked about are drawn from
the database by the seed. Each question is asked in Python first, which warms the server, then as a
command, and then in Python about other names. It changes the database, so give it a copy.
benchmarks/side_by_side.py times `demo`, `train` with the default model, and a first `ingest`.
"""

import argparse
import contextlib
import io
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import metabolink
from metabolink.figures.cookbook import RECIPES
from metabolink.wording import command_line

SMILES = "OC(=O)CCCCCCCC(O)=O"
QUICK_SECONDS = 1.5
ONLY_IN_PYTHON = ("search", "links", "dataset", "networkx")
UNDER_DB = ("start", "backup", "restore")
POOLS = {
    "disease": "(n:Disease) WHERE 3 < COUNT { (n)<-[:ASSOCIATED_WITH]-() } < 100",
    "unlinked_disease": "(n:DiseaseTerm) WHERE NOT EXISTS { (n)<-[:MAPS_TO]-() }",
    "metabolite": "(n:Metabolite) WHERE EXISTS { (n)-[:ASSOCIATED_WITH]->() } "
    "AND NOT n.name CONTAINS ':'",
    "unlinked_metabolite": "(n:Metabolite) WHERE NOT EXISTS { (n)-[:ASSOCIATED_WITH]->() }",
    "drug": "(n:Drug)",
    "measure": "(n:Measure {screened: true})",
    "gene": "(n:Gene) WHERE EXISTS { (n)-[:CATALYSES]->() }",
}


def job(method, *arguments, **keywords):
    return method, arguments, keywords


def questions(names):
    """Those that leave the database as it is."""
    disease, metabolite = names["disease"], names["metabolite"]
    yield job("status")
    yield job("query", "MATCH (d:Disease) RETURN d.name LIMIT 10")
    yield job("search", metabolite[:5])
    yield job("links", disease)
    for kind in ("disease", "drug", "metabolite", "measure", "gene"):
        if kind in names:
            yield job("predict", **{kind: names[kind]})
    yield job("predict")
    yield job("predict", disease=disease, known=True)
    yield job("predict", disease=names["unlinked_disease"])
    yield job("predict", metabolite=names["unlinked_metabolite"])
    yield job("predict", smiles=SMILES)
    yield job("predict", similar_to="new.csv")
    yield job("explain", metabolite, disease)
    yield job("explain", names["measure"], names["drug"])
    yield job("panel", "list.txt")
    yield job("panel", "samples.csv", values="z")
    yield job("export", "links", to="links.csv")
    yield job("export", "graph", to="around.graphml", around=disease)
    yield job("networkx", disease)
    yield job("start")


def long_jobs(names):
    """Timed once each, in this order."""
    disease, metabolite = names["disease"], names["metabolite"]
    yield job("query", "MATCH (m:Metabolite)-[:IN_PATHWAY]->(p) RETURN m.id, p.id LIMIT 100000")
    yield job("predict", disease=disease, candidates="all")
    yield job("panel", "many.csv", values="z")
    yield job("panel", "samples.csv", values="z", report="panel.html")
    yield job("panel", "misspelt.txt", matches=True)
    yield job("export", "scores", to="scores.csv", top=50)
    yield job("export", "similarity", to="lin.npz", kind="lin-tree")
    yield job("dataset")
    yield job("evaluate", "disease", model="wknn")
    yield job("tune", "drug", model="wknn", folds=3)
    yield job("train", "disease", model="lmflnc")
    yield job("link", metabolite, disease, reject=True)
    yield job("map", disease, names["unlinked_disease"])
    yield job("ingest", "own.csv")
    yield job("forget", "own")
    yield job("backup", "out.metabolink")
    yield job("restore", "out.metabolink", replace=True)


def read_pools(kg):
    """Diseases, drugs and metabolites go by name where that is unambiguous, as people type them."""
    pools = {}
    for kind, pattern in POOLS.items():
        key = "id" if kind in ("unlinked_disease", "gene", "measure") else "name"
        query = f"MATCH {pattern} RETURN n.{key} AS name ORDER BY name"
        if names := kg.query(query)["name"].drop_duplicates(keep=False).tolist():
            pools[kind] = names
    return pools


def write_inputs(pools, random):
    def draw(kind, count):
        return random.permutation(pools[kind])[:count].tolist()

    def samples(file, height, width):
        columns = draw("metabolite", width)
        values = random.standard_t(3, (height, len(columns))).round(2)
        rows = pd.Index([f"sample {n}" for n in range(height)], name="sample")
        pd.DataFrame(values, rows, columns).to_csv(file)

    samples("samples.csv", 10, 100)
    samples("many.csv", 1000, 1000)
    Path("list.txt").write_text("\n".join(draw("metabolite", 6)), "utf-8")
    misspelt = [name[:3] + name[4:] for name in draw("metabolite", 2000)]
    Path("misspelt.txt").write_text("\n".join([*draw("metabolite", 2000), *misspelt]), "utf-8")
    pd.DataFrame({"drug": draw("drug", 1), "similarity": 0.9}).to_csv("new.csv", index=False)
    own = {kind: random.choice(pools[kind], 1000) for kind in ("metabolite", "disease")}
    pd.DataFrame(own).to_csv("own.csv", index=False)


def line_of(method, arguments, keywords):
    line = command_line(method, *arguments, **keywords).removeprefix("metabolink ")
    return f"db {line}" if method in UNDER_DB else line


def in_process(*words, repeat=True):
    """The median of three runs. One will do if it is slow, or if there is no `repeat`."""
    times = []
    while not times or (repeat and len(times) < 3 and times[0] < QUICK_SECONDS):
        start = time.perf_counter()
        done = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        times.append(time.perf_counter() - start)
        if done.returncode:
            raise SystemExit(f"{shlex.join(words)} failed:\n{done.stderr}")
    return f"{statistics.median(times):.2f} s"


def in_python(kg, method, arguments, keywords):
    start = time.perf_counter()
    with contextlib.redirect_stderr(io.StringIO()):
        getattr(kg, method)(*arguments, **keywords)
    return f"{time.perf_counter() - start:.2f} s"


def main(db, words, seed):
    def report(line, *times):
        print(f"| `{line}` | {' | '.join(times)} |", flush=True)

    def is_chosen(line):
        return not words or any(word in line for word in words)

    def as_command(one, repeat=True):
        if one[0] in ONLY_IN_PYTHON:
            return ""
        return in_process(*tool, "--db", db, *shlex.split(line_of(*one)), repeat=repeat)

    tool, kg = (sys.executable, "-m", "metabolink"), metabolink.connect(db)
    pools, random = read_pools(kg), np.random.default_rng(seed)
    write_inputs(pools, random)
    names, others = ({k: str(random.choice(pool)) for k, pool in pools.items()} for _ in range(2))
    print("| | command | in Python, other names |\n|---|--:|--:|")
    report("import neo4j", in_process(sys.executable, "-c", "import neo4j"), "")
    report("--help", in_process(*tool, "--help"), "")
    for first, second in zip(questions(names), questions(others), strict=True):
        if is_chosen(line_of(*first)):
            in_python(kg, *first)
            report(line_of(*first), as_command(first), in_python(kg, *second))
    for name, recipe in RECIPES.items():
        if is_chosen(line := f"cookbook {name}"):
            report(line, "", in_python(kg, *job("query", recipe.query)))
    for one in long_jobs(names):
        if is_chosen(line_of(*one)):
            as_method = in_python(kg, *one) if one[0] in ONLY_IN_PYTHON else ""
            report(line_of(*one), as_command(one, repeat=False), as_method)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db", help="a name, an absolute path or a URI")
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main(options.db, options.words, options.seed)
