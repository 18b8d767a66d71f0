"""One person's numbers and directions are read rightly or refused, and never dropped."""

import numpy as np
import pytest

from metabolink.errors import ChoiceError, InputError

Z = "Phenylalanine,9.1\nTyrosine,-1.8\nLeucine,0.1\nValine,0.2\n"
LAB = (
    "Test,Result,Units,Ref low,Ref high,Flag\nPhenylalanine,1250,umol/L,35,85,H\n"
    "Tyrosine,30,umol/L,35,110,L\nLeucine,120,umol/L,70,170,\nValine,200,umol/L,120,300,\n"
)


def signs(world, given, **options):
    found = world.prepare(given, **options).findings
    moved = np.sign(found.z[:, 0]) * found.altered[:, 0]
    return {entry.name: sign for entry, sign in zip(found.entries, moved, strict=True)}


@pytest.mark.parametrize("heading", ["z", "Z-score", "z_score", "P1 Z score", "SDS"])
@pytest.mark.parametrize("options", [{}, {"column": "Metabolite"}, {"values": "z"}])
def test_a_heading_shows_z_scores(world, heading, options):
    rows = world.ask(f"Metabolite,{heading}\n{Z}", **options)
    assert rows["score"].equals(world.ask(f"Metabolite,P1\n{Z}", values="z")["score"])
    assert rows["target_id"][0] == "phe"


@pytest.mark.parametrize("options", [{}, {"values": "z"}, {"sample": ["Z-score"]}])
def test_z_scores_need_no_negative_value(world, options):
    found = world.prepare("name,Z-score\nUrea,300\nValine,0.1", **options).findings
    assert list(found.z[:, 0]) == [300, 0.1]


def test_z_scores_are_preferred_to_the_results_beside_them(world):
    found = world.prepare("name,Result,z\nUrea,12,3\nValine,200,0.1", values="z").findings
    assert found.z.tolist() == [[3], [0.1]]


@pytest.mark.parametrize(
    "given",
    [
        f"Metabolite,P1\n{Z}",
        Z,
        "name,Result\nUrea,12 mmol/L\nValine,200 umol/L",
        "name,FDR\nUrea,0.01\nValine,0.9",
        "name,z,p\nUrea,3,0.01\nValine,0.1,0.9",
        "name,X,Y,Z\nUrea,3,1,2\nValine,1.5,2.5,3.5",
        "name,Low,Medium,High\nUrea,1.5,2.5,3.5\nValine,1.5,2.5,3.5",
        "name,FDR,Direction\nUrea,0.01,up\nValine,0.9,down",
        {"Urea": 3, "Valine": 0.1},
    ],
)
def test_other_numbers_are_refused_unless_it_is_said_to_be_a_list(world, given):
    for options in ({}, {"background": ["Serine"]}):
        with pytest.raises(ChoiceError, match=r"has numbers in .* list \(every row") as raised:
            world.prepare(given, **options)
        assert raised.value.parameter == "values"
    found = world.prepare(given, values="list").findings
    assert found.altered.all() and found.effect is None


def test_ids_and_masses_are_no_values(world):
    assert world.prepare("name,m/z,RT,PubChem\nUrea,61.04,1.2,1176").findings.altered.all()


@pytest.mark.parametrize(
    "text",
    [
        LAB,
        LAB.replace(",H", ",").replace(",L", ","),
        "Test;Result (µM);Reference range\nPhenylalanine;1250;35 - 85\nTyrosine;30,5;35-110\n"
        "Leucine;120;70 to 170\nValine;200;<300",
        "Test,Result,Flag\nPhenylalanine,1250,HH\nTyrosine,30,L\nLeucine,120,\nValine,200,-",
    ],
)
def test_a_labs_ranges_and_flags(world, text):
    assert list(signs(world, text).values()) == [1, -1, 0, 0]
    assert world.ask(text)["target_id"][0] == "phe"


@pytest.mark.parametrize(
    ("row", "z"),
    [
        *[("40,10-40,", 1.96), ("10,10-40,", -1.96), ("20,10-40,", 0), ("80,10-40,", 3.92)],
        *[("10,<5,", 3.96), ("0.1,0-5,", 0), ("<1,<5,", 0), ("ND,<5,", 0), ("5,>10,", -3.96)],
        *[("<5,10-40,", -3.92), ("0,10-40,", -5), ("<20,10-40,", np.nan), (">80,10-40,", 3.92)],
        *[("40,10-40,H", 2), ("7,,L", -5), ("7,,", np.nan), ("80,10-40,*", 3.92)],
    ],
)
def test_a_result_against_its_range(world, row, z):
    found = world.prepare(f"name,Result,Normal range,Flag\nUrea,{row}\nValine,9,1-2,H").findings
    assert found.z[0, 0] == pytest.approx(z, abs=1e-6, nan_ok=True)
    assert found.altered[0, 0] == (abs(z) >= 2)


@pytest.mark.parametrize(
    "given",
    [
        "Citrulline ↓\nAmmonia ↑↑",
        "↓Citrulline\n⇧ Ammonia",
        "Citrulline ↓ (3 umol/L)\nAmmonia (↑)",
        "low Citrulline\nmarkedly elevated Ammonia",
        "Citrulline: decreased\nAmmonia (raised)",
        "Citrulline L\nAmmonia H",
        "Citrulline (L)\nAmmonia (H)",
        "Citrulline, low\nAmmonia, high",
        "Citrulline\t↓\nAmmonia\t↑",
        "Citrulline;-\nAmmonia;+",
        "Metabolite,Change\nCitrulline,down\nAmmonia,up",
        "Low:\nCitrulline\nHigh:\nAmmonia",
        ["Citrulline ↓", "Ammonia high"],
        {"Citrulline": "low", "Ammonia": "high"},
    ],
)
def test_directions_are_used(world, given):
    assert signs(world, given) == {"Citrulline": -1, "Ammonia": 1}
    rows = world.ask(given)
    assert list(rows["target_id"]) == ["cit-down"]
    assert set(rows["metabolites"][0].split("; ")) == {"Citrulline down", "Ammonia up"}


def test_a_normal_entry_counts_against(world):
    rows = world.ask("Citrulline high\nUrea normal").set_index("target_id")
    assert rows.at["cit-up", "against"] == "Urea normal (expected down)"


def test_directions_go_with_a_condition_a_background_and_a_disease(world):
    table = "name,p,Direction\nCitrulline,0.01,down\nUrea,0.9,up"
    assert signs(world, table, where="p<0.05") == {"Citrulline": -1, "Urea": 0}
    assert signs(world, ["Citrulline ↓"], background=["Urea"]) == {"Citrulline": -1, "Urea": 0}
    assert world.ask(["Citrulline ↑"], disease="Low Cit")["verdict"][0] == "contradicts"


@pytest.mark.parametrize(
    "text",
    [
        "- Urea\n- Valine",
        "Urea(+)\nValine (pos)",
        "Urea\nHigh density stuff",
        "name,Ion mode\nUrea,+\nValine,-",
    ],
)
def test_what_only_looks_like_a_direction_is_none(world, text):
    assert world.prepare(text).findings.effect is None


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Urea ↓\nValine", "Line 2: 'Valine' has no direction"),
        ("name,Result\nUrea,positive\nValine,negative", "Line 3: 'Valine' has no direction"),
        ("Valine (L)", "ends in a direction or in the compound's form"),
        ("name,Confidence\nUrea,high\nValine,low", "'Confidence' may say which way"),
        ("Increased,Decreased\nUrea,Valine", "has its names under 'Increased'"),
        ("Urea 9.1\nValine: 0.2", "a name and a number in one cell"),
        ("name,Result,Ref range\nUrea,3,9-1", "line 2: a reference range must run"),
        ("name,Result,Ref range\nUrea,3,1-9\nValine,3,adult", "line 3: Ref range is 'adult'"),
    ],
)
def test_what_is_in_doubt_is_refused(world, text, said):
    with pytest.raises(InputError, match=said):
        world.prepare(text)
