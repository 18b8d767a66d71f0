"""Names as platforms write them, and what a row of a lab's file stands for."""

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metabolink.errors import NameNotResolvedError
from metabolink.names import lipids
from metabolink.names.entities import metabolite_resolver
from metabolink.store.tables import table_of_rows

PC_9Z, PC_11Z, PC_TURNED = "PC(16:0/18:1(9Z))", "PC(16:0/18:1(11Z))", "PC(18:1(9Z)/16:0)"
PC_OTHER, PC_ALKYL, PC_ALKENYL = "PC(14:0/20:1(11Z))", "PC(O-16:0/18:1(9Z))", "PC(P-16:0/18:0)"
TG_ONE, TG_TWO = "TG(16:0/16:0/18:2(9Z,12Z))", "TG(14:0/18:1(9Z)/18:1(9Z))"
D_2HG, L_2HG = "D-2-Hydroxyglutaric acid", "L-2-Hydroxyglutaric acid"
C5 = ["Isovalerylcarnitine", "2-Methylbutyroylcarnitine"]
NAMES = [
    *(PC_9Z, PC_11Z, PC_TURNED, PC_OTHER, PC_ALKYL, PC_ALKENYL, TG_ONE, TG_TWO, *C5),
    *("LysoPC(18:0/0:0)", "SM(d18:1/20:0)", "SM(d18:0/20:1(11Z))", "GlcCer(d18:1/18:0)"),
    *("Galactosylceramide (d18:1/18:0)", "Oleoylcarnitine", "Tetradecanoylcarnitine"),
    *("Malonylcarnitine", "3-Hydroxybutyrylcarnitine", "Oleic acid", "Palmitic acid"),
    *("3-Hydroxydodecanoic acid", "N-Acetyl-L-valine", "Valylleucine", "Ethylacetic acid"),
    *("10Z-Nonadecenoic acid", "Retinoyl glucuronide", "Retinyl glucuronide", "Cortexolone"),
    *("Calcidiol", "25-Hydroxyvitamin D2", "Bilirubin", "2-Hydroxyhexadecanoylcarnitine"),
    *("5-Aminolevulinic acid", "Porphobilinogen"),
]
# Name, skeleton, arrangement in space, and the count of stereocentres.
STRUCTURES = [
    (D_2HG, "A", "D", 1),
    (L_2HG, "A", "L", 1),
    ("D-Glucose", "B", "G", 5),
    ("D-Galactose", "B", "H", 5),
    ("beta-D-Glucose", "B", "J", 5),
    ("L-Isoleucine", "C", "I", 2),
    ("L-Alloisoleucine", "C", "K", 2),
    ("L-Leucine", "E", "L", 1),
    ("Leucinic acid", "F", "U", 0),
    ("Hydroxyisocaproic acid", "F", "L", 1),
]
ROWS = [{"name": name} for name in NAMES] + [
    {
        "name": name,
        "inchikey": f"{skeleton * 14}-{arrangement * 8}SA-N",
        "smiles": skeleton + "[C@H]" * centres,
        "formula": "C6H13NO2" if "eucine" in name else skeleton,
    }
    for name, skeleton, arrangement, centres in STRUCTURES
]
ID = {row["name"]: f"HMDB08{n:05}" for n, row in enumerate(ROWS)}
TABLE = table_of_rows("Metabolite", [row | {"id": ID[row["name"]]} for row in ROWS])
RESOLVER = metabolite_resolver(TABLE)


def analyte(*texts):
    return RESOLVER.identify([texts])[0]


def ids(names):
    return {ID[name] for name in names}


@pytest.mark.parametrize(
    ("texts", "names"),
    [
        (["PC 34:1", "pc(34:1)", "PC aa C34:1", "PC.aa.C34.1", "C34:1 PC", "PC 34:1 [M+H]1+"],
         [PC_9Z, PC_11Z, PC_TURNED, PC_OTHER]),
        (["PC 16:0_18:1", "PC(16:0-18:1)", "1-palmitoyl-2-oleoyl-GPC (16:0/18:1)*"],
         [PC_9Z, PC_11Z, PC_TURNED]),
        (["PC O-34:1", "PC ae C34:1", "PC(34:1e)"], [PC_ALKYL, PC_ALKENYL]),
        (["PC P-16:0/18:0", "PC(16:0p/18:0)"], [PC_ALKENYL]),
        (["TG 50:2", "TAG 50:2"], [TG_ONE, TG_TWO]),
        (["TG(18:2_32:0)", "TAG50:2-FA16:0"], [TG_ONE]),
        (["LPC 18:0", "lysoPC a C18:0", "1-stearoylglycerophosphocholine"], ["LysoPC(18:0/0:0)"]),
        (["SM 38:1;O2", "SM(d38:1)", "SM C20:0"], ["SM(d18:1/20:0)", "SM(d18:0/20:1(11Z))"]),
        (["SM 18:1;O2/20:0", "arachidoyl sphingomyelin"], ["SM(d18:1/20:0)"]),
        (["HexCer d18:1/18:0"], ["GlcCer(d18:1/18:0)", "Galactosylceramide (d18:1/18:0)"]),
        (["GalCer d18:1/18:0"], ["Galactosylceramide (d18:1/18:0)"]),
        (["C5", "CAR 5:0", "C5-carnitine", "C5 (uM)"], C5),
        (["isovalerylcarnitine (C5)", "3-methylbutyrylcarnitine"], C5[:1]),
        (["C14", "myristoylcarnitine (C14)", "AC(14:0)"], ["Tetradecanoylcarnitine"]),
        (["C4-OH (C3-DC)", "C3DC+C4OH"], ["Malonylcarnitine", "3-Hydroxybutyrylcarnitine"]),
        (["FA 16:0", "C16:0", "hexadecanoate"], ["Palmitic acid"]),
        (["3-hydroxylaurate", "beta-hydroxy-dodecanoate"], ["3-Hydroxydodecanoic acid"]),
        (["N-acetylvaline", "acetyl valine"], ["N-Acetyl-L-valine"]),
        (["Val-Leu"], ["Valylleucine"]),
        (["10-nonadecenoate (19:1n9)"], ["10Z-Nonadecenoic acid"]),
        (["11-deoxycortisol"], ["Cortexolone"]),
        (["2-hydroxyglutarate", "2-OH-glutaric acid"], [D_2HG, L_2HG]),
        (["D-2-hydroxyglutarate", "2-hydroxyglutarate (D)"], [D_2HG]),
        (["glucose"], ["D-Glucose", "beta-D-Glucose"]),
        (["isoleucine"], ["L-Isoleucine"]),
        (["leucine/isoleucine", "Leu + Ile"], ["L-Leucine", "L-Isoleucine"]),
        (["Xle", "xle (uM)"], ["L-Leucine", "L-Isoleucine", "L-Alloisoleucine"]),
        (["25-hydroxyvitamin D", "25-OH vitamin D", "25(OH)D", "vitamin D, 25-hydroxy"],
         ["Calcidiol", "25-Hydroxyvitamin D2"]),
        (["25-OH vitamin D3", "25(OH)D3"], ["Calcidiol"]),
        (["total bilirubin"], ["Bilirubin"]),
        (["leucinate"], ["Leucinic acid", "Hydroxyisocaproic acid"]),
        (["retinyl glucuronide"], ["Retinyl glucuronide"]),
        (["leucine/glucose", "C5/C14", "ethyl acetate", "PC 16:0-18:1(d7)", "palmitate (18:1)",
          "PC 34:2", "D-leucine", "X - 12345", "C18:1",
          "N-methyl phosphatidylcholine (16:0/18:1)",
          "1-palmitoyl-2-oleoyl-GPC (16:0/18:1) (d7)"], []),
    ],
)  # fmt: skip
def test_an_entry_stands_for_these_records(texts, names):
    assert {text: set(analyte(text).ids) for text in texts} == dict.fromkeys(texts, ids(names))


@pytest.mark.parametrize(
    ("others", "name"), [(["C2", "C26:0"], "Oleoylcarnitine"), (["C16:0"], "Oleic acid")]
)
def test_the_list_tells_a_carnitines_code_from_an_acids(others, name):
    assert RESOLVER.identify([["C18:1"], *([other] for other in others)])[0].name == name


def test_an_entry_of_a_class_helps_to_decide():
    assert RESOLVER.identify([["ALA"], ["PBG"], ["uroporphyrin"]])[0].name.startswith("5-Amino")


def test_a_code_is_not_shown_as_an_unusual_isomer():
    assert analyte("C16-OH").ids == (ID["2-Hydroxyhexadecanoylcarnitine"],)
    assert analyte("C16-OH").name == "C16-OH carnitine"
    assert analyte("C4-OH").name == "3-Hydroxybutyrylcarnitine"


def test_a_sum_is_never_one_record_even_where_only_one_is_loaded():
    assert RESOLVER.match("TG(18:2_32:0)").members
    with pytest.raises(NameNotResolvedError, match="group of isomers"):
        RESOLVER.one("TG(18:2_32:0)")
    with pytest.raises(NameNotResolvedError, match="a sum that includes Calcidiol"):
        RESOLVER.one("25(OH)D")
    assert RESOLVER.one("PC 16:0/18:1(9Z)").name == PC_9Z


def test_a_rows_id_and_name_together():
    assert len(analyte(ID[PC_OTHER], "PC aa C34:1").ids) == 4
    assert set(analyte("2-hydroxyglutarate", ID[D_2HG]).ids) == ids([D_2HG, L_2HG])
    assert set(analyte("unheard of", f"{ID[TG_ONE]}; {ID[TG_TWO]}").ids) == ids([TG_ONE, TG_TWO])
    assert analyte("C99999_Palmitate").name == "Palmitic acid"
    disputed = analyte("palmitate", ID["Oleic acid"])
    assert (disputed.name, disputed.conflict.name) == ("Oleic acid", "Palmitic acid")


def test_records_of_one_compound_share_a_pool():
    assert RESOLVER.pool_of(ID[L_2HG]) == ID[D_2HG]
    assert RESOLVER.pool_of(ID[PC_TURNED]) == ID[PC_9Z]
    assert RESOLVER.pool_of(ID["D-Galactose"]) == ID["D-Galactose"]


def test_a_marker_that_hmdb_lacks_is_a_record_too():
    marker = {"id": "compound:g", "name": "Glutarylcarnitine", "kind": "compound"}
    markers = pa.Table.from_pylist([marker | {"hmdb_id": "HMDB0013130"}])
    entries = [["C5-DC"], ["glutaroylcarnitine (C5)"], ["HMDB13130"]]
    found = metabolite_resolver(TABLE, markers).identify(entries)
    assert [one.ids for one in found] == [("compound:g",)] * 3


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("1-(1-enyl-stearoyl)-2-linoleoyl-GPE (P-18:0/18:2)*", "plasmalogens ether-lipids"),
        ("PC ae C36:0", "ether-lipids"),
        ("C26:0-LPC", "very-long-chain-fatty-acids"),
        ("cerotate", "very-long-chain-fatty-acids fatty-acids"),
        ("VLCFA", "very-long-chain-fatty-acids"),
        ("docosahexaenoate (22:6n3)", "long-chain-fatty-acids fatty-acids"),
        ("C16-OH", "acylcarnitines long-chain-acylcarnitines hydroxyacylcarnitines"),
        ("decadienoylcarnitine", "acylcarnitines medium-chain-acylcarnitines"),
        ("sebacate (C10-DC)", "dicarboxylic-acids medium-chain-dicarboxylic-acids"),
        ("3-hydroxysebacate", "3-hydroxydicarboxylic-acids"),
        ("glycohyocholate", "bile-acids"),
        ("Leu", "amino-acids branched-chain-amino-acids neutral-amino-acids"),
        ("leucine (d3)", ""),
        ("threonylproline", "dipeptides imidodipeptides"),
        ("lyso-Gb3", "globotriaosylceramides"),
        ("PC 34:1", ""),
    ],
)
def test_classes_need_no_record(text, classes):
    assert analyte(text).classes == set(classes.split())


@pytest.mark.parametrize(
    "name",
    ["PE 38:4", "PE O-38:5", "PE P-18:0/20:4", "TG 16:0_34:2", "Cer 18:1;O2/24:1", "SM 34:1;O3"],
)
def test_plain_shorthand_is_read_as_goslin_reads_it(name):
    assert lipids.of_text(name) == (lipids._by_goslin(name),)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from([*"()[]/_-:;, +0", "PC", "C5", "18:1", "OH", "carnitine", "d"])))
def test_any_jumble_gets_an_answer(parts):
    found = analyte("".join(parts) or "x")
    assert set(found.ids) <= set(ID.values())
    assert found.ids or RESOLVER.problem(found.match)


def test_an_overlong_name_is_simply_no_match():
    assert not analyte("hydroxy" * 20_000 + "acetate").ids
