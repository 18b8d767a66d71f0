import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.sparse import csr_array

from metabolink.graphml import objective as objective_module
from metabolink.graphml.models.walks import random_walk
from metabolink.graphml.objective import Factor, Objective
from metabolink.graphml.similarity import Similarity
from metabolink.graphml.similarity.graphs import vicus
from metabolink.graphml.solver import solve

WEIGHTS = {"c": 3.0, "l2": 0.5, "graph": 2.0}


def problem(seed, inductive, shape=(14, 9)):
    random = np.random.default_rng(seed)
    links = random.random(shape) * (random.random(shape) < 0.4)
    sides = [
        Factor(
            vicus(Similarity.of(np.corrcoef(random.random((size, 5))) ** 2), 3),
            random.normal(size=(size, 4)).astype(np.float32) if inductive else None,
        )
        for size in shape
    ]
    return csr_array(links), *sides


@pytest.mark.parametrize("inductive", [False, True])
def test_the_value_is_the_formula_however_the_rows_are_blocked(inductive, monkeypatch):
    monkeypatch.setattr(objective_module, "_CELLS_AT_ONCE", 1)
    links, rows, columns = problem(0, inductive, (300, 9))
    objective = Objective(links, rows, columns, **WEIGHTS, dtype=np.float64)
    parameters = np.random.default_rng(1).normal(size=(objective.size, 3)) / 2
    (u, v), y = objective.vectors(parameters), links.toarray()
    likelihood = (1 + 2 * y) * np.log1p(np.exp(u @ v.T)) - 3 * y * (u @ v.T)
    smoothness = np.trace(u.T @ (rows.graph @ u)) + np.trace(v.T @ (columns.graph @ v))
    expected = likelihood.sum() + 0.25 * (parameters**2).sum() + smoothness
    assert objective.evaluate(parameters)[0] == pytest.approx(expected, 1e-6)


@pytest.mark.parametrize("shape", [(14, 9), (135, 3)])
@pytest.mark.parametrize("inductive", [False, True])
def test_derivatives_match_finite_differences(inductive, shape, monkeypatch):
    monkeypatch.setattr(objective_module, "_CELLS_AT_ONCE", 1)
    objective = Objective(*problem(0, inductive, shape), **WEIGHTS, dtype=np.float64)
    parameters = np.random.default_rng(1).normal(size=(objective.size, 2)) / 2
    slopes, bends = np.empty_like(parameters), np.empty_like(parameters)
    for cell in np.ndindex(parameters.shape):
        step = np.zeros_like(parameters)
        step[cell] = 1e-5
        above, below = (objective.evaluate(parameters + sign * step) for sign in (1, -1))
        slopes[cell] = (above[0] - below[0]) / 2e-5
        bends[cell] = (above[1] - below[1])[cell] / 2e-5
    assert_allclose(objective.evaluate(parameters)[1], slopes, rtol=1e-5, atol=1e-5)
    if not inductive:  # with features the curvature is only an estimate
        assert_allclose(objective.curvature(parameters), bends, rtol=1e-5)


@pytest.mark.parametrize("inductive", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_the_solver_stops_by_itself_at_the_optimum_that_scipy_finds(seed, inductive):
    parts = problem(seed, inductive)
    exact = Objective(*parts, **WEIGHTS, dtype=np.float64)

    def flat(values):
        value, gradient = exact.evaluate(values.reshape(-1, 9))
        return value, gradient.ravel()

    start = np.random.default_rng(seed).normal(size=exact.size * 9) / 3
    best = minimize(flat, start, jac=True, method="L-BFGS-B", tol=1e-12).fun
    solution = solve(Objective(*parts, **WEIGHTS), 9, seed, 1e-5, 1000)
    assert solution.value == pytest.approx(best, 3e-4)
    assert solution.rounds < 200
    assert solution.row_vectors.dtype == solution.column_vectors.dtype == np.float32


@pytest.mark.parametrize("c", [1, 1000])
@pytest.mark.parametrize("l2", [0, 1e6])
@pytest.mark.parametrize("graph", [0, 1e6])
def test_extreme_weights_never_raise_the_objective(c, l2, graph):
    objective = Objective(*problem(0, False), c=c, l2=l2, graph=graph)
    solution = solve(objective, 5, 0, 1e-4, 100)
    assert solution.value < objective.evaluate(objective.start(5, 0))[0]
    assert np.isfinite(solution.row_vectors).all()


def test_the_random_walk_reaches_its_closed_form():
    network = np.corrcoef(np.random.default_rng(0).random((7, 5))) ** 2
    seeds = np.zeros((7, 1))
    seeds[:2] = 1
    exact = np.linalg.solve(np.eye(7) - 0.7 * network / network.sum(axis=0), 0.3 * seeds)
    assert_allclose(random_walk(network, seeds, 0.3), exact, atol=1e-5)
