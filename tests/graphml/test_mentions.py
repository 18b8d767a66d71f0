"""Compounds and clinical signs in what is written about a disease."""

from dataclasses import replace

import numpy as np
import pytest
from synthetic import disease_data, ones

from metabolink.graphml.evidence.kinds.sign import _signs_in
from metabolink.graphml.evidence.reasons import all_reasons
from metabolink.graphml.evidence.texts import compound_phrases, diseases_that_may_mention
from metabolink.graphml.models import make_model
from metabolink.graphml.scoring import score_pairs
from metabolink.names.mentions import Phrases, key

NAMES = ["Lactic acid", "Glucose", "Potassium", "Ornithine", "Ammonia", "3-Methylglutaconic acid"]
NAMES += ["Carnitine", "Uric acid", "Homovanillic acid", "Cystine", "Lead"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("with lactic acidosis", {"Lactic acid": 1}),
        ("Hypoglycaemia and hyperkalemia", {"Glucose": -1, "Potassium": 1}),
        ("hyperornithinemia-hyperammonemia syndrome", {"Ornithine": 1, "Ammonia": 1}),
        ("3-methylglutaconic aciduria type 5", {"3-Methylglutaconic acid": 1}),
        ("elevated levels of urate. Glucose is given", {"Uric acid": 1, "Glucose": 0}),
        ("low homovanillic acid in CSF", {"Homovanillic acid": -1}),
        ("primary carnitine deficiency", {"Carnitine": -1}),
        ("ornithine transcarbamylase deficiency", {"Ornithine": 0}),
        ("without hyperammonemia, and normal lactate", {}),
        ("glucose-6-phosphatase; methylglutaconic acid", {}),
        ("cysts in the kidney, which lead to failure; it leads to death", {}),
        ("lead poisoning and cystinuria", {"Lead": 0, "Cystine": 1}),
    ],
)
def test_what_a_text_says_of_compounds(text, expected):
    name_of = {key(name): name for name in NAMES}
    assert {name_of[m.phrase]: m.change for m in Phrases(name_of).mentions(text)} == expected


def test_only_the_texts_that_have_a_phrase_are_read_for_it():
    columns = disease_data().columns
    texts = ["with lactic acidosis", "glucose", "", "hyperkalemia", "low β-alanine"]
    columns = replace(columns, definitions=[*texts, *[""] * (len(columns) - len(texts))])
    phrases = {key(name) for name in ("Lactate", "Potassium", "β-Alanine", "Vitamin E.")}
    assert list(diseases_that_may_mention(columns, phrases)) == [0, 3, 4]


def named(data, **names):
    """The metabolites at these positions get these names."""
    own = {position: name for name, position in names.items()}
    return replace(data.rows, names=[own.get(n, one) for n, one in enumerate(data.rows.names)])


def test_a_synonym_counts_if_it_is_a_chemical_name_and_no_other_compounds():
    rows = named(disease_data(), Epinephrine=0, Arginine=1, Lactate=2)
    synonyms = ["Adrenal | Adrenaline", "L-Arg | Lactic acid", *[""] * (len(rows) - 2)]
    rows = replace(rows, synonyms=synonyms)
    for side in (rows, rows.take(np.arange(2))):  # whether or not lactate is among the asked
        phrases, meanings = compound_phrases(side, rows)
        found = phrases.mentions("a large adrenal tumour with high adrenaline")
        assert [one.written for one in found] == ["adrenaline"]
        assert 1 not in meanings.get("lactat", {})


def test_a_compounds_name_alone_is_no_sign():
    assert not _signs_in("a disorder of organic acid metabolism")
    assert [*_signs_in("an organic aciduria").values()] == ["organic aciduria"]


def test_a_definition_raises_the_score_and_gives_the_direction_and_the_reason():
    data = disease_data(height=120, width=40)
    names = [f"{chr(97 + n // 26)}{chr(97 + n % 26)}ol{'x' * (n % 3)}ine" for n in range(120)]
    markers = [data.links[:, [n]].nonzero()[0][:2] for n in range(40)]
    written = [" and ".join(f"hyper{names[row][:-1]}emia" for row in own) for own in markers]
    other = int(np.flatnonzero(data.links[:, [0]].toarray() == 0)[-1])

    def pairs(first):
        columns = replace(data.columns, definitions=[first, *written[1:]])
        own = replace(data, rows=replace(data.rows, names=names), columns=columns)
        return score_pairs(make_model("evidence", "disease").fit(own))

    told, untold = pairs(f"with hypo{names[other][:-1]}emia"), pairs("")
    assert told.scores[other, 0] > 3 * untold.scores[other, 0]
    assert told.directions(np.array([other]), np.array([0]))["direction"].to_pylist() == ["down"]
    sentence = f'the disease\'s definition mentions "hypo{names[other][:-1]}emia"'
    assert all_reasons(told, other, 0, 1)[0].reason.sentence == sentence


def test_a_sign_points_at_what_labs_measure_for_it():
    data = disease_data()
    terms = replace(data.columns.all_terms, phenotype_ids=["HP:1"], phenotype_names=["Jaundice"])
    definitions = ["", "with diabetes", "with diabetes insipidus", *[""] * (len(data.columns) - 3)]
    has = ones(np.arange(len(data.columns))[:, None] == 0)
    columns = replace(data.columns, all_terms=terms, phenotypes=has, definitions=definitions)
    data = replace(data, rows=named(data, Bilirubin=0, Glucose=1, Sodium=2), columns=columns)
    model = make_model("evidence", "disease", 0, {"rounds": 1}).fit(data)
    block = model.block(np.arange(3), np.arange(3))
    [kind] = {kind for kind, _ in block.direct.keys if kind.name == "clinical sign"}
    rows, places = np.divmod(np.arange(9), 3)
    assert block.direct.any_of(kind, rows, places).tolist() == (rows == places).tolist()
    assert {pair: one.sentence for pair, one in kind.reasons(block, rows, places)} == {
        0: 'its patients have "Jaundice", for which labs measure it',
        4: 'the disease is described with "diabetes", for which labs measure it',
        8: 'the disease is described with "diabetes insipidus", for which labs measure it',
    }
