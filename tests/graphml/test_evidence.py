"""What is particular to the model `evidence`. test_models.py has what all models share."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.special import expit
from scipy.stats import spearmanr
from synthetic import drug_data

from metabolink.graphml.evaluation.metrics import assess
from metabolink.graphml.evaluation.splits import make_folds
from metabolink.graphml.evidence import network
from metabolink.graphml.evidence.annotations import fingerprints
from metabolink.graphml.evidence.atlas import estimates
from metabolink.graphml.evidence.calibration import platt_scaling
from metabolink.graphml.evidence.links import KnownLinks
from metabolink.graphml.evidence.rare import RARE, are_rare
from metabolink.graphml.evidence.sparse import char_ngrams, l2_normalize, nearest
from metabolink.graphml.models import make_model
from metabolink.store.extraction import extract

QUICK = {"rounds": 1, "members": 1}


def fit(data, **settings):
    return make_model("evidence", data.task, 0, QUICK | settings).fit(data)


@pytest.fixture(scope="module")
def data(demo_kg):
    return extract(demo_kg.graph, "disease", None)


@pytest.fixture(scope="module")
def model(data):
    return fit(data)


@pytest.mark.parametrize("hidden_to_missing", [None, 0.8])
def test_the_gradient_is_that_of_the_loss(hidden_to_missing):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(40, 5)), random.integers(0, 2, 40)
    weights, offsets = random.random(40), random.random(40)
    x[:, -1] = 1
    examples = network.Examples(x, y, weights, offsets, hidden_to_missing, np.arange(40), y < 0, y)
    parameters = [random.normal(size=shape) for shape in ((1, 5, 3), (1, 3, 1), (1, 1))]

    def loss():
        [inner], [outer], [bias] = parameters
        odds = np.exp(np.maximum(x @ inner, 0) @ outer[:, 0] + bias)
        if hidden_to_missing:
            odds = hidden_to_missing * odds / (1 + odds)
        odds *= np.exp(offsets)
        return np.mean(weights * (np.log1p(odds) - y * np.log(odds)))

    slopes = network.gradients(parameters, examples, np.arange(40)[None])
    for values, slope in zip(parameters, slopes, strict=True):
        for place in np.ndindex(values.shape):
            before = loss()
            values[place] += 1e-6
            assert (loss() - before) / 1e-6 == pytest.approx(slope[place], abs=1e-4)
            values[place] -= 1e-6


@pytest.mark.parametrize("tested", [False, True])
def test_platt_scaling_finds_the_slope_and_shift_that_made_the_labels(tested):
    random, size = np.random.default_rng(0), 100_000
    log_odds, offsets = random.normal(-1, 3, size), random.random(size)
    truth = 0.6 * log_odds - 0.7
    odds = 0.8 * np.exp(offsets) * (np.exp(truth) if tested else expit(truth))
    hidden = random.random(size) < odds / (1 + odds)
    flags = np.full(size, tested)
    examples = network.Examples(
        log_odds, hidden, hidden, offsets, 0.8, np.arange(size), flags, flags
    )
    assert platt_scaling(log_odds, examples) == pytest.approx((0.6, -0.7), abs=0.07)


def test_each_set_of_links_gets_its_own_calibration():
    fitted = [fit(drug_data(seed)).calibration_ for seed in (0, 1)]
    assert fitted[0] != pytest.approx(fitted[1], abs=0.01)


def test_a_pair_that_was_tested_scores_lower_and_keeps_its_place():
    data = drug_data()
    new = data.links.toarray() == 0
    open_scores = fit(data).scores()[new]
    tested_scores = fit(replace(data, tested=np.ones(new.shape, bool))).scores()[new]
    assert tested_scores.sum() < 0.95 * open_scores.sum()
    assert spearmanr(open_scores, tested_scores).statistic > 0.99


def test_contributions_add_up_to_the_score(model, data):
    rows, columns = np.nonzero(data.links.toarray() == 0)
    block = model.block(np.arange(len(data.rows)), np.arange(len(data.columns)))
    total = sum(model.contributions(block, rows, columns).values())
    scores, is_rare = model.scores()[rows, columns].astype(float), are_rare(data)[columns]
    networks = model.networks_[RARE], model.networks_["warm"]
    typical = np.where(is_rare, *(one.log_odds(one.typical[None]) for one in networks))
    expected = np.log(scores / (1 - scores)) - typical
    assert 0 < is_rare.mean() < 1
    assert_allclose(total, expected, atol=2e-3)


def test_one_pair_is_weighed_as_it_is_among_all(model, data):
    first, row, column = np.zeros(1, int), np.array([7]), np.array([3])
    everything = model.block(np.arange(len(data.rows)), np.arange(len(data.columns)))
    alone = model.contributions(model.block(row, column), first, first)
    for reason, values in model.contributions(everything, row, column).items():
        assert_allclose(alone[reason], values, atol=1e-4)


def test_having_no_link_is_no_sign_of_hiding_one(data):
    """Metabolites that lose their only link expect fewer new ones than the average metabolite."""
    links, lost = data.links.toarray(), np.flatnonzero(data.degrees("rows") == 1)[::2]
    unknown = links == 0
    links[lost] = 0
    expected = (fit(data.with_links(csr_array(links))).scores() * unknown).sum(axis=1)
    assert expected[lost].mean() < np.delete(expected, lost).mean()


def test_without_text_no_name_matters(data, model):
    def blank(texts):
        return ["x"] * len(texts)

    terms = data.columns.all_terms
    wordless = {part: blank(terms.ids) for part in ("names", "synonyms", "definitions")}
    rows = replace(
        data.rows, names=blank(data.rows.ids), pathway_names=blank(data.rows.pathway_ids)
    )
    columns = replace(
        data.columns, names=blank(data.columns.ids), all_terms=replace(terms, **wordless)
    )
    nameless = replace(data, rows=rows, columns=columns)
    assert_array_equal(fit(data, text=False).scores(), fit(nameless, text=False).scores())
    assert not np.allclose(model.scores(), fit(nameless).scores(), atol=0.01)


def test_a_structure_alone_finds_its_diseases(model, data):
    cortisone = data.rows.take(np.array([data.rows.names.index("Cortisone")]))
    compound = replace(
        cortisone,
        names=[""],
        classes=[""],
        smiles=["CC12CCC(=O)C=C1CCC1C2C(O)CC2(C)C1CCC2(O)C(=O)CCl"],
        genes=csr_array(cortisone.genes.shape),
        pathways=csr_array(cortisone.pathways.shape),
    )
    best = model.score_new_rows(compound).argmax()
    assert data.links[data.rows.names.index("Aldosterone"), best]


def test_char_ngrams_stay_within_each_text():
    runs = char_ngrams(["Lactic acid", "LACTATE!", "", "ab", "cd"])
    assert (runs[[0]] != runs[[1]]).nnz == 0
    assert list(runs.sum(axis=1)) == [6, 6, 0, 1, 1]


def test_structures_match_however_they_are_written():
    structures = l2_normalize(fingerprints(["c1ccccc1O", "OC1=CC=CC=C1", "CCCC", "not smiles", ""]))
    near = nearest(structures, structures, 3, same=True).toarray()
    assert near[0] == pytest.approx([0, 1, 0, 0, 0], abs=1e-6)
    assert not near[3:].any()


def test_leaving_one_out_equals_refitting():
    random = np.random.default_rng(0)
    points, values = random.normal(size=(8, 3)), random.normal(size=(8, 2))
    kernel, everyone = points @ points.T, np.ones(8, bool)
    without_first = estimates(kernel, values, np.arange(8) > 0)
    assert_allclose(estimates(kernel, values, everyone)[0], without_first[0])

    links = (random.random((30, 5)) < 0.4).astype(np.float32)
    others = links[:, 1:]
    ridge = np.linalg.solve(others.T @ others + 2 * np.eye(4), others.T @ links[:, 0])
    weights = KnownLinks(csr_array(links)).regression(2, unit_rows=False)
    assert_allclose(weights[:, 0], [0, *ridge], atol=1e-5)


def test_on_the_papers_links(real_kg):
    data = extract(real_kg.graph, "disease", ["paper"])
    fold, *other_folds = make_folds(data)
    training = data.with_links(fold.train)
    scores = make_model("evidence", "disease").fit(training).scores()
    ours = assess(scores, fold)["warm"]
    theirs = assess(make_model("lmflnc", "disease").fit(training).scores(), fold)["warm"]
    assert ours.metrics["mrr"] > max(0.37, 1.5 * theirs.metrics["mrr"])

    # Over all folds: in one, a bin of 150 pairs strays by 0.04 from chance alone.
    bins = [ours.bins]
    for other in other_folds:
        model = make_model("evidence", "disease").fit(data.with_links(other.train))
        bins.append(assess(model.scores(), other)["warm"].bins)
    pairs, hidden, expected = np.mean(bins, axis=0).T
    assert (abs(hidden - expected) < 0.05 * pairs)[pairs >= 150].all()

    # Every unlinked metabolite here hides a link, and the model must not have noticed.
    wrongly, degrees = (scores * fold.unknown()).sum(axis=1), training.degrees("rows")
    assert wrongly[degrees == 0].mean() < 1.25 * wrongly[degrees == 1].mean()
