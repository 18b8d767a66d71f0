"""Time the solver against 100 rounds of plain float64 AdaGrad, on the same LMFLNC problem.

    python benchmarks/solver.py --links paper [--db NAME] [--threads N]

Both start from smoothed links and Vicus matrices, and one float64 function judges both results.
"""

import argparse
import time

import numpy as np
import plain_lmflnc as plain
from threadpoolctl import threadpool_limits

import metabolink
from metabolink.graphml.models import make_model
from metabolink.graphml.objective import Factor, Objective
from metabolink.graphml.similarity import side_similarity
from metabolink.graphml.similarity.graphs import vicus
from metabolink.graphml.similarity.smoothing import wknnp
from metabolink.graphml.solver import solve
from metabolink.store.extraction import extract


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db")
    parser.add_argument("--links", default="paper")
    parser.add_argument("--threads", type=int, default=1, help="BLAS threads of the baseline")
    options = parser.parse_args()
    with metabolink.connect(options.db) as kg:
        data = extract(kg.graph, "disease", [options.links])
    similarities = side_similarity(data.rows), side_similarity(data.columns)
    links, graphs = wknnp(data.links, *similarities), [vicus(side) for side in similarities]
    dense = links.toarray().astype(float), [graph.toarray().astype(float) for graph in graphs]
    model = make_model("lmflnc", "disease")

    def ours(seed):
        with threadpool_limits(1):  # as in a fit
            problem = Objective(
                links, *map(Factor, graphs), c=plain.C, l2=plain.L2, graph=plain.GRAPH
            )
            solution = solve(problem, plain.RANK, seed, model.tolerance, model.max_rounds)
        return solution.row_vectors, solution.column_vectors

    def theirs(seed):
        with threadpool_limits(options.threads):
            return plain.adagrad(*dense, seed)

    runs = {"metabolink": [], "plain AdaGrad": []}
    for seed in range(7):
        for results, run in zip(runs.values(), (ours, theirs), strict=True):
            start = time.perf_counter()
            u, v = run(seed)
            seconds = time.perf_counter() - start
            results.append((seconds, plain.objective(*dense, u.astype(float), v.astype(float))))
    for name, results in runs.items():
        seconds, values = np.transpose(results)
        spread = f"{min(values):.1f} to {max(values):.1f}"
        print(f"{name:14} {np.median(seconds):.3f} s, objective {spread}")
    fast, slow = (np.median(results, axis=0)[0] for results in runs.values())
    print(f"{slow / fast:.1f} times as fast (medians of 7 seeds)")


if __name__ == "__main__":
    main()
