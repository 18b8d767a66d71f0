from itertools import compress

import numpy as np
import pytest
from support import edited, written

from metabolink.figures.cookbook import RECIPES
from metabolink.graphml.similarity import gene_jaccard, lin
from metabolink.store.extraction import extract, extract_pair_of_sources
from metabolink.store.sides import metabolite_ids


def agree_on_lin_and_jaccard(kg, links=None, samples=12):
    """The cookbook's pure Cypher against the sparse algebra, on random pairs."""
    data, random = kg.dataset(links=links), np.random.default_rng(0)
    terms, genes = data.columns.all_terms, data.rows.all_genes
    placed = [t for t in data.columns.terms if t >= 0 and terms.ancestors[[t]].nnz > 1]
    by_lin = RECIPES["lin"].query.replace('"MESH:D010661"', "$a").replace('"MESH:D008375"', "$b")
    by_go = RECIPES["jaccard"].query.replace('"CYP21A2"', "$a").replace('"CYP11B1"', "$b")
    annotated = np.flatnonzero(np.diff(genes.go.indptr))
    seen = []
    for _ in range(samples):
        a, b = random.choice(placed, (2, 1))
        cypher = kg.query(by_lin, {"a": terms.ids[a[0]], "b": terms.ids[b[0]]})["lin"].item()
        assert cypher == pytest.approx(lin(terms, a, b).item(), abs=1e-5)
        a = random.choice(annotated, 1)
        b = random.choice((genes.go @ genes.go[a].T).nonzero()[0], 1)
        shared = kg.query(by_go, {"a": genes.ids[a[0]], "b": genes.ids[b[0]]})["jaccard"].item()
        assert shared == pytest.approx(gene_jaccard(genes, a, b).item(), abs=1e-5)
        seen.append((cypher, shared))
    assert min(len(set(values)) for values in zip(*seen, strict=True)) > 2


def test_both_routes_agree_on_the_demo(demo_kg):
    agree_on_lin_and_jaccard(demo_kg)


def test_both_routes_agree_on_the_real_data(real_kg):
    agree_on_lin_and_jaccard(real_kg, "paper", samples=25)


def test_the_matrix_holds_the_graphs_links(demo_kg):
    for task in ("disease", "drug"):
        data, listed = demo_kg.dataset(task), demo_kg.export("links", task=task)
        rows, columns = data.links.nonzero()
        found = {
            (data.rows.ids[r], data.columns.ids[c]) for r, c in zip(rows, columns, strict=True)
        }
        assert found == set(zip(listed["metabolite_id"], listed["target_id"], strict=True))


def test_a_row_that_only_a_test_link_brings_looks_like_any_without_links(
    local_kg, demo_files, tmp_path
):
    local_kg.ingest(demo_files)
    usual = extract(local_kg.graph, "disease", ["hmdb"], candidates=True)
    absent = min(metabolite_ids(local_kg.graph).difference(usual.rows.ids))
    local_kg.ingest(written(tmp_path, "new.csv", "metabolite,disease", f"{absent},Alkaptonuria"))
    data, hidden = extract_pair_of_sources(local_kg.graph, "disease", ["hmdb"], "new")
    assert [data.rows.ids[row] for row in hidden.links.nonzero()[0]] == [absent]

    def candidates(of):
        return set(compress(of.rows.ids, of.candidates))

    assert candidates(usual)
    assert candidates(data) == candidates(usual) | {absent}


def test_alternative_ids_are_resolved(kg, demo_files, tmp_path):
    genes = edited(demo_files / "demo_ctd_genes.tsv", tmp_path, "MESH:C535979", "OMIM:201910")
    ontology = written(
        tmp_path,
        "go.obo",
        "format-version: 1.2\n\n[Term]\nid: GO:0000001\nname: one\nnamespace: biological_process",
        "alt_id: GO:0000002",
    )
    row = "UniProtKB\tP1\t{}\t\t{}\tPMID:1\tIEA\t\tP\t\t\tprotein\ttaxon:9606\t20200101\tX\t\t"
    rows = (row.format("CYP21A2", "GO:0000001"), row.format("CYP11B1", "GO:0000002"))
    annotations = written(tmp_path, "go.gaf", "!gaf-version: 2.1", *rows)
    kg.ingest(
        [demo_files / "demo_hmdb.xml", demo_files / "demo_medic.tsv", genes, ontology, annotations]
    )
    data = kg.dataset()
    terms, all_genes = data.columns.all_terms, data.rows.all_genes
    a, b = ([all_genes.ids.index(symbol)] for symbol in ("CYP21A2", "CYP11B1"))
    assert terms.genes[[terms.ids.index("MESH:C535979")]].indices.tolist() == a
    assert gene_jaccard(all_genes, np.array(a), np.array(b)).item() == 1
    assert kg.query(RECIPES["jaccard"].query)["jaccard"].item() == 1
