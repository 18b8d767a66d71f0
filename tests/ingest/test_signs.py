"""Directions, fluids and frequencies, from each kind of source."""

import pytest
from offline import links_of, loaded, rows
from support import written

from metabolink.errors import InputError
from metabolink.ingest.markers.phenotype_wording import reworded, statements
from metabolink.ingest.readers.concentrations import typical_value
from metabolink.ingest.sources import read, recognise

MARKERS = "Marker-MARKER_OF-Disease"


@pytest.fixture(scope="module")
def demo(demo_files):
    return loaded([demo_files])


def own_links(demo_files, tmp_path, *lines):
    store = loaded([demo_files / "demo_hmdb.xml", written(tmp_path, "own.csv", *lines)])
    return {metabolite: link for (metabolite, _), link in links_of(store, "own").items()}


def concentration(fluid, value, age, condition=None):
    who = "patient" if condition else "subject"
    about = "patient_information" if condition else "subject_condition"
    return (
        f"<concentration><biospecimen>{fluid}</biospecimen><{who}_age>{age}</{who}_age>"
        f"<concentration_value>{value}</concentration_value>"
        f"<concentration_units>uM</concentration_units>"
        f"<{about}>{condition or 'Normal'}</{about}></concentration>"
    )


def test_hmdb_signs_a_link_in_each_fluid_against_controls_of_the_same_age(tmp_path):
    normal = [("Blood", "10 +/- 2", "Adult"), ("Blood", "80-120", "Newborn"), ("Urine", "5", "")]
    abnormal = [
        ("Blood", "40 (20-90)", "Newborn (0-30 days old)", "A disease (AD)"),
        ("Urine", "&gt;50", "Adult", "A disease"),
        ("Blood", "12", "Adult", "B disease"),
        ("Blood", "&lt;500", "Adult", "C disease"),
        ("Blood", "900", "Adult", "Unlisted disease"),
    ]
    diseases = "".join(f"<disease><name>{name} disease</name></disease>" for name in "ABC")
    file = written(
        tmp_path,
        "hmdb.xml",
        "<hmdb><metabolite><accession>HMDB0000001</accession><name>X</name>",
        "<normal_concentrations>",
        *(concentration(*one) for one in normal),
        "</normal_concentrations><abnormal_concentrations>",
        *(concentration(*one) for one in abnormal),
        f"</abnormal_concentrations><diseases>{diseases}</diseases></metabolite></hmdb>",
    )
    assert links_of(loaded([file]), "hmdb") == {
        ("X", "A disease"): {"direction": "both", "up_in": ["urine"], "down_in": ["blood"]},
        ("X", "B disease"): {},
        ("X", "C disease"): {},
    }


@pytest.mark.parametrize(
    ("text", "value"),
    [("7.7 +/- 1.9", 7.7), ("1-3", 2), ("10.9 (0.8-21)", 10.9), ("1,200", 1200), ("< 5", 5)],
)
def test_a_concentration_is_read_as_its_typical_value(text, value):
    assert typical_value(text)[0] == value


@pytest.mark.parametrize("text", ["", "trace", "3-Oct"])
def test_text_is_no_concentration(text):
    assert typical_value(text) is None


@pytest.mark.parametrize(
    ("label", "subject", "direction", "fluid"),
    [
        ("Elevated circulating phytanic acid concentration", "phytanic acid", "up", "blood"),
        ("Decreased CSF serine concentration", "serine", "down", "csf"),
        ("Increased level of ribitol in urine", "ribitol", "up", "urine"),
        ("Reduced brain creatine level by MRS", "creatine", "down", "tissue"),
        ("Transient hyperphenylalaninemia", "phenylalanine", "up", "blood"),
        ("Fasting hypoglycemia", "D-Glucose", "down", "blood"),
        ("Oroticaciduria", "orotic acid", "up", "urine"),
        ("Lactic acidosis", "L-Lactic acid", "up", "blood"),
        ("Abnormal circulating serine concentration", "serine", None, "blood"),
        ("Dicarboxylic aciduria", "class:dicarboxylic-acids", "up", "urine"),
    ],
)
def test_a_phenotypes_wording_gives_compound_direction_and_fluid(label, subject, direction, fluid):
    said = statements(reworded(label))[0]
    assert (said.subject, said.direction, said.fluid) == (subject, direction, fluid)


@pytest.mark.parametrize("label", ["Proteinuria", "Seizure", "Maternal hyperphenylalaninemia"])
def test_other_phenotypes_state_no_level(label):
    assert not statements(reworded(label))


def test_hpo_gives_signed_links_and_keeps_classes(demo):
    links = links_of(demo, "hpo-annotations")
    assert links["Citrulline", "Ornithine transcarbamylase deficiency"] == {
        "direction": "down",
        "down_in": ["blood"],
    }
    classes = links_of(demo, "hpo-annotations", MARKERS)
    assert classes["Plasmalogens", "Rhizomelic chondrodysplasia punctata type 1"]["down_in"]
    chemical = {row["name"]: row["chemical"] for row in rows(demo, "hpo", "Phenotype")}
    assert chemical["Hyperammonemia"]
    assert not chemical["Seizure"]


def test_hpo_pools_counts_and_leaves_out_what_was_not_seen(tmp_path):
    annotations = [
        ("", "HP:0000011", "1/4"),
        ("", "HP:0000011", "2/2"),
        ("", "HP:0000012", "HP:0040283"),
        ("", "HP:0000013", "0/5"),
        ("NOT", "HP:0000014", ""),
        ("", "HP:0000015", ""),
    ]
    file = written(
        tmp_path,
        "phenotype.hpoa",
        "#version: 2030-01-01",
        "database_id\tdisease_name\tqualifier\thpo_id\tfrequency\taspect",
        *("OMIM:100100\tA\t{}\t{}\t{}\tP".format(*row) for row in annotations),
    )
    content = read(file, recognise(file))
    links = content.tables["Disease-HAS_PHENOTYPE-Phenotype"].to_pylist()
    frequencies = {link["end"]: link["frequency"] for link in links}
    assert frequencies == {"HP:0000011": 0.5, "HP:0000012": 0.17, "HP:0000015": None}
    assert content.release == "2030-01-01"


def test_diem_keeps_weights_ratios_and_both_directions(demo):
    links = links_of(demo, "diem")
    assert links["L-Phenylalanine", "Phenylketonuria"] == {
        "direction": "up",
        "weight": 15,
        "indispensable": True,
    }
    lysine = links["L-Lysine", "Lysinuric protein intolerance"]
    assert (lysine["direction"], lysine["up_in"], lysine["down_in"]) == (
        "both",
        ["urine"],
        ["blood"],
    )
    [ratio] = [row for row in rows(demo, "diem", "Marker") if row["name"] == "Phe/Tyr ratio"]
    assert (ratio["numerator"], ratio["denominator"]) == (["HMDB0000159"], ["HMDB0000158"])
    assert links_of(demo, "diem", MARKERS)["Phe/Tyr ratio", "Phenylketonuria"]["weight"] == 10


@pytest.mark.parametrize(
    ("heading", "up", "down"),
    [
        ("direction", "up", "down"),
        ("Direction", "Increased", "DECREASED"),
        ("change", "↑", "↓↓"),
        ("sign", "+", "-"),
        ("direction", "1", "-1"),
        ("Regulation", "up-regulated", "Downregulated"),
        ("level", "high", "low"),
    ],
)
def test_a_table_gives_directions_in_the_usual_spellings(demo_files, tmp_path, heading, up, down):
    lines = [f"metabolite,disease,{heading}", f"urea,X,{up}", f"uracil,X,{down}", "glycine,X,"]
    assert own_links(demo_files, tmp_path, *lines) == {
        "Urea": {"direction": "up"},
        "Uracil": {"direction": "down"},
        "Glycine": {},
    }


def test_a_table_gives_fluids_and_frequencies_and_may_disagree_with_itself(demo_files, tmp_path):
    assert own_links(
        demo_files,
        tmp_path,
        "metabolite,disease,direction,biofluid,frequency",
        "urea,X,up,Urine,3/4",
        "urea,X,down,EDTA plasma; CSF,50%",
        "uracil,X,unchanged,urine,",
        "glycine,X,up,serum,0/9",
    ) == {
        "Urea": {
            "direction": "both",
            "up_in": ["urine"],
            "down_in": ["blood", "csf"],
            "frequency": 0.75,
        }
    }


@pytest.mark.parametrize("heading", ["Frequency (%)", "freq %", "% of patients"])
def test_a_heading_says_that_frequencies_are_percentages(demo_files, tmp_path, heading):
    links = own_links(demo_files, tmp_path, f"metabolite,disease,{heading}", "urea,X,1")
    assert links == {"Urea": {"frequency": 0.01}}


@pytest.mark.parametrize(("heading", "cell"), [("direction", "sideways"), ("frequency", "12")])
def test_an_unreadable_sign_is_refused_with_its_line(demo_files, tmp_path, heading, cell):
    with pytest.raises(InputError, match=f"line 2: '{cell}' under '{heading}'"):
        own_links(demo_files, tmp_path, f"metabolite,disease,{heading}", f"urea,X,{cell}")
