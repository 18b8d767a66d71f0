"""What `evidence` makes of reactions, phenotypes and the signs of links, on made-up data."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from synthetic import CLUSTERS, clustered, disease_data, labels, ones

from metabolink.errors import InputError
from metabolink.graphml.data import LinkRecords
from metabolink.graphml.evaluation.comparison import compare
from metabolink.graphml.evaluation.metrics import direction_metrics
from metabolink.graphml.evaluation.splits import make_folds
from metabolink.graphml.evaluation.trials import Workers
from metabolink.graphml.evidence import examples
from metabolink.graphml.evidence.annotations import defect_genes
from metabolink.graphml.evidence.reasons import best_reasons
from metabolink.graphml.mechanism.network import Reaction, Reactions
from metabolink.graphml.models import make_model
from metabolink.graphml.scoring import score_pairs
from metabolink.graphml.serialization import dump_model, load_model


def evidence():
    return make_model("evidence", "disease", 0, {"rounds": 1, "members": 1})


def figures(data, model=None, split="pairs"):
    [result] = compare(data, [model or evidence()], make_folds(data, split, 3), Workers(1))
    return result.rows("disease", split)[0]


def with_directions(data, way):
    """`way` gives the direction of a link from its row and column."""
    rows, columns = data.links.nonzero()
    words = [way(row, column) for row, column in zip(rows, columns, strict=True)]
    return replace(data, records=LinkRecords(rows, columns, {"direction": words}))


@pytest.fixture(scope="module")
def blocked():
    """The first gene causes the first disease, and turns one unlinked metabolite into another."""
    data = disease_data()
    ids, gene, links = data.rows.ids, data.rows.all_genes.ids[0], data.links.toarray()
    links[-3:] = 0
    reaction = Reaction("R1", ("fuel",), ("ash",), False, ("c",), "", {gene: 1.0})
    compounds = {"fuel": {ids[-1]: ""}, "ash": {ids[-2]: ""}}
    data.rows.all_genes.reactions = Reactions([reaction], compounds)
    genes = np.zeros(data.columns.genes.shape)
    genes[0, 0] = 1
    data.columns.genes = ones(genes)
    candidates = np.arange(len(ids)) >= len(ids) - 3
    return evidence().fit(replace(data, links=ones(links), candidates=candidates))


@pytest.mark.parametrize("is_new", [False, True])
def test_an_unlinked_substrate_outranks_other_unlinked_metabolites_and_is_raised(blocked, is_new):
    model, first = load_model(dump_model(blocked)), np.array([0])
    pairs = score_pairs(model, columns=model.data_.columns.take(first) if is_new else first)
    rows, columns = len(pairs.rows) - np.array([1, 2, 3]), np.zeros(3, int)
    substrate, product, bystander = pairs.scores[rows, 0]
    assert substrate > 0.05 > bystander
    assert product > bystander
    assert pairs.directions(rows, columns)["direction"].to_pylist() == ["up", "down", None]
    assert best_reasons(pairs, rows, columns)[0].endswith(
        "turns fuel into ash; a defect raises fuel"
    )
    assert set(pairs.bases(rows)) == {"new_target" if is_new else "new_metabolite"}


def test_a_pair_may_have_no_link_at_either_end(blocked):
    rows, columns = blocked.data_.rows, blocked.data_.columns
    pairs = score_pairs(blocked, rows.take(np.array([-1])), columns.take(np.array([0])))
    first = np.zeros(1, int)
    assert pairs.scores[0, 0] > 0.05
    assert pairs.directions(first, first)["direction"].to_pylist() == ["up"]
    assert "raises fuel" in best_reasons(pairs, first, first)[0]
    with pytest.raises(InputError, match="Neither M79 nor D0"):
        score_pairs(make_model("degree", "disease").fit(blocked.data_), pairs.rows, pairs.columns)


def test_phenotypes_alone_place_a_disease_without_links():
    data = disease_data(described=False, width=48)
    without = figures(data, split="diseases")["auc"]
    terms = replace(data.columns.all_terms, phenotype_ids=labels("HP", 40))
    terms.phenotype_names = terms.phenotype_ids
    phenotypes = ones(clustered(np.random.default_rng(1), 48, 40, 0.8))
    data = replace(data, columns=replace(data.columns, all_terms=terms, phenotypes=phenotypes))
    assert figures(data, split="diseases")["auc"] > max(without + 0.1, 0.7)
    pairs = score_pairs(evidence().fit(data), columns=data.columns.take(np.array([0])))
    rows = np.arange(0, len(data.rows), CLUSTERS)
    assert any("patients look alike" in one for one in best_reasons(pairs, rows, 0 * rows))


def test_directions_are_learnt_from_a_metabolites_other_links():
    data = with_directions(disease_data(width=60), lambda row, _: "up" if row % 3 else "down")
    row = figures(data)
    assert row["direction_balanced_accuracy"] > 0.95
    assert row["direction_answered"] > 0.7
    assert np.isnan(figures(data, make_model("degree", "disease"))["direction_answered"])


def test_a_hidden_links_own_direction_is_not_seen():
    random = np.random.default_rng(0)
    data = with_directions(disease_data(width=60), lambda *_: random.choice(["up", "down"]))
    assert figures(data)["direction_answered"] < 0.1


def test_a_known_link_shows_what_its_sources_say():
    data = disease_data()
    row, column = data.links.nonzero()
    rows, columns = row[[0, 0, 1]], column[[0, 0, 1]]
    records = LinkRecords(rows, columns, {"direction": ["up", "down", "down"]})
    found = score_pairs(evidence().fit(replace(data, records=records))).directions(
        row[:3], column[:3]
    )
    assert found["direction"].to_pylist()[:2] == ["both", "down"]
    assert found["direction_score"].is_null().to_pylist() == [True, True, False]


def test_a_known_link_without_a_listed_direction_gets_no_guess():
    data = disease_data()
    row, column = (one[:1] for one in data.links.nonzero())
    signed = with_directions(data, lambda *pair: None if pair == (row[0], column[0]) else "up")
    pairs = score_pairs(evidence().fit(signed))
    assert pairs.predicted_directions(row, column).signs.tolist() == [1]
    assert pairs.directions(row, column)["direction"].to_pylist() == [None]


def test_a_terms_genes_are_a_defect_only_in_an_inborn_disease():
    acquired = disease_data().columns
    terms = acquired.all_terms
    inborn = replace(acquired, all_terms=replace(terms, ids=["MESH:D030342", *terms.ids[1:]]))
    assert defect_genes(acquired).nnz == 0 < defect_genes(inborn).nnz


def test_balanced_accuracy_counts_each_sign_alike_among_those_answered():
    predicted, listed = np.array([1, 1, 1, 0, 1, -1, 1]), np.array([1, 1, 1, 1, -1, -1, 0])
    assert direction_metrics(predicted, listed) == {
        "direction_balanced_accuracy": 0.75,
        "direction_answered": 5 / 6,
    }


def test_thinning_a_large_block_keeps_the_scale_of_the_scores(monkeypatch):
    data = disease_data(height=300, width=40)
    data = data.with_links(ones(clustered(np.random.default_rng(0), 300, 40, 0.15, 0.005)))
    warm = np.outer(data.degrees("rows"), data.degrees("columns")) * (data.links.toarray() == 0) > 0
    whole = evidence().fit(data).scores()[warm].mean()
    monkeypatch.setattr(examples, "_MOST_WHOLE", 0)
    assert evidence().fit(data).scores()[warm].mean() == pytest.approx(whole, rel=0.25)


def test_links_keep_their_directions_in_another_process():
    data = with_directions(disease_data(height=300), lambda *_: "up")
    arrived = pickle.loads(pickle.dumps(data))
    assert arrived.with_links(data.links).records.attributes == data.records.attributes
