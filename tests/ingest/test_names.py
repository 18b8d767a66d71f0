import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metabolink.errors import NameNotResolvedError
from metabolink.ingest.names import disease_resolver, metabolite_resolver
from metabolink.ingest.spelling import other_ids, words
from metabolink.ingest.tables import table_of_rows

COMPOUNDS = [
    {"id": "HMDB0000011", "name": "Merged acid", "secondary_ids": ["HMDB0000357", "HMDB0000442"]},
    {"id": "HMDB0000357", "name": "Still a record", "chebi_id": "77", "pubchem_id": "88"},
    {"id": "HMDB0000122", "name": "D-Glucose", "kegg_id": "C00031", "pubchem_id": "77"},
    {"id": "HMDB0000123", "name": "L-Glucose"},
    {"id": "HMDB0000143", "name": "D-Galactose", "synonyms": ["Glc", "PC", "Brain sugar"]},
    {"id": "HMDB0000190", "name": "L-Lactic acid"},
    {"id": "HMDB0001311", "name": "D-Lactic acid", "synonyms": ["Lactate"]},
    {"id": "HMDB0000148", "name": "Glutamic acid"},
    {"id": "HMDB0000220", "name": "Palmitic acid"},
    {"id": "HMDB0000062", "name": "L-Carnitine"},
    {"id": "HMDB0000056", "name": "beta-Alanine"},
    {"id": "HMDB0000564", "name": "PC(16:0/16:0)"},
]
METABOLITES = metabolite_resolver(table_of_rows("Metabolite", COMPOUNDS))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (" hmdb00357 ", "Still a record"),
        ("HMDB00442", "Merged acid"),
        ("c00031", "D-Glucose"),
        ("CHEBI:77", "Still a record"),
        ("88", "Still a record"),
        ("glucose", "D-Glucose"),
        ("LACTATE", "L-Lactic acid"),
        ("d-lactate", "D-Lactic acid"),
        ("L-glutamate", "Glutamic acid"),
        ("palmitate (16:0)", "Palmitic acid"),
        ("glucose (fasting)", "D-Glucose"),
        ("\u03b2\u2010alanine", "beta-Alanine"),
        ("PC (16:0/16:0)", "PC(16:0/16:0)"),
        ("Glc", "D-Glucose"),
        ("brain  sugar", "D-Galactose"),
    ],
)
def test_names_as_people_write_them(text, name):
    assert METABOLITES.one(text).name == name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("77", "several metabolites: D-Glucose .*; Still a record"),
        ("carnitine (C18:1)", "No metabolite"),
        ("lactate (D)", "No metabolite"),
        ("D-glutamate", "No metabolite"),
        ("PC", "NMR measure"),
        ("palmitc acid", "Did you mean: Palmitic acid"),
        ("lactat", "Did you mean: L-Lactic acid"),
        ("", "No metabolite"),
    ],
)
def test_nothing_is_guessed(text, message):
    with pytest.raises(NameNotResolvedError, match=message):
        METABOLITES.one(text)


def test_a_diseases_words_in_any_order():
    names = ["Diabetes mellitus type 2", "Diabetes mellitus type 1", "Ménière's disease"]
    diseases = disease_resolver(table_of_rows("Disease", [{"id": n, "name": n} for n in names]))
    assert diseases.one("Type II diabetes mellitus").name == names[0]
    assert diseases.one("meniere disease").name == names[2]


@settings(derandomize=True, database=None)
@given(st.integers(1, 99_999), st.sampled_from(["HMDB{:05}", "hmdb{:07}", " HMDB{} "]))
def test_an_accession_is_the_same_however_it_is_padded(number, form):
    assert other_ids(form.format(number)) == [f"hmdb{number:07}"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(max_size=30))
def test_any_text_gets_an_answer_and_bulk_agrees_with_single(text):
    assert METABOLITES.match_all([text, "glucose"])[text] == METABOLITES.match(text)
    assert words(words(text)) == words(text)
