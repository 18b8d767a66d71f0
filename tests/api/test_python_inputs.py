"""DataFrames in the place of files, and lists in the place of names."""

import pandas as pd
import pytest
from support import cli

from metabolink.errors import InputError

DISEASES = ["Phenylketonuria", "Alkaptonuria"]


def test_a_list_of_names_gives_each_ones_answer(demo_kg):
    each = [demo_kg.predict(disease=name, top=2) for name in DISEASES]
    assert demo_kg.predict(disease=DISEASES, top=2).equals(pd.concat(each, ignore_index=True))
    assert demo_kg.explain("tyrosine", DISEASES, top=1)["target"].unique().tolist() == DISEASES
    with pytest.raises(InputError, match="one or more names"):
        demo_kg.predict(disease=[])


def test_a_network_around_several_names(demo_kg):
    names = ["Phenylketonuria", "L-Phenylalanine"]
    first, second, both = map(demo_kg.networkx, [*names, names])
    assert set(both) == {*first, *second}
    assert set(both.edges) == {*first.edges, *second.edges}


def test_a_dataframe_as_a_panel(demo_kg):
    results = pd.DataFrame({"Metabolite": ["leucine", "valine", "glucose"], "p": [0.001, 0, 0.5]})
    expected = demo_kg.panel(["leucine", "valine"], background=results)
    assert demo_kg.panel(results, where="p<0.05").equals(expected)
    assert "The DataFrame: Columns not used: 'p'." in expected.attrs["notes"]


def test_the_summary_of_a_dataframe_adds_up(local_kg, demo_files, tmp_path):
    local_kg.ingest(demo_files / "demo_hmdb.xml")
    names = ["L-Tyrosine", "tyrosine", "L-Tyrosine", "unobtainium", "Cortisol"]
    links = pd.DataFrame({"metabolite": names, "disease": "X", "p": [0, 0, 0, 0, 1], "pmid": 7})
    summary = local_kg.ingest(links, where="p<0.05")
    assert summary.loc[0, ["records", "links", "unplaced"]].tolist() == [5, 1, 1]
    assert summary.at[0, "left_out"] == (
        "1 not meeting 'p<0.05'; 1 repeated link; 1 repeated link under another name"
    )
    notes = summary.attrs["notes"]
    assert "dataframe: Columns not used: 'pmid'." in notes
    assert "dataframe: 'tyrosine' is L-Tyrosine (HMDB0000158), by spelling (line 3)." in notes

    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        links[:1].to_excel(book, sheet_name="old", index=False)
        links.to_excel(book, sheet_name="new", index=False)
    assert cli(local_kg, "ingest", book_path := tmp_path / "book.xlsx").exit_code == 1
    assert cli(local_kg, "ingest", book_path, "--sheet", "new", "--where", "p=1").exit_code == 0
    assert local_kg.export("links", links="book")["metabolite"].tolist() == ["Cortisol"]
