"""Small cases worked out from the formulas, and properties on seeded random ones."""

from math import exp, log

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from synthetic import disease_data, drug_data, labels, ones, vocabulary

from metabolink.graphml.data import Genes
from metabolink.graphml.similarity import (
    Similarity,
    gene_jaccard,
    gene_set_similarity,
    gip,
    lin,
    nearest_neighbours,
    side_similarity,
    similarities,
    similarity_of_new,
)
from metabolink.graphml.similarity.fusion import clusdca, diffusion, positive_cosine
from metabolink.graphml.similarity.graphs import laplacian, vicus
from metabolink.graphml.similarity.profiles import gaussian_kernel, ksns_weights
from metabolink.graphml.similarity.smoothing import borrow, wknnp

# 0 is the root, and paths from it rejoin in 3.
DIAMOND = [[], [0], [0], [1, 2], [1], [2]]
GENES = Genes(labels("G", 4), ones([[1, 1, 0], [0, 1, 1], [0, 0, 0], [0, 0, 0]]))


def random_similarity(seed):
    """With repeated entities, tied values and zeros."""
    random = np.random.default_rng(seed)
    values = np.triu(random.integers(0, 4, (9, 9)) / 4)
    groups = random.integers(0, 9, random.integers(1, 40))
    return Similarity(np.maximum(values, values.T).astype(np.float32), groups, groups, True)


def test_lin_counts_each_descendant_once():
    scores = lin(vocabulary(DIAMOND), np.array([3, 4, 0, -1]), np.array([4, 5, 0, -1]))
    siblings = log(6 / 3) / log(6 / 1)
    expected = [[siblings, siblings, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]]
    assert_allclose(scores, expected, atol=1e-6)


def test_lin_adds_one_to_each_count_and_takes_a_term_as_its_own_ancestor():
    terms = vocabulary(DIAMOND, {"genes": np.array([0, 1, 0, 3, 0, 0])})
    scores = lin(terms, np.array([3]), np.array([4, 1]), "genes")
    parent, own = log(10 / 7), log(10 / 4)
    assert_allclose(scores, [[2 * parent / (own + log(10)), 2 * parent / (own + parent)]], 1e-6)


def test_a_gene_without_annotations_matches_only_itself():
    scores = gene_jaccard(GENES, np.array([0, 2]), np.arange(4))
    assert_allclose(scores, [[1, 1 / 3, 0, 0], [0, 0, 1, 0]], 1e-6)


def test_best_match_average():
    sets = ones([[1, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0], [1, 0, 1, 0]])
    similarity = gene_set_similarity(GENES, sets)
    pair = (1 / 3 + 0 + 1 / 3) / 3
    assert similarity.values.shape == (3, 3)
    assert_allclose(similarity.dense()[[0, 2]], [[1, pair, 0, 0, 1], [0, 0, 1, 0, 0]], 1e-6)
    new = gene_set_similarity(GENES, ones([[0, 0, 1, 1]]), sets)
    assert_allclose(new.dense(), [[0.5, 0, 0, 0, 0.5]])


def test_gip():
    profiles = ones([[1, 1, 0], [1, 0, 0], [0, 0, 1]])
    gamma = 3 / 4
    assert_allclose(gip(profiles).dense()[0], [1, exp(-gamma), exp(-3 * gamma)], 1e-6)
    assert_allclose(gip(profiles, ones([[1, 1, 0]])).dense(), gip(profiles).dense()[:1])


def test_diffusion_of_a_pair_and_an_isolated_node():
    states = diffusion(np.array([[0, -1, 0], [-1, 0, 0], [0, 0, 0]]), 0.5)
    assert_allclose(states, [[2 / 3, 1 / 3, 0], [1 / 3, 2 / 3, 0], [0, 0, 1]], 1e-6)


def test_each_column_of_the_diffusion_is_one_walk():
    star = np.array([[0, 1, 1], [1, 0, 0], [1, 0, 0]])
    from_centre, from_leaf = [2 / 3, 1 / 6, 1 / 6], [1 / 3, 7 / 12, 1 / 12]
    assert_allclose(diffusion(star, 0.5).T[:2], [from_centre, from_leaf], 1e-6)


def test_opposite_features_are_no_neighbours():
    assert_allclose(positive_cosine(np.array([[1.0, 0], [-1, 0], [3, 4]]))[0], [1, 0, 0.6])


def test_the_laplacian_is_halved():
    # The nearest of 0 and 1 are each other, and that of 2 is 1.
    chain = Similarity.of(np.array([[1, 0.8, 0], [0.8, 1, 0.4], [0, 0.4, 1]]))
    expected = [[0.8, -0.8, 0], [-0.8, 1, -0.2], [0, -0.2, 0.2]]
    assert_allclose(laplacian(chain, 1).toarray(), expected, 1e-6)


def test_clusdca_features_are_the_fourth_root_of_the_summed_states():
    networks = list(np.random.default_rng(0).random((2, 6, 6)))
    states = [np.log1p(6 * diffusion(network, 0.5)) for network in networks]
    features = clusdca(networks, 100)
    gram = np.linalg.matrix_power(features @ features.T, 2)
    assert_allclose(gram, sum(state @ state.T for state in states), 1e-4)
    assert_allclose(clusdca(networks, 2), features[:, :2], atol=1e-4)


def test_vicus_of_a_chain():
    # Diffusion on 0 - 1 - 2 with edges 1 and 1/2: beta = 0.1 e + 0.9 beta S gives each end's
    # share as 0.9 beta_1 S[1, end] / (1 - 0.9 S[end, end]).
    first, last = 0.4 / (1 - 0.9 / 2), 0.2 / (1 - 0.9 / 1.5)
    share = first / (first + last)
    error = np.array([[1, -1, 0], [-share, 1, share - 1], [0, -1, 1]])
    chain = Similarity.of(np.array([[1, 1, 0], [1, 1, 0.5], [0, 0.5, 1]]))
    assert_allclose(vicus(chain).toarray(), error.T @ error, 1e-5)


def test_wknnp():
    rows = Similarity.of(np.array([[1, 0.1, 0.8], [0.1, 1, 0.4], [0.8, 0.4, 1]]))
    columns = Similarity.of(np.array([[1, 0.5], [0.5, 1]]))
    smoothed = wknnp(ones([[1, 0], [0, 1], [0, 0]]), rows, columns).toarray()
    # A linked row counts the unlinked one among its neighbours, ahead of the other.
    alone = Similarity.of(np.eye(2))
    by_rows = wknnp(ones([[1, 0], [0, 1], [0, 0]]), rows, alone).toarray()
    assert_allclose(by_rows[:2], [[1, 0.9 * 0.1 / 0.9 / 2], [0.9 * 0.1 / 0.5 / 2, 1]], 1e-6)
    assert_allclose(smoothed[2], [0.8 / 1.2 / 2, 0.9 * 0.4 / 1.2 / 2], 1e-6)
    assert_allclose(smoothed[:2], by_rows[:2] + 0.5 * (1 - np.eye(2)), 1e-6)


def test_in_wknnp_an_unlinked_row_passes_over_unlinked_ones():
    rows = Similarity.of(np.array([[1, 0.1, 0.1], [0.1, 1, 0.9], [0.1, 0.9, 1]]))
    smoothed = wknnp(ones([[1], [0], [0]]), rows, Similarity.of(np.eye(1)), k=1)
    assert_allclose(smoothed.toarray(), [[1], [0.5], [0.5]])


def test_borrowed_vectors_are_a_weighted_mean_of_linked_neighbours():
    linked = np.array([True, True, False])
    near = Similarity.of(np.array([[0.4, 0.8, 1], [0, 0, 1]]), square=False).nearest(10, linked)
    vectors = borrow(near, 0.9, np.array([[1.0], [3.0], [100.0]]), linked)
    assert_allclose(vectors, [[(0.8 * 3 + 0.36 * 1) / 1.16], [2]], 1e-6)


def test_ksns_reaches_the_optimum_that_penalises_strangers():
    profiles = np.random.default_rng(0).random((6, 4)).astype(np.float32)
    kernel = gaussian_kernel(profiles, profiles, (profiles**2).sum(axis=1).mean()).astype(float)
    near = Similarity.of(kernel).nearest(2)
    strangers = near.matrix(near.scores).toarray() == 0
    best = [
        minimize(
            lambda w, own=own, far=far: (w - own) @ kernel @ (w - own) + w @ w + w @ (far * w),
            (1 - own) / 5,
            bounds=[(0, 1 - flag) for flag in own],
            tol=1e-12,
        ).x
        for own, far in zip(np.eye(6), strangers, strict=True)
    ]
    assert_allclose(ksns_weights(profiles, near), best, atol=0.002)


@pytest.mark.parametrize("seed", range(25))
def test_nearest_agrees_with_a_stable_sort_of_the_full_matrix(seed):
    similarity, k = random_similarity(seed), 1 + seed % 6
    among = np.random.default_rng(seed).random(len(similarity.left)) < 0.7
    full = similarity.dense() * among
    np.fill_diagonal(full, 0)
    near = similarity.nearest(k, among)
    for row, indices, scores in zip(full, near.indices, near.scores, strict=True):
        expected = [j for j in np.argsort(-row, kind="stable")[:k] if row[j]]
        assert list(indices[scores > 0]) == expected
        assert_array_equal(scores[: len(expected)], row[expected])


@pytest.mark.parametrize("graph", [vicus, laplacian])
@pytest.mark.parametrize("seed", range(10))
def test_graph_matrices_are_semidefinite_and_send_ones_to_zero(graph, seed):
    matrix = graph(random_similarity(seed), 1 + seed).toarray()
    assert_allclose(matrix, matrix.T, atol=1e-6)
    assert_allclose(matrix.sum(axis=1), 0, atol=1e-5)
    assert np.linalg.eigvalsh(matrix).min() > -1e-5


@pytest.mark.parametrize("described", [True, False])
@pytest.mark.parametrize("make", [disease_data, drug_data])
@pytest.mark.parametrize("axis", ["rows", "columns"])
def test_every_kind_is_symmetric_with_ones_on_the_diagonal(make, axis, described):
    data = make(described=described)
    for kind, build in similarities(data, axis).items():
        matrix = build()
        assert_allclose(matrix, matrix.T, atol=1e-5, err_msg=kind)
        assert_allclose(np.diag(matrix), 1, atol=1e-5, err_msg=kind)
        assert np.abs(matrix).max() <= 1 + 1e-6
    assert nearest_neighbours(data, axis, 3)[2].any() == described


def test_an_unmapped_disease_resembles_no_other():
    diseases = disease_data().columns
    diseases.terms[:2] = -1
    assert_array_equal(side_similarity(diseases).dense()[:2], np.eye(len(diseases))[:2])
    assert not similarity_of_new(diseases.take(np.array([0])), diseases).dense().any()


def test_a_part_of_a_side_has_the_similarities_that_it_had_in_the_whole():
    rows, positions = disease_data().rows, np.array([7, 2, 30])
    whole, part = side_similarity(rows).dense(), rows.take(positions)
    assert_array_equal(side_similarity(part).dense(), whole[np.ix_(positions, positions)])
    assert_allclose(similarity_of_new(part, rows).dense(), whole[positions], 1e-6)
