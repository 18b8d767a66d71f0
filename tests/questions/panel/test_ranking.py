"""What the ranking makes of signs, sizes, classes, ratios, fluids and treatment."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from metabolink.errors import InputError
from metabolink.figures.panel_report import marker_plot, panel_page
from metabolink.questions.panel.diagnoses import learned_links
from metabolink.questions.panel.matching import Panel

PLASMALOGENS = ["PE(P-16:0/20:4)", "PE(P-18:0/22:6)", "PC(P-16:0/18:1)"]


def test_the_sign_decides(world):
    assert list(world.sample({"Citrulline": -6}).index) == ["cit-down"]
    assert set(world.sample({"Citrulline": 6}).index[:2]) == {"cit-up", "asa"}


def test_each_tenfold_in_size_adds_the_same(world):
    steps = np.diff([world.sample({"Phenylalanine": z}).at["phe", "score"] for z in (3, 30, 300)])
    assert steps[0] == pytest.approx(steps[1], rel=1e-4)
    assert steps[0] > 0


def test_a_normal_value_counts_against_and_a_missing_one_does_not(world):
    normal, missing = (
        world.sample({"Citrulline": 6, "Urea": z}).loc["cit-up"] for z in (0.1, None)
    )
    assert normal["against"] == "Urea +0.1 (expected down)"
    assert normal["score"] < missing["score"]
    assert pd.isna(missing["against"])
    assert missing["measure_next"] == "Urea (down)"


def test_measure_next_tells_rivals_apart(world):
    rows = world.sample({"Citrulline": 6})
    assert rows.at["asa", "measure_next"] == "Argininosuccinic acid (up)"


def test_a_marker_of_urine_speaks_for_in_blood_and_against_only_in_urine(world):
    blood, urine = (
        world.sample({"Citrulline": -6}, biospecimen=fluid).loc["cit-down"]
        for fluid in ("plasma", "urine")
    )
    assert pd.isna(blood["against"])
    assert urine["against"] == "Orotic acid +0.0 (expected up)"
    raised = world.sample({"Orotic acid": 5})
    assert raised.at["cit-down", "metabolites"] == "Orotic acid +5.0 (known from urine)"


def test_a_ratio_is_raised_by_its_denominator_too(world):
    assert world.sample({"Tyrosine": -4}).at["phe", "metabolites"] == "Phe/Tyr up"
    assert world.sample({"Phenylalanine": 5, "Tyrosine": 9}).index[0] == "both"


def test_a_class_is_measured_by_species_that_the_graph_lacks_and_lent_to_relatives(world):
    rows = world.sample(dict(zip(PLASMALOGENS, (-4, -5, -6), strict=True)))
    assert rows["metabolites"].to_dict() == {
        "ether": "Plasmalogens -5.0",
        "sibling": "Plasmalogens -5.0 (related disease)",
    }


def test_a_mechanism_alone_makes_a_candidate(world):
    assert world.sample({"Xanthine": 7}).at["enzyme", "metabolites"] == "Xanthine +7.0 (mechanism)"


def test_a_treatment_stands_in_for_what_it_treats(world):
    rows = world.sample({"Phenylacetic acid": 8})
    assert "as when raised Ammonia is treated" in rows.at["cit-down", "metabolites"]


def test_links_without_a_direction_count_either_way(world):
    up, down = (world.sample({"Leucine": z}).at["unsigned", "score"] for z in (6, -6))
    assert up > down > 0


def test_a_compound_listed_twice_counts_once(world):
    once, twice = (world.sample({"Phenylalanine": 8} | more) for more in ({}, {"L-Phe": 8}))
    assert once["score"].equals(twice["score"])


def test_p_values_follow_the_score_and_the_rate_is_benjamini_and_hochbergs(world, measured_names):
    z = dict(zip(measured_names, np.linspace(1.1, 2, len(measured_names)), strict=True))
    rows = world.sample(z | {"Phenylalanine": 9, "Tyrosine": 8})
    assert rows["p_value"].is_monotonic_increasing
    assert rows["fdr"].is_monotonic_increasing
    candidates = len(world.knowledge.candidates) - 1  # xanthine is not measured
    padded = np.r_[rows["p_value"], np.ones(candidates - len(rows))]
    assert_allclose(rows["fdr"][:1], stats.false_discovery_control(padded)[:1])


def test_shuffled_values_seldom_beat_chance_and_a_whole_pattern_does(world, measured_names):
    random = np.random.default_rng(0)
    values = np.r_[20, 9, -7, random.normal(size=len(measured_names) - 3)]
    table = pd.DataFrame({f"s{n}": random.permutation(values) for n in range(300)}, measured_names)
    rows = world.ask(table, sample=["all"], values="z", top=1).query("kind == 'disease'")
    assert (rows["fdr"] <= 0.05).mean() <= 0.07
    pattern = world.sample({"Phenylalanine": 20, "Tyrosine": -7, "Filler ba": 4})
    assert pattern["fdr"].iloc[0] <= 0.05 < pattern["fdr"].iloc[1]
    assert pattern.attrs["notes"][0].startswith("1 disease beats chance")
    assert world.sample({"Filler ba": 2}).attrs["notes"][0].startswith("No disease beats chance")


@pytest.mark.parametrize("others", [0, 1, 32])
def test_abnormal_values_alone_rank_as_they_do_among_normal_ones(world, measured_names, others):
    z = {"Citrulline": -6, "Ammonia": 9, "Orotic acid": 7, "Phenylalanine": 2.5}
    z |= dict.fromkeys(measured_names[8 : 8 + others], 4)
    alone = world.ask(pd.Series(z, name="P1"), values="z").query("kind == 'disease'")
    assert alone["target_id"].iloc[0] == "cit-down"
    assert alone["score"].iloc[0] > 2 * alone["score"].iloc[1]
    if others < 2:
        among = world.sample(z)
        assert among.index[0] == "cit-down"
        assert alone["score"].iloc[0] == pytest.approx(among["score"].iloc[0], rel=0.1)


def test_abnormal_values_alone_do_not_beat_chance_by_being_abnormal(world, measured_names):
    random = np.random.default_rng(0)
    values = random.choice([-1, 1, 1], (8, 300)) * random.uniform(3, 15, (8, 300))
    table = pd.DataFrame(values, measured_names[:8]).add_prefix("s")
    rows = world.ask(table, sample=["all"], values="z", top=1).query("kind == 'disease'")
    assert (rows["fdr"] <= 0.05).mean() <= 0.07
    notes = world.ask(pd.Series({"Phenylalanine": 12}), values="z").attrs["notes"]
    assert notes[0].startswith("Nearly every value is abnormal")


def test_a_sample_is_ranked_alike_alone_and_among_others(world, measured_names):
    table = pd.DataFrame(np.random.default_rng(1).standard_t(2, (48, 3)), measured_names, [*"abc"])
    alone, among = (world.ask(table, sample=[which], values="z") for which in ("b", "all"))
    assert alone.to_csv(index=False) == among[among["sample"] == "b"].to_csv(index=False)


def test_pathways_are_tested_against_what_was_measured(world):
    rows = world.ask("name,p\nLeucine,0\nValine,0\nUrea,1\nSerine,1\nGlycine,1", where="p<0.05")
    [pathway] = rows[rows["kind"] == "pathway"].itertuples()
    assert (pathway.metabolites, pathway.p_value) == ("Leucine; Valine", pytest.approx(1 / 10))


def test_verdicts(world):
    results = (
        "name,log2FC,p\nCitrulline,2,0\nOrotic acid,-1,0\nAmmonia,1,0\nGlycine,1,0\n"
        "Serine,-1,0\nUrea,1,0\nValine,0.1,1"
    )
    rows = world.ask(results, effect="log2FC", where="p<0.05", disease="Low Cit")
    assert dict(zip(rows["metabolite"], rows["verdict"], strict=True)) == {
        "Ammonia": "confirms",
        "Citrulline": "contradicts",
        "Orotic acid": "known",  # raised in urine, which says nothing against blood
        "Glycine": "predicted",
        "Serine": "unexpected",  # predicted to rise
        "Urea": "unexpected",
        "Valine": "unchanged",
        "Xanthine": "not measured",
    }


@pytest.fixture
def cohort(measured_names):
    samples = [f"P{n}" for n in range(20)]
    table = pd.DataFrame(np.random.default_rng(0).normal(0, 0.7, (48, 20)), measured_names, samples)
    table.loc[["Phenylalanine", "Filler ba"], samples[:4]] += 9
    return table


@pytest.mark.parametrize(
    "diagnoses",
    [
        "sample,diagnosis\nP0,High Phe\nP1,pah\nP2,PAH\nP3,PAH\nP4,Nothing real\nP5,control\nP6,",
        "sample,diagnosis,genes\nP0,Low Cit,PAH\nP1,x,PAH NOPE\nP2,,PAH\nP3,,PAH\n"
        "P4,,Nothing real\nP5,High Phe,\nP6,none,",
    ],
)
def test_known_diagnoses_are_placed_and_taught(world, cohort, diagnoses):
    rows = world.ask(cohort, values="z", diagnoses=diagnoses)
    assert list(zip(rows["sample"], rows["rank"], strict=True)) == [(f"P{n}", 1) for n in range(4)]
    notes = "\n".join(rows.attrs["notes"])
    assert "no disease is known for them: 'Nothing real'" in notes
    assert "of 2 controls" in notes
    assert ("since they have no gene: 'High Phe'" in notes) == ("genes" in diagnoses)
    prepared = world.prepare(cohort, values="z", diagnoses=diagnoses)
    links = learned_links(Panel(prepared.findings, prepared.matches), prepared.diagnosed)
    names = {world.knowledge.markers[link.pop("metabolite_id")].name for link in links}
    assert names == {"Phenylalanine", "Filler ba"}
    assert links == [{"disease": "High Phe", "direction": "up", "frequency": 1}] * 2


def test_a_tie_takes_its_worst_rank(world):
    table = pd.DataFrame({"P1": [5.0, 5.0]}, ["Filler ba", "Filler be"])
    rows = world.ask(table, values="z", diagnoses="sample,diagnosis\nP1,Disease of Filler ba")
    assert list(rows["rank"]) == [2]


def test_diagnoses_of_other_samples_are_refused(world, cohort):
    with pytest.raises(InputError, match="names none of the samples"):
        world.ask(cohort, values="z", diagnoses="sample,diagnosis\nQ1,PAH")


def test_the_page_keeps_a_users_text_as_text(world, cohort):
    hostile = "<script>alert(1)</script>"
    table = cohort.rename(columns={"P0": hostile}, index={"Filler ku": hostile})
    rows = world.ask(table, values="z", sample=[hostile])
    records = rows.astype(object).where(rows.notna(), None).to_dict("records")
    matches = world.prepare(table, values="z", sample=[hostile]).match_rows()
    page = panel_page(records, rows.attrs["notes"], rows.attrs, hostile, matches, [])
    assert "<script" not in page
    assert "1. High Phe" in page
    points = [point for point in rows.attrs["markers"] if point["target_id"] == "phe"]
    assert [(p["metabolite"], p["verdict"]) for p in points] == [("Phenylalanine", "for")]
    assert marker_plot(points, "z") in page
