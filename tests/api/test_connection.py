import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from metabolink.errors import InputError, NotReadyError
from metabolink.notes import collected_notes, note
from metabolink.questions import stored_model
from metabolink.questions.workspace import Workspace


def test_a_cached_value_is_made_once_and_gives_its_notes_to_every_thread():
    workspace, made = Workspace(graph=None), []

    def make():
        made.append(1)
        time.sleep(0.05)
        note("slow")
        return "value"

    def ask(_):
        with collected_notes() as notes:
            return workspace.cached("key", make), notes

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(4))) == [("value", ["slow"])] * 4
    assert made == [1]


def test_models_and_names_are_kept_until_the_data_changes(trained_kg, monkeypatch):
    kg, loads, load = trained_kg, [], stored_model.load_model
    monkeypatch.setattr(stored_model, "load_model", lambda data: loads.append(1) or load(data))
    names = kg.workspace.finder.diseases
    kg.predict(disease="phenylketonuria", known=True)
    kg.explain("cortisol", "phenylketonuria")
    assert loads == [1]
    assert kg.workspace.finder.diseases is names

    kg.ingest(pd.DataFrame({"metabolite": ["urea"], "disease": ["Zebra fever"]}))
    with pytest.raises(NotReadyError, match=r"`train\('disease', model='evidence'\)`"):
        kg.predict(disease="Zebra fever")  # found by name, though the run is now stale


def test_results_that_are_no_dataframe_carry_notes_too(demo_kg):
    assert any("Phenylketonuria" in text for text in demo_kg.networkx("PKU").attrs["notes"])
    notes = demo_kg.dataset(exclude="PKU").attrs["notes"]
    assert any("Phenylketonuria" in text for text in notes)


def test_several_test_links_are_refused(demo_kg):
    with pytest.raises(InputError, match="takes one source"):
        demo_kg.evaluate(test_links=["hmdb", "atlas"])
