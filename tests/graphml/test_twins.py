"""Two names of one disease are one disease, in folds and in what counts as new."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import hstack
from support import cli, cli_rows, written
from synthetic import disease_data, ones

from metabolink.errors import InputError
from metabolink.graphml.evaluation.splits import folds_of_test_links, make_folds
from metabolink.graphml.evidence.examples import _folds
from metabolink.names.twins import Identity, find_twins


def twin_numbers(identities):
    twins = find_twins(identities)
    firsts = [twins.get(one.id, [one.id])[0] for one in identities]
    return np.unique_inverse(firsts).inverse_indices


def hmdb(omim_id, term, method):
    return omim_id, term, method, True


def own(omim_id, term, method):
    return omim_id, term, method, False


@pytest.mark.parametrize(
    ("diseases", "expected"),
    [
        ([hmdb("1", "T", "name"), own(None, "T", "synonym")], [0, 0]),
        ([hmdb("1", "T", "synonym"), own(None, "T", "name"), own(None, "T", "mesh")], [0, 0, 0]),
        ([own(None, "T", "synonym"), own(None, "T", "synonym")], [0, 0]),
        ([hmdb("1", "T", "name"), hmdb("1", "U", "name"), own(None, "U", "user")], [0, 0, 0]),
        ([own(None, None, None), own(None, None, None)], [0, 1]),
        ([own("1", None, None), own("2", None, None), own("1", None, None)], [0, 1, 0]),
        # Subtypes, by their OMIM ids or by HMDB's word.
        ([hmdb("1", "T", "name"), hmdb("2", "T", "omim"), own(None, "T", "synonym")], [0, 1, 0]),
        ([hmdb("1", "T", "omim"), hmdb("2", "T", "omim"), own(None, "T", "name")], [0, 1, 2]),
        ([hmdb(None, "T", "synonym"), hmdb(None, "T", "synonym")], [0, 1]),
    ],
)
def test_which_diseases_are_twins(diseases, expected):
    identities = [Identity(str(number), *disease) for number, disease in enumerate(diseases)]
    assert list(twin_numbers(identities)) == expected


@pytest.mark.parametrize(
    ("diseases", "mondo_ids", "expected"),
    [
        # Fanconi syndrome, Fanconi-Bickel syndrome, and a user's name for the term.
        (
            [hmdb(None, "T", "name"), hmdb("1", "T", "synonym"), own(None, "T", "synonym")],
            ["A", "B", None],
            [0, 1, 0],
        ),
        ([hmdb(None, "T", "name"), own(None, "T", "synonym")], ["A", "B"], [0, 1]),
        # With one OMIM id they share links, and on two terms nothing else keeps them in one fold.
        ([hmdb("1", "T", "name"), hmdb("1", "U", "name")], ["A", "B"], [0, 0]),
        ([hmdb(None, "T", "name"), hmdb(None, "T", "synonym")], ["A", None], [0, 0]),
    ],
)
def test_a_term_does_not_join_diseases_that_mondo_tells_apart(diseases, mondo_ids, expected):
    identities = [Identity(str(n), *one, mondo_id=mondo_ids[n]) for n, one in enumerate(diseases)]
    assert list(twin_numbers(identities)) == expected


def doubled(are_twins=True):
    """Every disease twice on its term, with the same links."""
    data = disease_data()
    columns = data.columns.take(np.tile(np.arange(24), 2))
    if not are_twins:
        columns.twins = np.arange(48)
    return replace(data, columns=columns, links=hstack([data.links] * 2, "csr"))


@pytest.mark.parametrize("are_twins", [True, False])
@pytest.mark.parametrize("split", ["pairs", "diseases", "metabolites"])
def test_a_link_is_hidden_under_all_its_names(split, are_twins):
    for fold in make_folds(doubled(are_twins), split, repeats=2):
        assert_array_equal(*np.hsplit(fold.hidden.toarray(), 2))


@pytest.mark.parametrize("case", ["warm", "new column"])
def test_the_default_model_hides_its_examples_under_all_their_names(case):
    folds = list(_folds(doubled(), case, np.random.default_rng(0)))
    assert len(folds) == 6
    for links, _, _ in folds:
        assert_array_equal(*np.hsplit(links.toarray(), 2))


def test_a_link_under_one_name_is_no_test_link_and_no_rival_under_another():
    data = doubled()
    first, second = (data.links.toarray() * (np.arange(48) // 24 == half) for half in (0, 1))
    data = data.with_links(ones(first))
    with pytest.raises(InputError, match="nothing to test"):
        folds_of_test_links(data, ones(second))
    assert_array_equal(make_folds(data)[0].unknown(), first + second == 0)


def test_a_synonym_in_a_users_table_brings_no_new_link(local_kg, demo_files, tmp_path):
    local_kg.ingest(demo_files)
    local_kg.ingest(written(tmp_path, "mine.csv", "metabolite,disease", "tryptophan,PKU"))
    for links in (["hmdb", "mine"], ["hmdb"]):
        local_kg.train("disease", model="wknn", links=links)
        rows = cli_rows(local_kg, "predict", "--disease", "PKU", "--known")
        assert [row["known"] for row in rows if row["metabolite"] == "L-Phenylalanine"] == [True]
        assert local_kg.explain("phenylalanine", "PKU")["known"].all()

    local_kg.ingest(written(tmp_path, "same.csv", "metabolite,disease", "phenylalanine,PKU"))
    result = cli(local_kg, "evaluate", "--links", "hmdb", "--test-links", "same")
    assert "nothing to test" in result.stderr
