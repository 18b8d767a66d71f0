"""Scaling, tests and learning, against SciPy or against what was planted."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from metabolink.graphml.panel.enrichment import enrichment
from metabolink.graphml.panel.learning import learn_markers
from metabolink.graphml.panel.standardize import against_controls, compare_groups, log2_values
from metabolink.graphml.panel.statistics import average_ranks, hypergeometric_tail


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_groups_are_compared_by_welchs_test_on_the_values_that_they_have(random):
    cases, controls = random.normal(1, 2, (6, 9)), random.normal(0, 1, (6, 14))
    cases[0, :4] = cases[5, :7] = np.nan
    found = compare_groups(cases, controls)
    expected = stats.ttest_ind(cases[:5], controls[:5], axis=1, equal_var=False, nan_policy="omit")
    assert_allclose(found.t[:5], expected.statistic)
    assert_allclose(found.fdr[:5], stats.false_discovery_control(expected.pvalue))
    assert np.isnan(found.fdr[5])


def test_z_scores_have_the_controls_scale_whatever_one_control_does(random):
    logs = random.normal(10, np.linspace(0.2, 2, 20)[:, None], (20, 400))
    logs[:, 0] += 100
    z = against_controls(logs, np.ones(400, bool), np.zeros(logs.shape, bool))
    assert_allclose(z[:, 1:].std(axis=1), 1, atol=0.2)


def test_a_compound_that_no_control_has_is_raised_only_where_it_was_looked_for():
    raw = np.array([[1, 2, 3, 2.0], [0, 0, 0, 50], [np.nan, np.nan, np.nan, 50], [4, 5, 6, 0]])
    z = against_controls(log2_values(raw), np.array([True, True, True, False]), raw == 0)
    assert_allclose(z[:, 3], [0, 3, np.nan, np.nan])


def test_enrichment_counts_only_what_each_sample_measured():
    members = np.array([[1, 1, 1, 0, 0, 0, 0, 0], [0, 0, 1, 1, 1, 1, 0, 0]], bool)
    altered = np.array([[1, 1, 1, 0, 0, 0, 0, 0], [1, 1, 0, 0, 0, 0, 0, 0]], bool).T
    measured = np.array([[1] * 8, [1, 1, 0, 1, 1, 1, 0, 0]], bool).T
    p_values, rates = enrichment(members, altered, measured)
    assert_allclose(p_values, [[1 / 56, 1 / 10], [1 - 4 / 56, 1]])
    assert_allclose(rates[0], [2 / 56, 2 / 10])


def test_tails_and_ranks_are_scipys(random):
    total = random.choice([5, 60, 3000], 500)
    size, drawn = random.integers(1, total + 1, (2, 500))
    found = random.integers(1, np.minimum(size, drawn) + 1)
    expected = stats.hypergeom.sf(found - 1, total, size, drawn)
    assert_allclose(hypergeometric_tail(found, total, size, drawn), expected, atol=1e-300)
    assert_allclose(average_ranks(size), stats.rankdata(size))


def test_learning_keeps_what_patients_share_and_controls_lack(random):
    patients, controls = random.normal(0, 1, (60, 8)), random.normal(0, 1, (60, 50))
    patients[1] += 8
    patients[2] = [-6, -6, -6, -6, 0, 0, np.nan, np.nan]
    patients[3, :4] = controls[3, :25] = 5  # as common in controls
    found = learn_markers(patients, controls)
    assert found == [(1, 1, 1.0), (2, -1, pytest.approx(4 / 6))]
