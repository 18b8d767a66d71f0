import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metabolink.errors import NameNotResolvedError
from metabolink.names.diseases import DiseaseResolver
from metabolink.names.entities import metabolite_resolver, term_resolver
from metabolink.names.spelling import other_ids, words
from metabolink.store.tables import table_of_rows

COMPOUNDS = [
    {"id": "HMDB0000011", "name": "Merged acid", "secondary_ids": ["HMDB0000357", "HMDB0000442"]},
    {"id": "HMDB0000357", "name": "Still a record", "chebi_id": "77", "pubchem_id": "88"},
    {"id": "HMDB0000122", "name": "D-Glucose", "kegg_id": "C00031", "pubchem_id": "77"},
    {"id": "HMDB0099123", "name": "L-Glucose"},
    {"id": "HMDB0000143", "name": "D-Galactose", "synonyms": ["Glc", "PC", "Brain sugar"]},
    {"id": "HMDB0000190", "name": "L-Lactic acid"},
    {"id": "HMDB0001311", "name": "D-Lactic acid", "synonyms": ["Lactate"]},
    {"id": "HMDB0000148", "name": "Glutamic acid"},
    {"id": "HMDB0000220", "name": "Palmitic acid"},
    {"id": "HMDB0000062", "name": "L-Carnitine"},
    {"id": "HMDB0000056", "name": "beta-Alanine"},
    {"id": "HMDB0000564", "name": "PC(16:0/16:0)", "synonyms": ["PC(32:0)", "Lecithin"]},
    {"id": "HMDB0000161", "name": "L-Alanine"},
    {"id": "HMDB0000125", "name": "Glutathione"},
    {"id": "HMDB0003337", "name": "Oxidized glutathione"},
    {"id": "HMDB0000902", "name": "NAD"},
    {"id": "HMDB0001487", "name": "NADH"},
    {"id": "HMDB0000067", "name": "Cholesterol"},
    {"id": "HMDB0001401", "name": "Glucose 6-phosphate"},
    {"id": "HMDB0000164", "name": "Methylamine", "synonyms": ["MMA", "MeNH2"]},
    {"id": "HMDB0000202", "name": "Methylmalonic acid"},
    {"id": "HMDB0000464", "name": "Calcium", "synonyms": ["Ca"]},
    {"id": "HMDB0000619", "name": "Cholic acid"},
    {"id": "HMDB0000518", "name": "Chenodeoxycholic acid"},
    {"id": "HMDB0000138", "name": "Glycocholic acid"},
    {"id": "HMDB0000094", "name": "Citric acid"},
    {"id": "HMDB0000904", "name": "Citrulline", "synonyms": ["Cit"]},
    {"id": "HMDB0000214", "name": "Ornithine"},
    {"id": "HMDB0000806", "name": "Myristic acid", "synonyms": ["C14"]},
    {"id": "HMDB0001539", "name": "Asymmetric dimethylarginine"},
    {"id": "HMDB0003334", "name": "Symmetric dimethylarginine"},
    {"id": "HMDB0000097", "name": "Choline", "formula": "C5H14NO", "synonyms": ["Choline sulfate"]},
    {"id": "HMDB0000430", "name": "24,25-Dihydroxyvitamin D", "synonyms": ["Vitamin D"]},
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
        ("glutathione (oxidized)", "Oxidized glutathione"),
        ("glutathione, oxidised (GSSG)", "Oxidized glutathione"),
        ("glutathione, reduced (GSH)", "Glutathione"),
        ("NAD (reduced)", "NADH"),
        ("alanine (beta)", "beta-Alanine"),
        ("alanine [Ala] (\u00b5mol/L)", "L-Alanine"),
        ("lactate (D-)", "D-Lactic acid"),
        ("lactate (D)", "D-Lactic acid"),
        ("glucose (6-phosphate)", "Glucose 6-phosphate"),
        ("ornithine (ORNI)", "Ornithine"),
        ("MMA", "Methylmalonic acid"),
        ("Ca", "Calcium"),
    ],
)
def test_names_as_people_write_them(text, name):
    assert METABOLITES.one(text).name == name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("77", "several metabolites: D-Glucose .*; Still a record"),
        ("carnitine (C18:1)", "C18:1 carnitine, which the loaded HMDB lacks"),
        ("cholesterol (HDL)", "'HDL' may make it another compound"),
        ("glutathione (GSSG)", "another compound"),
        ("alanine (d4)", "another compound"),
        ("MeNH2", "too short to trust. If you mean Methylamine"),
        ("C14", "C14 carnitine, which the loaded HMDB lacks"),
        ("CA", "short for Citric acid or Cholic acid or Calcium"),
        ("TCA", "short for Taurocholic acid or Trichloroacetic acid"),
        ("PC(32:0)", "group of isomers"),
        ("PC aa C32:0", "group of isomers"),
        ("lecithin", "class of lipids"),
        ("choline sulfate", "not Choline"),
        ("vitamin D", "not 24,25-Dihydroxyvitamin D"),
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


@pytest.mark.parametrize(
    ("text", "others", "names"),
    [
        ("Cit", ["Glu", "ornithine"], ["Citrulline"]),
        ("Cit (uM)", ["Glu (uM)", "Orn (uM)"], ["Citrulline"]),
        ("Cit", ["Glc", "Ala", "Total_C"], ["Citric acid"]),
        ("Cit", ["Ala"], ["Citrulline", "Citric acid"]),
        ("Cit", ["Glu", "Orn", "lactate"], ["Citrulline", "Citric acid"]),
        ("Cit", ["C0", "C3", "Phe"], ["Citrulline"]),
        ("CA", ["CDCA", "GCA"], ["Cholic acid"]),
        ("MMA", ["ADMA", "SDMA"], []),
    ],
)
def test_the_rest_of_a_list_decides_between_meanings(text, others, names):
    match = METABOLITES.match_all([text, *others])[text]
    assert [entity.name for entity in match.entities] == names


def test_a_diseases_abbreviation_counts_only_from_the_table():
    rows = [
        {"id": "MESH:D010300", "name": "Parkinson Disease"},
        {"id": "OMIM:168600", "name": "PARKINSON DISEASE, LATE-ONSET", "synonyms": ["PD", "PARK"]},
        {"id": "MESH:D003424", "name": "Crohn Disease"},
        {"id": "MESH:D011051", "name": "Poliomyelitis", "synonyms": ["Polio"]},
    ]
    terms = term_resolver(table_of_rows("DiseaseTerm", rows))
    assert terms.one("PD").name == "Parkinson Disease"
    assert terms.one("polio").name == "Poliomyelitis"
    with pytest.raises(NameNotResolvedError, match="too short to trust"):
        terms.one("PARK")
    with pytest.raises(NameNotResolvedError, match="Crohn Disease or Celiac Disease"):
        terms.one("CD")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("ALS", []),
        ("alzheimers", ["Alzheimer's disease"]),
        ("maple sirup", ["Maple syrup urine disease"]),
        ("phenylketonurea", ["Phenylketonuria"]),
        ("Gaucher disease", []),
    ],
)
def test_a_suggestion_is_a_misspelling_or_a_part(text, names):
    known = ["Bell palsy", "Alzheimer's disease", "Maple syrup urine disease", "Phenylketonuria"]
    diseases = DiseaseResolver(table_of_rows("Disease", [{"id": n, "name": n} for n in known]))
    assert diseases.suggestions(text) == names


def test_a_diseases_words_in_any_order():
    names = ["Diabetes mellitus type 2", "Diabetes mellitus type 1", "Ménière's disease"]
    diseases = DiseaseResolver(table_of_rows("Disease", [{"id": n, "name": n} for n in names]))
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
