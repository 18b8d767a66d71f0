"""The behaviour that every model has. A model joins by being in the registry."""

import json
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import vstack
from support import ROOT
from synthetic import CLUSTERS, DATA, disease_data, labels, ones

from metabolink.errors import InputError, NotReadyError
from metabolink.graphml.data import Resembling
from metabolink.graphml.evaluation.metrics import assess
from metabolink.graphml.evaluation.splits import make_folds
from metabolink.graphml.models import MODEL_NAMES, make_model, model_class
from metabolink.graphml.models.crowds import CROWD_SIZE, SAMPLE_SIZE, core_rows
from metabolink.graphml.serialization import dump_model, load_model, pack, unpack

CASES = [(name, task) for name in MODEL_NAMES for task in model_class(name).tasks]
every_model = pytest.mark.parametrize(("name", "task"), CASES)
SIGHTED = [case for case in CASES if case[0] != "degree"]


def fit(name, data, seed=0):
    # Features as many as the entities would leave the inductive models nothing to generalise from.
    small = {"k1": 4, "k2": 4} if "k1" in make_model(name, data.task).settings else {}
    return make_model(name, data.task, seed, small).fit(data)


@cache
def fitted(name, task):
    data = DATA[task]()
    fold = make_folds(data)[0]
    return fit(name, data.with_links(fold.train)), fold


def resembling(side):
    """One newcomer for each cluster."""
    similarity = np.arange(len(side)) % CLUSTERS == np.arange(CLUSTERS)[:, None]
    return Resembling(labels("new", CLUSTERS), labels("new", CLUSTERS), similarity * 0.9)


def best_clusters(scores):
    scores = scores - scores.mean(axis=0)  # what sets each newcomer apart from the others
    means = [scores[:, cluster::CLUSTERS].mean(axis=1) for cluster in range(CLUSTERS)]
    return list(np.argmax(means, axis=0))


@every_model
def test_scores_are_finite_and_the_callers_own(name, task):
    model, fold = fitted(name, task)
    scores = model.scores()
    assert (scores.shape, scores.dtype) == (fold.train.shape, np.float32)
    assert np.isfinite(scores).all()
    scores[:] = np.nan
    assert np.isfinite(model.scores()).all()


@pytest.mark.parametrize(("name", "task"), SIGHTED)
def test_hidden_links_are_found(name, task):
    model, fold = fitted(name, task)
    assert assess(model.scores(), fold)["all"].metrics["auc"] > 0.75


@every_model
def test_the_same_seed_and_training_links_give_the_same_scores_whatever_came_before(name, task):
    model, fold = fitted(name, task)
    data = DATA[task]()
    again = fit(name, data)  # leaves all that it likes on the model and on the sides
    assert not np.array_equal(again.scores(), model.scores())
    assert_array_equal(again.fit(data.with_links(fold.train)).scores(), model.scores())
    assert (data.links != DATA[task]().links).nnz == 0


@pytest.mark.parametrize(("name", "task"), SIGHTED)
def test_newcomers_go_with_the_cluster_that_they_resemble(name, task):
    model, _ = fitted(name, task)
    rows, columns = model.data_.rows, model.data_.columns
    newcomers = [(resembling(rows), resembling(columns))]
    if task == "disease":
        newcomers.append((rows.take(np.arange(CLUSTERS)), columns.take(np.arange(CLUSTERS))))
    for new_rows, new_columns in newcomers:
        assert best_clusters(model.score_new_rows(new_rows)) == [0, 1, 2, 3]
        assert best_clusters(model.score_new_columns(new_columns).T) == [0, 1, 2, 3]


@every_model
def test_a_stored_model_answers_as_the_fitted_one(name, task):
    model, _ = fitted(name, task)
    loaded, rows, columns = load_model(dump_model(model)), model.data_.rows, model.data_.columns
    assert json.loads(json.dumps(loaded.settings)) == model.settings
    assert_array_equal(loaded.scores(), model.scores())
    new = resembling(columns)
    assert_array_equal(loaded.score_new_columns(new), model.score_new_columns(new))
    new, some = rows.take(np.arange(3)) if task == "disease" else resembling(rows), np.array([5, 1])
    assert_allclose(loaded.score_new_rows(new, some), model.score_new_rows(new)[:, some], 1e-4)


@every_model
@pytest.mark.parametrize("seed", range(4))
def test_odd_shapes_and_missing_sources_give_finite_scores(name, task, seed):
    height, width = [(1, 1), (2, 7), (9, 1), (12, 5)][seed]
    for described in (False, True):
        data = DATA[task](seed, height, width, described)
        model = make_model(name, task, seed).fit(data)
        new = (data.rows, data.columns) if task == "disease" else None
        new_rows, new_columns = new or (resembling(data.rows), resembling(data.columns))
        assert np.isfinite(model.scores()).all()
        assert np.isfinite(model.score_new_rows(new_rows)).all()
        assert np.isfinite(model.score_new_columns(new_columns)).all()


@pytest.mark.parametrize("name", ["lmflnc", "nrlmf", "wknn", "degree", "profancy", "wman", "mcf"])
@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_the_rows_does_not_matter(name, seed):
    data = disease_data(seed)
    _, distinct = np.unique(data.rows.genes.toarray(), axis=0, return_index=True)
    data, random = data.take_rows(distinct), np.random.default_rng(seed)
    order = random.permutation(len(distinct))
    scores, shuffled = fit(name, data).scores(), fit(name, data.take_rows(order)).scores()
    # Not equal: the random start differs, and ties among neighbours go to the first.
    assert np.corrcoef(scores[order].ravel(), shuffled.ravel())[0, 1] > 0.99


def test_an_unlinked_metabolite_scores_as_a_new_one():
    data = disease_data()
    links = data.links.toarray()
    links[5] = 0
    for name in ("lmflnc", "nrlmf", "grnmf", "wknn", "wman", "degree"):
        model = fit(name, data.with_links(ones(links)))
        new = model.score_new_rows(data.rows.take(np.array([5])))
        assert_allclose(new[0], model.scores()[5], 1e-4, err_msg=name)


def test_mcf_takes_one_step_on_the_normalised_network_with_its_loops():
    data = disease_data(0, 3, 2, described=False).with_links(ones([[1, 0], [1, 1], [0, 1]]))
    cosine = 0.5**0.5
    end, middle = 1 + cosine, 1 + 2 * cosine
    step = cosine / (end * middle) ** 0.5
    expected = [0.9 + 0.1 * (1 / end + step), 0.9 + 0.1 * (step + 1 / middle), 0.1 * step]
    assert_allclose(fit("mcf", data).scores()[:, 0], expected, 1e-5)


def test_nrlmf_borrows_from_five_neighbours_without_decay():
    model = fitted("nrlmf", "drug")[0]
    linked = np.flatnonzero(model.data_.degrees("rows"))[:6]
    weights, similarity = np.array([0.9, 0.8, 0.7, 0.6, 0.5, 0.4]), np.zeros((1, 60))
    similarity[0, linked] = weights
    vector = weights[:5] @ model.row_vectors_[linked[:5]] / weights[:5].sum()
    scores = model.score_new_rows(Resembling(["new"], ["new"], similarity))
    assert_allclose(scores[0], 1 / (1 + np.exp(-model.column_vectors_ @ vector)), 1e-4)


def test_in_mnlmf_a_metabolite_that_smoothing_links_keeps_its_own_vector(monkeypatch):
    data = disease_data()
    links = data.links.toarray()
    links[5] = 0
    monkeypatch.setattr("metabolink.graphml.models.factors.borrow", lambda n, d, v, k: v * np.nan)
    assert np.isnan(fit("nrlmf", data.with_links(ones(links))).row_vectors_[5]).all()
    assert np.isfinite(fit("mnlmf", data.with_links(ones(links))).row_vectors_[5]).all()


def crowded(size):
    """Copies of metabolite 0, linked to disease 0 alone, and as many that have no link."""
    data = disease_data()
    crowd = np.zeros((2 * size, 24))
    crowd[:size, 0] = 1
    rows = data.rows.take(np.concatenate([np.arange(80), np.zeros(2 * size, int)]))
    return replace(data, rows=rows, links=vstack([data.links, ones(crowd)], "csr"))


def test_only_crowds_are_sampled():
    assert len(core_rows(crowded(CROWD_SIZE - 20).links)) == 80 + 2 * (CROWD_SIZE - 20)
    data = crowded(CROWD_SIZE + 1)
    core = core_rows(data.links)
    assert set(np.flatnonzero(data.degrees("rows") > 1)) <= set(core)
    assert 2 * SAMPLE_SIZE < len(core) <= 80 + 2 * SAMPLE_SIZE


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_a_crowd_keeps_its_links_and_its_size_does_not_reach_the_others(name):
    models = [fit(name, crowded(size)) for size in (2000, 20_000)]
    small, large = (model.scores() for model in models)
    assert models[1].data_.links.nnz > 20_000
    assert np.corrcoef(small[:80].ravel(), large[:80].ravel())[0, 1] > 0.97
    assert name == "degree" or (large[-20_000:].argmax(axis=1) % CLUSTERS == 0).all()
    one_left_out = np.eye(1, len(large), 81)
    new = models[1].score_new_rows(Resembling(["new"], ["new"], one_left_out))
    assert name == "degree" or new.argmax() % CLUSTERS == 0


@pytest.mark.parametrize(
    ("name", "task", "settings", "message"),
    [
        ("lmf", "disease", {}, "no model 'lmf'. Choose from: .*lmflnc"),
        ("profancy", "drug", {}, "only on the disease task"),
        ("lmflnc", "disease", {"lambda": 1}, "no setting 'lambda'. Its settings are: .*l2"),
        ("lmflnc", "disease", {"rank": "2.5"}, "rank must be a whole number, not '2.5'"),
        ("lmflnc", "disease", {"l2": "0,5"}, "l2 must be a number"),
        ("lmflnc", "disease", {"l2": "-1"}, "l2 must be at least 0"),
        ("lmflnc", "disease", {"l2": "nan"}, "l2 must be at least 0"),
        ("lmflnc", "disease", {"l2": "inf"}, "l2 must be at least 0"),
        ("mcf", "disease", {"restart": 0}, "restart must be from 0.05 to 0.99"),
    ],
)
def test_bad_settings_are_named(name, task, settings, message):
    with pytest.raises(InputError, match=message):
        make_model(name, task, 0, settings)


def test_typed_settings_override_the_tasks_defaults():
    settings = make_model("LMFLNC", "drug", 0, {"rank": " 7"}).settings
    assert (settings["rank"], settings["l2"]) == (7, 0.5)


def test_models_that_compare_all_pairs_refuse_too_many(monkeypatch):
    monkeypatch.setattr(model_class("wman"), "most_entities", 50)
    with pytest.raises(InputError, match="80 entities on one side, and its limit is 50"):
        fit("wman", disease_data())


@pytest.mark.parametrize(("limit", "value"), [("most_entities", 79), ("most_pairs", 100)])
def test_the_default_model_refuses_what_it_cannot_finish(monkeypatch, limit, value):
    monkeypatch.setattr(model_class("evidence"), limit, value)
    with pytest.raises(InputError, match=f"(?s)its limit is {value}.*lmflnc"):
        fit("evidence", disease_data())


def test_storage_loads_nothing_but_this_packages_dataclasses():
    stored = dump_model(fitted("wknn", "disease")[0])
    arrays, damaged = unpack(stored), [b"", stored[:-200], b"PK, as a plain npz starts"]
    for name, old, new in [("objects", b'"Genes"', b'"replace"'), ("header", b": 3", b": 99")]:
        text = arrays[name].tobytes().replace(old, new)
        damaged.append(pack(arrays | {name: np.frombuffer(text, np.uint8)}))
    for content in damaged:
        with pytest.raises(NotReadyError, match="Run `train"):
            load_model(content)


def test_the_manual_lists_the_defaults_that_are_in_effect():
    section = (ROOT / "docs" / "methods.md").read_text("utf-8").split("### Settings")[1]
    rows = re.findall(r"\| `([\w-]+)` \| `(.*?)` \| `?(.*?)`? ?\|", section)
    assert {name for name, _, _ in rows} == set(MODEL_NAMES) - {"evidence", "degree"}
    for name, for_diseases, for_drugs in rows:
        texts = {"disease": for_diseases, "drug": f"{for_diseases} {for_drugs}"}
        for task in model_class(name).tasks:
            listed = dict(pair.split("=") for pair in texts[task].split())
            assert make_model(name, task, 0, listed).settings == make_model(name, task).settings
