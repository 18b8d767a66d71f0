import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from support import cli, cli_rows

from metabolink.errors import InputError
from metabolink.graphml.panel.scores import enrichment, false_discovery_rates
from metabolink.questions.panel.reading import read_panel

ALTERED = ["leucine", "Ile", "valine"]
OTHERS = ["glucose", "lactate", "alanine", "glutamine", "tyrosine", "phenylalanine", "pyruvate"]
TABLE = """Results of the study

Metabolite;log FC;adj.P.Val;group
leucine;1,5;0,001;up
Ile;-2;<0.001;Down
valine;0,2;1e-2;up
glucose;3;0,5;up
lactate;1;NA;
"""


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "results.csv"
    path.write_text(TABLE, encoding="utf-8-sig")
    return path


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("adj.P.Val<0.05", "leucine Ile valine"),
        ("ADJ P VAL ≤ 0,005 AND abs(log FC) > 1", "leucine Ile"),
        ("`adj.P.Val` < .05 & |log FC|>=2", "Ile"),
        ("group == 'down' or log FC > 1 and adj.P.Val > 0.1", "Ile glucose"),
        ("group != up", "Ile"),
    ],
)
def test_where_selects(table, where, expected):
    entries = read_panel(table, where=where).entries
    assert len(entries) == 5
    assert [entry.texts[0] for entry in entries if entry.altered] == expected.split()


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("FDR<0.05", "no column 'FDR'.*'adj.P.Val'"),
        ("adj.P.Val", "cannot read"),
        ("adj.P.Val<0.05 and", "cannot read"),
        ("__import__('os').getcwd()", "cannot read"),
        ("(log FC>1 or log FC<-1) and group=up", "no brackets"),
        ("adj.P.Val<small", "no number"),
        ("group<1", "line 4: group is 'up'"),
        ("adj.P.Val<0.0001", "line 5: adj.P.Val is '<0.001'"),
        ("log FC>9", "No row"),
    ],
)
def test_where_refuses(table, where, message):
    with pytest.raises(InputError, match=message):
        read_panel(table, where=where)


def test_the_statistics_are_scipys():
    listed = np.array([0, 1, 5, 5, 30, 38, 40])
    hits = np.array([0, 1, 0, 4, 7, 6, 8])
    p_values = enrichment(hits, listed, 8, 40)
    assert_allclose(p_values, stats.hypergeom.sf(hits - 1, 40, listed, 8))
    rates = false_discovery_rates(p_values, listed > 0)
    assert_allclose(rates[1:], stats.false_discovery_control(p_values[1:]))


def test_a_list_is_ranked_without_p_values(demo_kg, tmp_path):
    path = tmp_path / "altered.txt"
    path.write_text("\n".join([*ALTERED, "glucoze", "HDL.C"]))
    rows = cli_rows(demo_kg, "panel", path)
    assert rows[0]["target"] == "Maple syrup urine disease"
    assert set(rows[0]["metabolites"].split("; ")) == {"L-Leucine", "L-Isoleucine", "L-Valine"}
    assert "Metformin" in [row["target"] for row in rows if row["kind"] == "drug"]
    assert {(row["p_value"], row["fdr"]) for row in rows} == {(None, None)}
    notes = cli(demo_kg, "panel", path).stderr
    assert "'Ile' is L-Isoleucine (HMDB0000172), by abbreviation" in notes
    assert "line 4: No metabolite matches 'glucoze'. Did you mean: D-Glucose" in notes
    assert "The atlas covers 4 of the 5" in notes


def test_a_predicted_link_speaks_too(demo_kg):
    rows = demo_kg.panel(["cortisol", "21-deoxycortisol"])
    assert rows["target"][0] == "21-Hydroxylase deficiency"
    assert rows["metabolites"][0].startswith("21-Deoxycortisol; Cortisol (predicted 0.")


def test_the_table_is_its_own_background(demo_kg, table):
    by_where = demo_kg.panel(table, where="adj.P.Val<0.05")
    assert by_where.equals(demo_kg.panel(ALTERED, background=["glucose", "lactate"]))
    assert by_where.equals(demo_kg.panel(ALTERED, background=table))


def test_what_was_measured_is_the_universe(demo_kg):
    narrow, wide = (
        demo_kg.panel(ALTERED, background=measured)
        .set_index("target")
        .loc["Maple syrup urine disease"]
        for measured in (ALTERED, ALTERED + OTHERS)
    )
    assert (narrow["p_value"], wide["p_value"]) == (1, pytest.approx(1 / 120))
    assert abs(narrow["score"]) < 0.1 < wide["score"]


def test_random_panels_from_one_platform_give_no_hits(demo_kg):
    random, platform = np.random.default_rng(0), ALTERED + OTHERS
    for _ in range(10):
        rows = demo_kg.panel(random.choice(platform, 4, replace=False), background=platform)
        assert rows["fdr"].min() > 0.05


def test_an_unknown_id_falls_back_on_the_name(demo_kg, tmp_path):
    path = tmp_path / "ids.csv"
    path.write_text("name,HMDB ID\nanything,HMDB00687\nvaline,HMDB9999999\nnothing,\n")
    rows = cli_rows(demo_kg, "panel", path, "--matches")
    assert [row["metabolite"] for row in rows] == ["L-Leucine", "L-Valine", None]
    assert [row["measure_id"] for row in rows] == ["Leu", "Val", None]
    assert "No metabolite matches 'nothing'" in rows[2]["problem"]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("compound id,name\n17650,valine\n", ["valine"]),
        ("n,what\n17650,valine\n", ["valine"]),
        ("ChEBI,name\n17650,cortisol\n", ["CHEBI:17650", "cortisol"]),
        ("CAS,FDR\n50-23-7,0.1\n", ["50-23-7"]),
    ],
)
def test_a_bare_number_is_an_id_only_under_its_heading(tmp_path, content, texts):
    (tmp_path / "table.csv").write_text(content + content.split("\n")[1])
    assert read_panel(tmp_path / "table.csv").entries[0].texts == texts


def test_a_file_of_strangers_is_an_error(demo_kg, table):
    result = cli(demo_kg, "panel", table, "--column", "group")
    assert result.exit_code == 1
    assert "None of the 4 entries" in result.stderr
