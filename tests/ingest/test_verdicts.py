"""How far the user's word on a pair reaches: to a disease's twins, and into exports."""

from types import SimpleNamespace

import numpy as np
import pytest
from offline import links_of, loaded
from support import written
from synthetic import disease_data

from metabolink.graphml.models.degree import Degree
from metabolink.ingest.corrections import _rows_about, _stage
from metabolink.ingest.linking import link
from metabolink.ingest.linking.diseases import twins_in_tables
from metabolink.notes import collected_notes
from metabolink.questions.export import scores
from metabolink.store.schema import given
from metabolink.store.source_tables import USER

UREA = "HMDB0000294"
NAMES = ("Phenylketonuria", "Folling disease")


@pytest.fixture(params=["concept", "OMIM id", "term"])
def store(request, demo_files, tmp_path):
    """A table's two names for one disease, which only this joins."""
    omim_id = "261600" * (request.param == "OMIM id")
    lines = (f"urea,{name},up,{omim_id}" for name in NAMES)
    files = [written(tmp_path, "own.csv", "metabolite,disease,direction,omim_id", *lines)]
    if request.param == "concept":
        files.append(demo_files / "demo_mondo.obo")
    if request.param == "term":
        files.append(demo_files / "demo_medic.tsv")
    store = loaded([demo_files / "demo_hmdb.xml", *files])
    if request.param == "term":
        corrections = [{"disease_id": NAMES[1].lower(), "term_id": "MESH:D010661"}]
        _stage(store, {"correction_rows": corrections})
        link(store)
    assert any(store.nodes("Disease")["twin_of"].to_pylist()) == (request.param == "concept")
    return store


def judge(store, *verdicts):
    rows = [
        {"task": "disease", "start": UREA, "end": name.lower(), "rejected": False} | verdict
        for name, verdict in verdicts
    ]
    diseases = [{"id": name.lower(), "name": name} for name in dict(verdicts)]
    _stage(store, {"assertion_rows": rows, given("Disease"): diseases})
    link(store)
    return rows


@pytest.mark.parametrize("name", NAMES)
def test_a_rejection_reaches_a_twin_and_is_undone_under_either_name(store, name):
    both = {("Urea", one) for one in NAMES}
    assert links_of(store, "own").keys() == both
    rows = judge(store, (name, {"rejected": True}))
    assert not links_of(store, "own")
    assert links_of(store, USER, "Metabolite-REJECTED-Disease").keys() == both
    for one in NAMES:
        assert _rows_about(store, rows, UREA, twins_in_tables(store)[one.lower()]) == rows
    judge(store)
    assert links_of(store, "own").keys() == both


def test_a_direction_overrules_a_twins(store):
    judge(store, (NAMES[0], {"direction": "down"}))
    assert [one.get("direction") for one in links_of(store, "own").values()] == [None, None]
    assert list(links_of(store, USER)) == [("Urea", NAMES[0])]


def test_a_twin_keeps_a_verdict_of_its_own(store):
    judge(store, (NAMES[0], {"rejected": True}), (NAMES[1], {}))
    assert list(links_of(store, "own")) == [("Urea", NAMES[1])]


def test_a_pair_that_is_linked_and_rejected_under_two_accessions_is_rejected(demo_files):
    store = loaded([demo_files / "demo_hmdb.xml"])
    with collected_notes() as notes:
        judge(store, (NAMES[0], {}), (NAMES[0], {"start": "HMDB00294", "rejected": True}))
    assert not links_of(store, USER)
    assert list(links_of(store, USER, "Metabolite-REJECTED-Disease")) == [("Urea", NAMES[0])]
    assert "It counts as rejected" in notes[0]


def test_no_export_of_scores_has_a_rejected_pair(monkeypatch):
    model, rejected = Degree().fit(disease_data()), set()
    monkeypatch.setattr(scores, "fitted_model", lambda *_: model)
    monkeypatch.setattr(scores, "rejected_pairs", lambda _: rejected)
    run = SimpleNamespace(releases=[], id="", model="", settings="", seed=0, command="", top=0)

    def exported(as_matrix=False, top=None):
        return scores.scores(SimpleNamespace(graph=None), run, as_matrix, top)[0]

    def pairs(table, rank=None):
        rows = (row for row in table.to_pylist() if rank in (None, row["rank"]))
        return [(row["metabolite_id"], row["target_id"]) for row in rows]

    before = exported()
    first, second = pairs(before, 1)[0], pairs(before, 2)[0]
    rejected.add(first)
    assert pairs(exported()) == [pair for pair in pairs(before) if pair != first]
    assert pairs(exported(), 1)[0] == pairs(exported(top=1))[0] == second
    matrix = exported(as_matrix=True)
    assert np.isnan(matrix.values).sum() == matrix.table()[first[1]].null_count == 1
