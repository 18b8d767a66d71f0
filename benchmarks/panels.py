"""How often `panel` puts the right disease in its top five, against classical enrichment.

    python benchmarks/panels.py --links paper [--db NAME] [--seed N]

In each of five folds, every disease with a hidden and a known link gives one panel: up to three
of its hidden metabolites, one known one, and two drawn by their number of links as noise. All
methods see the same panels and only the fold's training links. A tie counts as its mean rank.
"""

import argparse
from collections import defaultdict

import numpy as np

import metabolink
from metabolink.graphml.evaluation.splits import make_folds
from metabolink.graphml.models import make_model
from metabolink.graphml.panel.scores import enrichment
from metabolink.questions.panel.ranking import Candidates
from metabolink.store.extraction import extract


def panels(known, hidden, random):
    degrees = known.sum(axis=1)
    for disease in np.flatnonzero(known.any(axis=0) & hidden.any(axis=0)):
        unseen = random.permutation(np.flatnonzero(hidden[:, disease]))[:3]
        seen = random.choice(np.flatnonzero(known[:, disease]), 1)
        noise = random.choice(len(degrees), 2, replace=False, p=degrees / degrees.sum())
        yield disease, np.unique(np.r_[unseen, seen, noise])


def by_panel(data, known, scores):
    """As the command ranks, which knows only the metabolites that have a link."""
    linked = np.flatnonzero(known.any(axis=1))
    rows, everything = data.rows.take(linked), np.arange(len(linked))
    diseases = Candidates("disease", rows, data.columns, known[linked], scores[linked], everything)

    def merits(panel):
        found = diseases.ranked({data.rows.ids[row] for row in panel}, None, len(data.columns))
        listed = {row["target_id"]: row["score"] for row in found}
        return np.array([listed.get(one, -np.inf) for one in data.columns.ids])

    return merits


def by_enrichment(known):
    return lambda panel: -enrichment(known[panel].sum(0), known.sum(0), len(panel), len(known))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db")
    parser.add_argument("--links", default="paper")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with metabolink.connect(options.db) as kg:
        data = extract(kg.graph, "disease", [options.links])
    random, ranks = np.random.default_rng(options.seed), defaultdict(list)
    for fold in make_folds(data, "pairs", 5, 1, options.seed):
        known, hidden = fold.train.toarray() > 0, fold.hidden.toarray() > 0
        methods = {
            "hypergeometric test": by_enrichment(known),
            "panel, known links only": by_panel(data, known, np.zeros(known.shape)),
        }
        for name in ("lmflnc", "evidence"):
            model = make_model(name, "disease", options.seed).fit(data.with_links(fold.train))
            methods[f"panel with {name}"] = by_panel(data, known, model.scores())
        for disease, panel in panels(known, hidden, random):
            for name, method in methods.items():
                merits = method(panel)
                ahead, level = (merits > merits[disease]).sum(), (merits == merits[disease]).sum()
                ranks[name].append(ahead + (level + 1) / 2)
    print(f"{'method':26}{'panels':>7}{'first':>7}{'top 5':>7}")
    for name, found in ranks.items():
        first, five = (np.mean(np.array(found) <= most) for most in (1, 5))
        print(f"{name:26}{len(found):7}{first:7.3f}{five:7.3f}")


if __name__ == "__main__":
    main()
