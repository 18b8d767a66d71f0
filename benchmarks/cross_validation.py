"""Time the LMFLNC paper's 20 times 5-fold run against plain NumPy doing the same.

    python benchmarks/cross_validation.py --links paper [--db NAME] [--repeats 20] [--jobs N]

metabolink's time is the whole command's, in a new process: imports, Cypher, similarities, fits and
five metrics on two subsets. The baseline is handed the links, the folds and both similarity
matrices for nothing, may use every BLAS thread, and computes only the paper's three metrics.
"""

import argparse
import json
import subprocess
import sys
import time

import numpy as np
import plain_lmflnc as plain
from sklearn import metrics

import metabolink
from metabolink.graphml.evaluation.splits import make_folds
from metabolink.graphml.similarity import side_similarity


def with_metabolink(options):
    command = [sys.executable, "-m", "metabolink", "evaluate", "disease", "--model", "lmflnc"]
    for name, value in vars(options).items():
        command += [f"--{name}", str(value)] if value else []
    done = subprocess.run([*command, "--format", "json"], check=True, stdout=subprocess.PIPE)
    return [json.loads(done.stdout)[0][name] for name in ("auc", "aupr", "f1")]


def with_numpy(folds, similarities):
    graphs, figures = [plain.vicus(similarity) for similarity in similarities], []
    for fold in folds:
        train = fold.train.toarray().astype(float)
        scores = plain.scores(train, similarities, graphs, fold.repeat)[train == 0]
        truth = fold.hidden.toarray()[train == 0]
        precision, recall, _ = metrics.precision_recall_curve(truth, scores)
        f1 = (2 * precision * recall / (precision + recall + 1e-300)).max()
        figures.append(
            (metrics.roc_auc_score(truth, scores), -np.diff(recall) @ precision[:-1], f1)
        )
    return np.mean(figures, axis=0)


def timed(name, run, *arguments):
    start = time.perf_counter()
    auc, aupr, f1 = run(*arguments)
    seconds = time.perf_counter() - start
    print(f"{name:12} {seconds:6.1f} s  AUC {auc:.3f}  AUPR {aupr:.3f}  F1 {f1:.3f}", flush=True)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db")
    parser.add_argument("--links", default="paper")
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    with metabolink.connect(options.db) as kg:
        data = kg.dataset(links=options.links)
    folds = make_folds(data, repeats=options.repeats)
    similarities = [side_similarity(s).dense().astype(float) for s in (data.rows, data.columns)]
    fast = timed("metabolink", with_metabolink, options)
    slow = timed("plain NumPy", with_numpy, folds, similarities)
    print(f"{slow / fast:.1f} times as fast")


if __name__ == "__main__":
    main()
