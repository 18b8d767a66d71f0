"""An entry that is both an abbreviation and the label of a measure."""

import pytest

from metabolink.names.entities import Entity, measure_resolver, metabolite_resolver
from metabolink.names.measures import known_measures
from metabolink.questions.panel.entries import Entry
from metabolink.questions.panel.matching import Matcher
from metabolink.store.tables import table

CITRATE = Entity("HMDB0000094", "Citric acid")


@pytest.mark.parametrize(
    ("others", "name"),
    [(["C0", "C3"], "Citrulline"), (["Total_C", "HDL_C"], "Citric acid"), ([], None)],
)
def test_a_measures_label_does_not_settle_an_abbreviation(others, name):
    records = {"id": [CITRATE.id, "HMDB0000904"], "name": [CITRATE.name, "Citrulline"]}
    measures = measure_resolver(known_measures())
    matcher = Matcher(
        metabolite_resolver(table("Metabolite", records)),
        measures,
        [(measures.one("Cit"), CITRATE)],
    )
    entries = [Entry(n, text) for n, text in enumerate(["Cit", *others])]
    row = matcher.match(entries).rows([True] * len(entries))[0]
    assert row["metabolite"] == name
    assert bool(row["measure"]) == (name == "Citric acid")
    assert name or "Citrulline or Citric acid" in row["problem"]
