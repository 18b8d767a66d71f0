"""Metrics, folds, trials and tuning, on arrays."""

import os
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn import metrics as reference
from synthetic import DATA, disease_data, drug_data, ones

from metabolink.errors import InputError, MetabolinkError
from metabolink.graphml.data import LinkRecords
from metabolink.graphml.evaluation.comparison import compare, contenders
from metabolink.graphml.evaluation.metrics import CURVE_POINTS, assess, assess_pooled
from metabolink.graphml.evaluation.splits import Fold, folds_of_test_links, make_folds
from metabolink.graphml.evaluation.trials import Workers
from metabolink.graphml.evaluation.tuning import grid_points, tune
from metabolink.graphml.models import MODEL_NAMES, make_model
from metabolink.graphml.similarity import sides
from metabolink.graphml.tasks import TASKS

HERE = Workers(jobs=1)
EVERYWHERE = np.ones((1, 1), bool)


class Recorder:
    """Wraps a model. The record outlives the copy that each fold gets."""

    def __init__(self, model):
        self.model, self.seen, self.given = model, [], []

    def __deepcopy__(self, memo):
        return self

    def fit(self, data):
        self.seen.append(data)
        self.given.append(self.model.fit(data).scores())

    def scores(self):
        return self.given[-1]


class Fixed:
    def __init__(self, scores):
        self.scores = lambda: scores

    def fit(self, data):
        pass


def figures(results):
    return [[(k, a.metrics) for o in r.outcomes for k, a in o.subsets.items()] for r in results]


@pytest.mark.parametrize("levels", [1, 2, 7, 10_000])
@pytest.mark.parametrize("seed", range(4))
def test_metrics_agree_with_scikit_learn_ties_included(levels, seed):
    random = np.random.default_rng(seed)
    truth = np.arange(400) < random.integers(1, 100)
    scores = np.floor(random.random(400) ** np.where(truth, 0.5, 2) * levels) / levels
    precision, recall, _ = reference.precision_recall_curve(truth, scores)
    expected = {
        "auc": reference.roc_auc_score(truth, scores),
        "aupr": reference.average_precision_score(truth, scores),
        "f1": (2 * precision * recall / (precision + recall + 1e-300)).max(),
    }
    found = assess_pooled(scores[truth], scores[~truth])
    assert found.metrics == pytest.approx(expected)
    area = 1 - np.trapezoid(found.false_positive_rate, CURVE_POINTS)
    assert (area, found.precision.mean()) == pytest.approx([*expected.values()][:2], abs=0.01)
    assert found.bins.sum(axis=0) == pytest.approx([400, truth.sum(), scores.sum()])


def test_ranks_are_among_unknown_pairs_and_averaged_by_target_first():
    train, hidden, scores = np.zeros((3, 24, 2))
    train[0] = train[1:20, 1] = 1
    hidden[[1, 2, 23], [0, 0, 1]] = 1
    scores[[0, 1, 3], 0] = 9, 8, 5
    # Target 0 has 21 rivals: one link beats all; the other is behind one and ties with 20.
    # Target 1 has 3 rivals, all tied. Rows 20 to 23 are cold, which leaves 17 warm rivals.
    fold = Fold("pairs", 1, 1, ones(train), ones(hidden), EVERYWHERE)
    found = assess(scores, fold)
    assert found["all"].metrics["mrr"] == pytest.approx(((1 + 1 / 12) / 2 + 1 / 2.5) / 2)
    assert found["all"].metrics["hits_at_10"] == pytest.approx((1 / 2 + 1) / 2)
    assert found["warm"].metrics["mrr"] == pytest.approx((1 + 1 / 10) / 2)
    assert found["warm"].metrics["hits_at_10"] == pytest.approx(1)
    turned = Fold("metabolites", 1, 1, ones(train.T), ones(hidden.T), EVERYWHERE)
    assert assess(scores.T, turned)["all"].metrics == found["all"].metrics


@pytest.mark.parametrize(("task", "split"), [(t, s) for t in TASKS for s in TASKS[t].splits])
def test_each_repeat_hides_every_link_once(task, split):
    data = DATA[task]()
    links, folds = data.links.toarray(), make_folds(data, split, 4, 2, seed=3)
    for repeat in (folds[:4], folds[4:]):
        assert_array_equal(sum(fold.hidden.toarray() for fold in repeat), links)
        times_tested = sum(fold.tested * np.ones(links.shape) for fold in repeat)
        assert (times_tested == (4 if (task, split) == ("disease", "pairs") else 1)).all()
    for fold in folds:
        assert_array_equal((fold.train + fold.hidden).toarray(), links)
        assert ("warm" in assess(links, fold)) == (split == "pairs")
    assert (folds[0].hidden != folds[4].hidden).nnz
    assert (folds[0].hidden != make_folds(data, split, 4, 1, seed=4)[0].hidden).nnz
    assert not (folds[0].hidden != make_folds(data, split, 4, 1, seed=3)[0].hidden).nnz


def test_twins_stay_in_one_fold():
    data = disease_data()
    data.columns.twins = np.arange(24) // 2
    for fold in make_folds(data, "diseases", repeats=3):
        assert_array_equal(fold.tested[0, ::2], fold.tested[0, 1::2])


def test_test_links_leave_out_what_was_trained_on():
    data, newer = disease_data(0), disease_data(1).links
    [fold] = folds_of_test_links(data, newer)
    assert_array_equal(fold.hidden.toarray(), newer.toarray() * (1 - data.links.toarray()))
    with pytest.raises(InputError, match="nothing to test"):
        folds_of_test_links(data, data.links)


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_changing_the_hidden_links_changes_no_score(name):
    make = disease_data if name == "profancy" else drug_data
    fold, given = make_folds(make())[0], []
    for hidden in (fold.hidden, ones(make(7).links.toarray() * fold.unknown())):
        data = make().with_links(fold.train + hidden)
        recorder = Recorder(make_model(name, data.task))
        compare(data, [recorder], [replace(fold, hidden=hidden)], HERE)
        assert not (recorder.seen[0].links != fold.train).nnz
        given += recorder.given
    assert_array_equal(*given)


def test_changing_the_hidden_links_changes_no_choice_of_tuning():
    data = disease_data()
    fold, chosen = make_folds(data)[0], []
    for hidden in (fold.hidden, ones(disease_data(7).links.toarray() * fold.unknown())):
        points = grid_points(make_model("wknn", "disease"), "disease", {"neighbours": (1, 20)}, ())
        folds = [replace(fold, hidden=hidden)]
        tuning = tune(data.with_links(fold.train + hidden), points, folds, 5, "aupr", HERE)
        assert tuning.best.settings == {"neighbours": 20}
        tested = compare(data, [tuning.best.model], folds, HERE)
        assert figures([tuning.result]) == figures(tested)
        chosen.append([point.metrics for point in points])
    assert chosen[0] == chosen[1]


def test_default_grids_are_the_papers():
    points = grid_points(make_model("ilmf", "drug"), "drug", {}, ())
    assert [sum(point.grid == grid for point in points) for grid in (None, 0, 1)] == [1, 49, 56]
    points = grid_points(make_model("lmflnc", "disease", 0, {"l2": 3}), "disease", {}, ["l2"])
    assert {point.model.l2 for point in points} == {3}
    assert {point.model.graph for point in points} == {2.0**power for power in range(-3, 4)}


def test_similarities_that_need_no_links_are_computed_once(monkeypatch):
    calls, compute = [], sides._similarity
    monkeypatch.setattr(sides, "_similarity", lambda side: calls.append(side) or compute(side))
    data = disease_data()
    compare(data, contenders(["lmflnc", "wknn"], "disease", 0, {}), make_folds(data), HERE)
    assert calls == [data.rows, data.columns]


def test_processes_and_a_dask_cluster_give_the_same_figures():
    from distributed import Client, LocalCluster

    data = disease_data()
    own = np.random.default_rng(0).random(data.links.shape)
    local = type("Local", (), {"fit": lambda self, data: None, "scores": lambda self: own})
    models = contenders(["lmflnc", "ilmf", local()], "disease", 0, {})
    folds = make_folds(data, repeats=2)
    expected = figures(compare(data, models, folds, HERE))
    assert figures(compare(data, models, folds, Workers(jobs=2))) == expected
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        address = cluster.scheduler_address
        assert figures(compare(data, models, folds, Workers(dask=address))) == expected
        with Client(address) as client:
            done = client.run(lambda dask_worker: dask_worker.state.executed_count)
        assert sum(done.values()) >= len(folds)


@pytest.mark.parametrize(
    ("scores", "message"),
    [(np.zeros((24, 80)), r"shape \(80, 24\)"), (np.full((80, 24), np.nan), "not numbers")],
)
def test_unusable_scores_are_refused(scores, message):
    data = disease_data()
    with pytest.raises(InputError, match=f"Fixed.*{message}"):
        compare(data, [Fixed(scores)], make_folds(data), HERE)


def test_a_worker_that_dies_is_explained():
    data, dying = disease_data(), {"fit": lambda self, data: os._exit(1), "scores": None}
    with pytest.raises(MetabolinkError, match="fewer `jobs=`"):
        compare(data, [type("Dying", (), dying)()], make_folds(data), Workers(jobs=2))


def test_a_setting_goes_to_the_models_that_have_it():
    lmflnc, degree = contenders(["lmflnc", "degree"], "disease", 0, {"l2": "1"})
    assert (lmflnc.l2, degree.settings) == (1, {})
    assert "profancy" not in [model.name for model in contenders(["all"], "drug", 0, {})]
    with pytest.raises(InputError, match="None of these models has a setting 'l3'"):
        contenders(["lmflnc", "degree"], "disease", 0, {"l3": "1"})


def test_a_model_gets_the_records_of_its_training_links_and_no_others():
    data = disease_data()
    rows, columns = data.links.nonzero()
    data.records = LinkRecords(rows, columns, {"cell": list(zip(rows, columns, strict=True))})
    fold, recorder = make_folds(data)[0], Recorder(make_model("degree", "disease"))
    compare(data, [recorder], [fold], HERE)
    seen = recorder.seen[0]
    assert seen.records.attributes["cell"] == list(zip(*fold.train.nonzero(), strict=True))
    part = seen.take_rows(np.array([9, 2]))
    kept = zip(part.records.rows, part.records.columns, strict=True)
    assert set(kept) == set(zip(*part.links.nonzero(), strict=True))
