"""The work is shared among threads and parts, and the result does not show how."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import random_array
from synthetic import disease_data, drug_data

from metabolink.graphml.evidence import block, examples, sparse
from metabolink.graphml.evidence.neighbours import neighbourhood
from metabolink.graphml.evidence.reasons import best_reasons
from metabolink.graphml.models import make_model
from metabolink.graphml.scoring import score_pairs
from metabolink.graphml.threads import thread_map, using_threads
from metabolink.notes import collected_notes, note


def fit(data):
    return make_model("evidence", data.task, 0, {"rounds": 1, "members": 2}).fit(data)


@pytest.mark.parametrize("make_data", [disease_data, drug_data])
def test_a_seed_gives_the_same_result_on_any_number_of_cores(make_data, monkeypatch):
    monkeypatch.setattr(block, "_CELLS_AT_ONCE", 700)
    monkeypatch.setattr(examples, "_MOST_WHOLE", 0)
    monkeypatch.setattr(sparse, "ROWS_AT_ONCE", 32)
    results = []
    for threads in (1, 2, 5):
        with using_threads(threads):
            pairs = score_pairs(fit(make_data()))
            rows, columns = np.nonzero(~pairs.known)
            reasons = best_reasons(pairs, rows[::7], columns[::7])
            results.append((pairs.scores.tobytes(), reasons, pairs.directions(rows, columns)))
    assert results[0] == results[1] == results[2]


def test_scores_do_not_depend_on_the_size_of_the_parts(monkeypatch):
    data = disease_data()
    model = fit(data)
    whole = model.score_new_rows(data.rows)
    monkeypatch.setattr(block, "_CELLS_AT_ONCE", 300)
    assert_allclose(model.score_new_rows(data.rows), whole, rtol=1e-4)


def test_very_many_links_give_no_more_examples(monkeypatch):
    data = disease_data()
    monkeypatch.setattr(examples, "_ENOUGH_LINKS", data.links.nnz // 2 + 1)
    whole = fit(data).block(np.arange(len(data.rows)), np.arange(len(data.columns)))
    _, found = examples.gather([whole], "warm", np.random.default_rng(0))
    assert 0.4 * data.links.nnz < found.hidden.sum() < 0.55 * data.links.nnz


def test_tasks_may_share_out_their_own_work_and_leave_notes():
    def inner(number):
        note(f"note {number}")
        return number

    with using_threads(2), collected_notes() as notes:
        sums = thread_map(lambda n: sum(thread_map(inner, range(n))), range(9))
    assert sums == [sum(range(n)) for n in range(9)]
    assert set(notes) == {f"note {n}" for n in range(8)}


def test_a_task_s_error_reaches_the_caller():
    with using_threads(2), pytest.raises(ZeroDivisionError):
        thread_map(lambda n: 1 / n, [2, 1, 0, 3])


@pytest.mark.parametrize("width", [3, 12, 70])
def test_the_strongest_are_those_that_a_stable_sort_puts_first(width):
    values = np.random.default_rng(0).integers(0, width // 2 + 1, (50, width)).astype(np.float32)
    values[:5, 2:] = 0
    expected = values.copy()
    np.put_along_axis(expected, np.argsort(-values, axis=1, kind="stable")[:, 4:], 0, axis=1)
    assert_array_equal(sparse.strongest(values, 4).toarray(), expected)


def test_the_dense_product_is_the_product():
    left, right = (
        random_array(shape, density=0.1, format="csr", rng=0) for shape in ((30, 20), (20, 40))
    )
    assert_allclose(sparse.dense_product(left, right), (left @ right).toarray())


def test_neighbours_share_their_weight_as_in_a_gaussian_process():
    near = random_array((30, 30), density=0.3, format="csr", dtype=np.float32, rng=0)
    squares = near.toarray() ** 2
    own = np.flatnonzero(squares[0])
    kernel = np.maximum(squares, squares.T)[np.ix_(own, own)] + 2 * np.eye(len(own))
    weights = neighbourhood({"one way": near}).regression.toarray()
    assert_allclose(weights[0, own], np.linalg.solve(kernel, squares[0, own]), atol=1e-6)
