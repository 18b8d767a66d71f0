"""Time and memory of a fit on the loaded links, and on a link matrix ten times their size.

    python benchmarks/model_scaling.py --links hmdb [--db NAME] [--model lmflnc ...]

"taller" has ten times the metabolites and links. "both" has five times the metabolites, twice the
diseases, and so ten times the pairs. A copied metabolite with several genes loses some of them in
most copies, so the number of distinct gene sets grows too. Each fit runs in a new process.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, hstack

import metabolink
from metabolink.graphml.data import Dataset
from metabolink.graphml.models import make_model
from metabolink.graphml.similarity.matrix import distinct_rows

SHAPES = {"as loaded": (1, 1), "taller": (10, 1), "both": (5, 2)}


def enlarged(data, down, across):
    random = np.random.default_rng(0)
    height, width = data.links.shape
    rows, columns = np.tile(np.arange(height), down), np.tile(np.arange(width), across)
    sets, groups = distinct_rows(data.rows.genes)
    sets = sets[np.tile(np.arange(sets.shape[0]), down)]
    spare = np.arange(sets.nnz) >= sets.nnz // down  # the first copy stays as it is
    spare[sets.indptr[:-1][np.diff(sets.indptr) > 0]] = False
    sets.data[spare & (random.random(sets.nnz) < 0.2)] = 0
    sets.eliminate_zeros()
    genes = sets[groups[rows] + np.repeat(np.arange(down), height) * (groups.max() + 1)]
    # A metabolite with one link keeps one, as the lipids of HMDB do. Others get the copies' too.
    links = data.links[rows]
    single = np.diff(links.indptr) == 1
    copy = np.repeat(np.arange(down), height) % across
    links = hstack([links * (~single | (copy == n))[:, None] for n in range(across)], "csr")
    links.eliminate_zeros()
    # replace() makes each side forget the smaller one that it came from.
    sides = replace(data.rows.take(rows), genes=genes), replace(data.columns.take(columns))
    return Dataset("disease", *sides, csr_array(links))


def measure(data, shape, name):
    data = enlarged(data, *shape)
    start = time.perf_counter()
    model = make_model(name, "disease").fit(data)
    model.scores()
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    peak /= 1000 if sys.platform == "darwin" else 1
    (height, width), sets = data.links.shape, distinct_rows(data.rows.genes)[0].shape[0]
    return (
        f"{height:>7,} x {width:<5,} {data.links.nnz:>7,} links, {len(model.core_.rows):>6,} rows "
        f"fitted, {sets:>6,} gene sets {seconds:6.1f} s {peak:5.2f} GB"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db")
    parser.add_argument("--links", default="hmdb")
    parser.add_argument("--model", nargs="+", default=["lmflnc"])
    parser.add_argument("--shape", nargs="+", choices=SHAPES, default=list(SHAPES))
    options = parser.parse_args()
    with metabolink.connect(options.db) as kg:
        data = kg.dataset(links=options.links)
    for name in options.model:
        for label in options.shape:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                line = pool.submit(measure, data, SHAPES[label], name).result()
            print(f"{name:10} {label:10} {line}", flush=True)


if __name__ == "__main__":
    main()
