"""Times each command, as a whole process and as a Python call, on a trained database.

python benchmarks/commands.py DB [WORD...]

With words, only the commands that contain one of them. It trains, so give it a copy.
"""

import argparse
import contextlib
import io
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import metabolink
from metabolink.figures.cookbook import RECIPES

DISEASE, SMILES = "21-hydroxylase deficiency", "OC(=O)CCCCCCCC(O)=O"
QUICK = {
    "status": lambda kg: kg.status(),
    "query 'MATCH (d:Disease) RETURN d.name LIMIT 10'": lambda kg: kg.query(
        "MATCH (d:Disease) RETURN d.name LIMIT 10"
    ),
    f"predict --disease '{DISEASE}'": lambda kg: kg.predict(disease=DISEASE),
    "predict --disease PKU": lambda kg: kg.predict(disease="PKU"),
    "predict --drug metformin": lambda kg: kg.predict(drug="metformin"),
    "predict --metabolite lactate": lambda kg: kg.predict(metabolite="lactate"),
    "predict": lambda kg: kg.predict(),
    f"predict --disease '{DISEASE}' --known": lambda kg: kg.predict(disease=DISEASE, known=True),
    "predict --disease MESH:D008382": lambda kg: kg.predict(disease="MESH:D008382"),
    f"predict --smiles '{SMILES}'": lambda kg: kg.predict(smiles=SMILES),
    "predict --similar-to new.csv": lambda kg: kg.predict(similar_to="new.csv"),
    f"explain cortisol '{DISEASE}'": lambda kg: kg.explain("cortisol", DISEASE),
    "panel panel.txt": lambda kg: kg.panel("panel.txt"),
    "export links --to out.csv": lambda kg: kg.export("links", "out.csv"),
    "export scores --top 50 --to out.csv": lambda kg: kg.export("scores", "out.csv", top=50),
    "export graph --around cortisol --to out.graphml": lambda kg: kg.export(
        "graph", "out.graphml", around="cortisol"
    ),
}
SLOW = (
    "train --model lmflnc",
    "train",
    f"predict --disease '{DISEASE}' --candidates all",
    "export scores --top 50 --to out.xlsx",
    "export scores --to out.parquet",
    "export scores --to out.csv",
    "export similarity --kind lin-tree --to out.csv",
    "export graph --to out.graphml",
    "ingest links.csv",
    "forget links",
    "db backup out.metabolink",
    "db restore out.metabolink --replace",
)
FILES = {
    "new.csv": "drug,similarity\nmetformin,0.9\n",
    "panel.txt": "leucine\nisoleucine\nvaline\nlactate\n",
    "links.csv": "metabolite,disease\ncortisol,Cushing syndrome\n",
}


def process(*words):
    """Seconds, and peak memory in GB."""
    start = time.perf_counter()
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{shlex.join(words)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


def call(work, *arguments):
    start = time.perf_counter()
    with contextlib.redirect_stderr(io.StringIO()):
        work(*arguments)
    return time.perf_counter() - start


def median(measure, *arguments):
    """Of five runs, after one that warms the server up."""
    return statistics.median([measure(*arguments) for _ in range(6)][1:])


def main(db, words):
    tool = str(Path(sys.executable).with_name("metabolink"))
    kg = metabolink.connect(db)

    def chosen(names):
        return [name for name in names if not words or any(word in name for word in words)]

    print(f"import neo4j: {median(process, sys.executable, '-c', 'import neo4j')[0]:.2f} s")
    print(f"--help: {median(process, tool, '--help')[0]:.2f} s")
    for line in chosen(QUICK):
        seconds, _ = median(process, tool, "--db", db, *shlex.split(line))
        print(f"{line}: {seconds:.2f} s; in Python {median(call, QUICK[line], kg):.2f} s")
    for name in chosen(f"cookbook {key}" for key in RECIPES):
        print(f"{name}: {1000 * median(call, kg.query, RECIPES[name.split()[1]].query):.0f} ms")
    for line in chosen(SLOW):
        print(
            "{}: {:.1f} s, {:.2f} GB".format(line, *process(tool, "--db", db, *shlex.split(line)))
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db", help="a name, an absolute path or a URI")
    parser.add_argument("words", nargs="*")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for file, text in FILES.items():
            Path(file).write_text(text)
        main(options.db, options.words)
