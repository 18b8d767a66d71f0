"""Train on HMDB's links alone, and look for the links that HPO and dIEM list and HMDB lacks.

    python benchmarks/other_curators.py [--db NAME] [--model degree --model evidence]

It needs all sources loaded, and writes nothing. Each link is ranked as `predict --disease` ranks
it; one whose metabolite is no candidate counts as missed. Figures are averaged within each disease,
then over diseases. Do not choose settings by them.
"""

import argparse
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

import metabolink
from metabolink.graphml.mechanism.network import Reactions
from metabolink.graphml.models import make_model
from metabolink.graphml.scoring import score_pairs
from metabolink.graphml.twins import column_groups, under_any_name
from metabolink.store import sides
from metabolink.store.extraction import extract
from metabolink.store.inputs import known_links
from metabolink.store.mappings import twins_in_graph

CURATORS = ("hpo-annotations", "diem")
PLAIN = "evidence, plain"  # without what Mondo, HPO and Human-GEM say of a disease
UNDESCRIBED = dict.fromkeys(("genes", "phenotypes", "synonyms", "definitions", "lineages"))
# Routine chemistry, which says little about a particular enzyme.
ROUTINE = {
    *("Cholesterol", "D-Glucose", "Phosphate", "Potassium"),
    *("Ammonia", "Bilirubin", "L-Lactic acid", "Calcium"),
}
ENZYME_DEFECTS = """
MATCH (d:Disease) WHERE d.omim_id IS NOT NULL
    AND EXISTS { (d)<-[:IMPLICATED_IN]-(:Gene)-[:CATALYSES]->() }
MATCH (m)-[r:ASSOCIATED_WITH]->(d) WHERE r.source IN $curators AND NOT m.name IN $routine
RETURN d.id, collect(DISTINCT m.id) ORDER BY d.id
"""


def new_links(graph, data, source):
    """By HMDB's disease, the metabolites that HMDB has under no name of it, nor on its term."""
    listed = under_any_name(data.links, column_groups(data))
    row, column = sides.positions(data.rows.ids), sides.positions(data.columns.ids)
    found = defaultdict(set)
    for disease, metabolites in known_links(graph, "disease", [source]).items():
        for one in metabolites if disease in column else ():
            if one not in row or not listed[row[one], column[disease]]:
                found[disease].add(one)
    return found


def enzyme_defects(graph, data):
    twins = twins_in_graph(graph)
    in_hmdb = {name for one in data.columns.ids for name in twins.get(one, [one])}
    records = graph.read(ENZYME_DEFECTS, curators=list(CURATORS), routine=sorted(ROUTINE))
    return {disease: set(found) for disease, found in records if disease not in in_hmdb}


def figures(pairs, links):
    """A link's rivals are the disease's other new pairs, less its other test links."""
    row, column = sides.positions(pairs.rows.ids), sides.positions(pairs.columns.ids)
    hits, reciprocal = [], []
    for disease, metabolites in links.items():
        scores, rivals = pairs.scores[:, column[disease]], ~pairs.known[:, column[disease]]
        own = [row[one] for one in metabolites if one in row]
        rivals[own] = False
        others = scores[rivals]
        ranks = [1 + np.sum(others > scores[n]) + np.sum(others == scores[n]) / 2 for n in own]
        hits.append(sum(rank <= 10 for rank in ranks) / len(metabolites))
        reciprocal.append(sum(1 / rank for rank in ranks) / len(metabolites))
    counts = {"links": sum(map(len, links.values())), "diseases": len(links)}
    counts["no_candidate"] = sum(one not in row for own in links.values() for one in own)
    error = np.std(reciprocal, ddof=1) / np.sqrt(len(links))
    return counts | {"hits@10": np.mean(hits), "mrr": np.mean(reciprocal), "mrr_se": error}


def fit(name, data, new_diseases):
    """The model as `train` fits it, and the new diseases as it sees them."""
    model = make_model(name.partition(",")[0], "disease")
    if name == PLAIN or not model.reads_reactions:
        data = replace(data.take_rows(np.flatnonzero(~data.candidates)), candidates=None)
    if name == PLAIN:
        genes = replace(data.rows.all_genes, reactions=Reactions())
        data.rows = replace(data.rows, all_genes=genes)
        data.columns = replace(data.columns, **UNDESCRIBED)
        new_diseases = replace(new_diseases, **UNDESCRIBED)
    return model.fit(data), new_diseases


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--db")
    parser.add_argument("--model", action="append", help=f"Also '{PLAIN}'.")
    options = parser.parse_args()
    with metabolink.connect(options.db) as kg:
        data = extract(kg.graph, "disease", ["hmdb"], candidates=True)
        tests = {source: new_links(kg.graph, data, source) for source in CURATORS}
        defects = enzyme_defects(kg.graph, data)
        unseen = sides.diseases(kg.graph, [*defects], data.columns.all_terms, data.rows.all_genes)
    rows = []
    for name in options.model or ("degree", "nrlmf", PLAIN, "evidence"):
        model, new = fit(name, data, unseen)
        fitted = score_pairs(model)
        found = {source: figures(fitted, links) for source, links in tests.items()}
        found["enzyme defects"] = figures(score_pairs(model, columns=new), defects)
        rows += [{"test": test, "model": name} | row for test, row in found.items()]
    print(pd.DataFrame(rows).sort_values("test", kind="stable").round(3).to_string(index=False))


if __name__ == "__main__":
    main()
