"""Tables of samples: every layout of the same values gives the same findings."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import REAL_DATA

from metabolink.errors import ChoiceError, InputError
from metabolink.questions.panel.options import Reading
from metabolink.questions.panel.reading import read_table

NAMES = ["Leucine", "Valine", "Urea", "Glycine"]
SAMPLES = [f"S{n}" for n in range(1, 9)]
GROUPS = ["ill"] * 4 + ["well"] * 4
VALUES = np.random.default_rng(0).integers(2000, 3000, (4, 8))
VALUES[0, :4] *= 5
ROWS = [[name, *values] for name, values in zip(NAMES, VALUES.tolist(), strict=True)]
COLUMNS = [[s, g, *values] for s, g, values in zip(SAMPLES, GROUPS, VALUES.T.tolist(), strict=True)]
SHEET = "id,sex,Group\n" + "".join(f"{s},f,{g}\n" for s, g in zip(SAMPLES, GROUPS, strict=True))


def text(*rows, separator=","):
    return "\n".join(separator.join(map(str, row)) for row in rows) + "\n"


def workbook(sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    content.seek(0)
    return content


def metabolon():
    rows = [
        ["", "", "", "SAMPLE NAME", *SAMPLES],
        ["", "", "", "VOLUME", *[100] * 8],
        ["BIOCHEMICAL", "COMP ID", "MASS", "Group   HMDB", *GROUPS],
        *([name, 7, 131.1, "", *(f"{value:,}" for value in values)] for name, *values in ROWS),
    ]
    return workbook({"Explanation": [["Read me"]], "OrigScale": rows, "ScaledImp": rows[:4]})


def metabolon_data_tables():
    return workbook(
        {
            "Chemical Annotation": [["CHEM_ID", "CHEMICAL_NAME"], *enumerate(NAMES, 35)],
            "Sample Meta Data": [["PARENT_SAMPLE_NAME", "GROUP"], *(row[:2] for row in COLUMNS)],
            "Peak Area Data": [
                ["PARENT_SAMPLE_NAME", *range(35, 39)],
                *([sample, *values] for sample, _, *values in COLUMNS),
            ],
        }
    )


def biocrates(limit=1):
    described = ["Plate Bar Code", "Sample Identification", "Sample Type", "Group"]
    rows = [
        ["MetIDQ export"],
        [*described, "Measurement Time", *NAMES, "Sum of AAs"],
        ["", "", "", "", "Class", *["Aminoacids"] * 4, "Metabolism Indicators"],
        ["", "", "", "", "LOD (calc.) 1001/1", 1, limit, 1, 1],
        ["", "", "", "", "LOD (calc.) 2002/1", *[1e9] * 4],
        ["1001-1", "QC", "QC Level 1", "", "noon", 1, 1, 1, 1, 4],
        *(["1001-1", s, "Sample", g, "noon", *values, 9] for s, g, *values in COLUMNS),
    ]
    return workbook({"Data Export": rows})


def nightingale():
    rows = [
        ["", "N=8; Serum"],
        ["Remarks", "", "Long name", "Long name"],
        ["", "Sample id", *NAMES],
        ["", "Unit", *["mmol/l"] * 4],
        ["", "Success %", 1, 1, 1, 1],
        *(["x", sample, *values] for sample, _, *values in COLUMNS),
    ]
    return workbook({"Results": rows, "Tags": rows, "Biomarker annotations": [["Name"]]})


def mwtab():
    factors = [["SUBJECT_SAMPLE_FACTORS", "-", s, f"Group:{g}", ""] for s, g, *_ in COLUMNS]
    return text(
        ["#METABOLOMICS WORKBENCH STUDY_ID:ST1 ANALYSIS_ID:AN1"],
        ["VERSION", "1"],
        ["#SUBJECT_SAMPLE_FACTORS:", "SUBJECT"],
        *factors,
        ["#MS_METABOLITE_DATA"],
        ["MS_METABOLITE_DATA:UNITS", "Peak area"],
        ["MS_METABOLITE_DATA_START"],
        ["Samples", *SAMPLES],
        ["Factors", *(f"Group:{group}" for group in GROUPS)],
        *ROWS,
        ["MS_METABOLITE_DATA_END"],
        ["#END"],
        separator="\t",
    )


def maf():
    header = ["database_identifier", "metabolite_identification", "mass_to_charge", "taxid"]
    rows = (["", name, 132.1, 9606, *values] for name, *values in ROWS)
    return text([*header, *SAMPLES], *rows, separator="\t")


def long():
    rows = ([s, g, n, v] for s, g, *values in COLUMNS for n, v in zip(NAMES, values, strict=True))
    return text(["Sample", "Group", "Metabolite", "Value"], *rows)


LAYOUTS = {
    "samples in rows": (lambda: text(["Sample", "Group", *NAMES], *COLUMNS), "Group"),
    "no heading for them": (lambda: text(["", "Group", *NAMES], *COLUMNS), "Group"),
    "samples in columns": (lambda: text(["Metabolite", *SAMPLES], *ROWS), SHEET),
    "MetaboAnalyst": (lambda: text(["Sample", *SAMPLES], ["Label", *GROUPS], *ROWS), "Label"),
    "decimal commas": (
        lambda: text(
            ["", *SAMPLES], *([n, *(f"{v},0" for v in vs)] for n, *vs in ROWS), separator=";"
        ),
        SHEET,
    ),
    "DataFrame": (lambda: pd.DataFrame(VALUES, NAMES, SAMPLES).T, SHEET),
    "long": (long, "Group"),
    "Metabolon": (metabolon, "Group"),
    "Metabolon's data tables": (metabolon_data_tables, "Group"),
    "Biocrates": (biocrates, "Group"),
    "Nightingale": (nightingale, SHEET),
    "mwTab": (mwtab, "Group"),
    "MAF": (maf, SHEET),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_comparison(world, layout):
    make, groups = LAYOUTS[layout]
    found = world.prepare(make(), groups=groups, case="ill", control="well").findings
    assert [entry.name for entry in found.entries] == NAMES
    logs = np.log2(VALUES)
    assert_allclose(found.effect[:, 0], logs[:, :4].mean(axis=1) - logs[:, 4:].mean(axis=1))
    assert list(found.altered[:, 0]) == [True, False, False, False]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_table_of_samples_asks_what_to_rank(world, layout):
    with pytest.raises(ChoiceError, match="is a table of samples: 8 samples") as raised:
        world.prepare(LAYOUTS[layout][0]())
    assert (raised.value.parameter, raised.value.choices) == ("sample", [*SAMPLES, "all"])


def test_with_controls_alone_each_other_sample_is_scaled_against_them(world):
    found = world.prepare(long(), groups="Group", control="well").findings
    assert found.samples == SAMPLES[:4]
    assert (found.z[0] > 5).all()
    logs = pd.DataFrame(np.log(VALUES), NAMES, SAMPLES)
    same = world.prepare(logs, values="log", groups=SHEET, control="well").findings
    assert_allclose(found.z, same.z)


@pytest.mark.parametrize("cell", ["", "NA", "<LOD", "< 0.05", "ND", "0", "TAG", "> ULOQ"])
def test_what_was_not_quantified_is_no_low_value(world, cell):
    table = text(["name", *SAMPLES], ["Leucine", cell, *VALUES[0, 1:]], *ROWS[1:])
    z = world.prepare(table, groups=SHEET, control="well", sample=["S1"]).findings.z[:, 0]
    assert list(np.isnan(z)) == [True, False, False, False]


def test_biocrates_values_below_their_own_plates_limit_are_left_out(world):
    limit = np.median(VALUES[1])
    question = world.question(biocrates(limit))
    measured = read_table(question.source, question.reading, world.matcher.count_known)
    assert list(np.isnan(measured.values[1])) == list(VALUES[1] < limit)
    assert np.isnan(measured.values).sum() == 4


@pytest.mark.parametrize("values", [np.log2(VALUES), np.log2(VALUES / 2500)])
def test_values_of_an_uncertain_kind_are_asked_about(world, values):
    with pytest.raises(ChoiceError, match="does not show what they are") as raised:
        world.prepare(pd.DataFrame(values, NAMES, SAMPLES), sample=["S1"])
    assert raised.value.parameter == "values"


def test_z_scores_are_recognised_by_their_spread(world, measured_names):
    z = pd.DataFrame(np.random.default_rng(0).normal(size=(48, 80)), measured_names).add_prefix("S")
    assert_allclose(world.prepare(z, sample=["S3"]).findings.z[:, 0], z["S3"])


def test_fold_changes_are_asked_about_and_then_taken_as_ratios(world):
    results = "name,FC\nLeucine,4\nUrea,0.25\nValine,1"
    with pytest.raises(ChoiceError, match="No value of FC is negative"):
        world.prepare(results, effect="FC")
    found = world.prepare(results, effect="FC", values="raw").findings
    assert list(found.effect[:, 0]) == [2, -2, 0]
    assert list(found.altered[:, 0]) == [True, True, False]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"sample": ["S9"], "values": "z"}, "no sample 'S9'. It has 'S1'"),
        ({"sample": ["S1"]}, "need controls"),
        ({"groups": "Diet"}, "neither a file nor a column.*'Group'"),
        ({"groups": "Group"}, "Choose `control=` from 'ill', 'well'"),
        ({"groups": "Group", "case": "sick"}, "No sample is in the group 'sick'"),
        ({"groups": "Group", "case": "ill", "control": "ILL"}, "different groups"),
        ({"groups": "id,g\nS1,a\nS1,b", "case": "a"}, "line 3: the sample 'S1' is described twice"),
        ({"groups": "id,g\nS1,a\nS2,b", "case": "a"}, "At least 3 cases"),
        ({"case": "ill"}, "needs `groups=`"),
        ({"sample": ["S1"], "where": "S1>2"}, "is for a table of results"),
        ({"sample": ["S1"], "biospecimen": "moon"}, "one of blood, urine"),
    ],
)
def test_what_cannot_be_meant_is_refused(world, options, said):
    with pytest.raises(InputError, match=said):
        world.prepare(long(), **options)


def test_stray_text_among_values_is_named(world):
    table = text(["name", *SAMPLES], ["Leucine", "12 mg", *VALUES[0, 1:]], *ROWS[1:])
    with pytest.raises(InputError, match="'Leucine' is '12 mg' in the sample 'S1'"):
        world.prepare(table, sample=["S2"])


def test_a_cut_off_mwtab_file_is_refused(world):
    with pytest.raises(InputError, match="no complete mwTab file"):
        world.prepare(mwtab().partition("#MS_")[0], sample=["S1"])


@pytest.mark.skipif(not REAL_DATA.is_dir(), reason="the real data is not here")
@pytest.mark.parametrize(
    ("name", "shape", "first", "attribute"),
    [
        ("metabolon_v1.2_example.xlsx", (104, 100), 98551, "Group"),
        ("extraction_data_MxP_Quant_500.xlsx", (630, 74), 203, "Tissue"),
        ("nightingale_v1_example.xlsx", (12, 50), 3.8456653, "Biospecimen"),
        ("ST000057_AN000095.txt", (181, 71), 11837, "Diagnosis"),
        ("ST000022_AN000041.txt", (216, 36), 0.000076, "Disease Status"),
        ("m_MTBLS1_*.tsv", (121, 132), 0.010803, "Metabolic syndrome"),
    ],
)
def test_published_files(world, name, shape, first, attribute):
    [path] = (REAL_DATA / "samples" / "studies").glob(name)
    measured = read_table(path, Reading(), world.matcher.count_known)
    assert measured.values.shape == shape
    assert measured.values[0, 0] == pytest.approx(first)
    assert attribute in measured.attributes
