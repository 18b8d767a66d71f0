"""A source is one file, toy_source.py, and one registration."""

import runpy
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import pytest
from click.testing import CliRunner
from support import cli_rows, written

from metabolink.cli import main
from metabolink.ingest.sources import SOURCES, register
from metabolink.ingest.sources.user_links import DISEASE_LINKS, place_disease_links
from metabolink.store import schema
from metabolink.store.source_tables import Store
from metabolink.store.tables import table

GRADES = "MATCH (m)-[r:ASSOCIATED_WITH {source: 'notebook'}]->() RETURN m.name, r.grade"


@pytest.fixture
def registered():
    with ExitStack() as undo:
        for registry in (SOURCES, schema.DECLARED, schema.SCHEMAS, schema.LINKS, schema.ROWS):
            undo.enter_context(patch.dict(registry))
        register(runpy.run_path(str(Path(__file__).with_name("toy_source.py")))["SOURCE"])
        yield
        schema.SLOTS.remove("notebook")


def test_it_is_listed_for_download(registered):
    assert "A lab's notebook" in CliRunner().invoke(main, ["download", "--help"]).stdout


def test_it_works_through_ingest_train_and_explain(local_kg, registered, demo_files, tmp_path):
    lines = ("!notebook", "Cortisol | toy fever | 3", "Cortisone | toy fever | 1")
    [loaded] = cli_rows(local_kg, "ingest", written(tmp_path, "any name", *lines))
    assert (loaded["source"], loaded["links"]) == ("notebook", 0)
    cli_rows(local_kg, "ingest", demo_files / "demo_hmdb.xml")
    assert dict(map(tuple, local_kg.graph.read(GRADES))) == {"Cortisol": 3, "Cortisone": 1}
    cli_rows(local_kg, "train", "disease")
    assert cli_rows(local_kg, "explain", "cortisol", "toy fever")[0]["target_links"] == 2
    assert cli_rows(local_kg, "predict", "--disease", "toy fever")


def test_an_attribute_in_a_users_rows_reaches_the_link(registered):
    schema.declare(
        schema.SourceSchema(
            name="graded", has_slot=False, tables={"disease_link_rows": {"grade": schema.COUNT}}
        )
    )
    rows = {"line": [2], "metabolite": ["urea"], "disease_id": ["gout"], "grade": [3]}
    store = Store(None)
    tables = {
        ("hmdb", "Metabolite"): table("Metabolite", {"id": ["HMDB0000294"], "name": ["Urea"]}),
        ("own", "disease_link_rows"): table("disease_link_rows", rows),
    }
    store.stage([], tables, None)
    [link] = place_disease_links(store)["own", DISEASE_LINKS].to_pylist()
    assert (link["start"], link["end"], link["grade"]) == ("HMDB0000294", "gout", 3)
