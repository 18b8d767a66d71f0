import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metabolink.errors import InputError
from metabolink.formats.sheet import read_sheet
from metabolink.names.identifiers import hmdb_accession, mesh_id, omim_id


def links(content):
    return content.values("disease_link_rows", "metabolite", "name", "disease_id")


def workbook(*sheets, change=lambda last_sheet: None):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    change(sheet)
    book.save(saved)
    return saved.getvalue()


@pytest.fixture(scope="module")
def sheet_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("sheets") / "sheet"

    def sheet_of(content, *headings):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sheet(path, headings)

    return sheet_of


def test_a_clean_table(load, sample):
    content = load(sample("links"))
    assert links(content)[2] == ("HMDB0003156", "2,3-Butanediol", "sjögren syndrome")
    assert content.values("disease_link_rows", "line") == [(2,), (3,), (4,), (5,)]
    assert content.node("Disease", "phenylketonuria")["omim_id"] == "261600"


def test_an_untidy_table_gives_the_clean_ones_result(load, sample):
    untidy = (
        "sep=;\nTable S1, metabolites and diseases;;;\nMade on;Monday;;\n;;;\n"
        " hmdb_id ;METABOLITE;Disease name;omim;\n"
        "hmdb00063 ; Cortisol;21-Hydroxylase  deficiency\u00a0;201910.0;\n\n"
        "159;L-Phenylalanine;Phenylketonuria;OMIM:261600\n"
        "HMDB0003156;2,3-Butanediol;Sjögren syndrome;NA\n"
        "HMDB0000122;D-Glucose;Diabetes mellitus, type 2;125,853\n"
    )
    clean, content = load(sample("links")), load(untidy.encode("cp1252"))
    assert (links(content), content.rows["Disease"]) == (links(clean), clean.rows["Disease"])
    assert content.values("disease_link_rows", "line") == [(6,), (8,), (9,), (10,)]


def test_a_workbook_is_read_from_the_sheet_with_the_table(load):
    table = [[], ["Links"], [None, "metabolite", "OMIM"], [None, "Cortisol", 201910]]
    content = load(workbook([["Read me"], ["Some", "notes"]], table))
    assert content.rows["disease_link_rows"] == [
        {"line": 4, "metabolite": "Cortisol", "name": None, "disease_id": "OMIM:201910"}
    ]
    assert content.values("Disease", "name", "omim_id") == [(None, "201910")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("compound,disease\nurea,d000312\n", [("urea", None, "MESH:D000312")]),
        ("chebi,name,disease\n17650,a,X\n,b,X\n", [("CHEBI:17650", "a", "x"), ("b", None, "x")]),
        ("metabolite,disease,label\na,X,1\nb,X,0\n", [("a", None, "x")]),
        ("metabolite,disease\na,X\na,x\n,X\nb,\n", [("a", None, "x")]),
        ('"metabolite"\t"disease"\n"1"\t"a"\t"X"\n', [("a", None, "x")]),
        ("metabolite_id,metabolite,target_id,target\nHMDB1,a,x,X\n", [("HMDB0000001", "a", "x")]),
    ],
)
def test_columns_are_recognised_by_heading(load, text, expected):
    content = load(text)
    assert links(content) == expected
    assert content.records == len(expected) + content.left_out.total()


def test_a_merged_cell_counts_for_each_of_its_rows(load):
    rows = [["disease", "metabolite"], ["X", "a"], [None, "b"], [None, "c"]]
    content = load(workbook(rows, change=lambda sheet: sheet.merge_cells("A2:A3")))
    assert links(content) == [("a", None, "x"), ("b", None, "x")]
    assert content.left_out == {"no disease": 1}


def test_a_workbook_with_a_far_stray_cell_is_refused(load):
    with pytest.raises(InputError, match="reaches cell ZZ100000"):
        load(workbook([["disease"]], change=lambda sheet: sheet.cell(100_000, 702, "x")))


def test_columns_can_be_named(load):
    text = "Substanz;Krankheit\nUrea;Gicht\n"
    with pytest.raises(InputError, match=r"(?s)has 'Substanz', 'Krankheit'.*--target-column"):
        load(text)
    content = load(text, "links", metabolite_column="substanz", target_column="Krankheit")
    assert links(content) == [("Urea", None, "gicht")]


@pytest.mark.parametrize("header", ["measure,drug", "Metabolite,Drug class", "metabolite,target"])
def test_a_table_of_drugs(load, header):
    content = load(f"{header}\nGlc,A_Metformin\n")
    assert content.rows == {
        "drug_link_rows": [{"line": 2, "measure": "Glc", "drug": "A_Metformin"}]
    }


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("metabolite,disease\na,X\n2,3-Butanediol,X\n", "line 3: there are more cells"),
        ('metabolite,disease\na,X\n"b,X\nc,X\n', "line 3: a double quote"),
        ("metabolite,disease,drug\na,X,Y\n", "Choose one with --target-column"),
        ("gene,disease\na,X\n", "--metabolite-column"),
        ("metabolite,disease\na,\nb,\n", "no row with a link: no disease"),
        ("metabolite,disease\n", "holds no records"),
    ],
)
def test_an_ambiguous_table_names_the_cause(load, text, said):
    with pytest.raises(InputError, match=said):
        load(text, "links")


@pytest.mark.parametrize(
    "names",
    [
        ["2,3-Butanediol", "1,3-Diaminopropane", "N,N-Dimethylglycine"],
        ["Cholesterol, total", "Urea", "PC(18:2(9Z,12Z)/16:0)", "Glycine"],
        ["Cer 18:1;O2/16:0", "SM 34:1;O2"],
        ["β-Alanine"],
    ],
)
def test_a_list_keeps_the_commas_in_its_names(sheet_of, names):
    bare = sheet_of("\n".join(names), "metabolite")
    assert (bare.header_line, bare.rows) == (None, [(n, [x]) for n, x in enumerate(names, 1)])
    headed = sheet_of("My hits\n\nMetabolite\n" + "".join(f'"{n}"\n' for n in names), "metabolite")
    assert (headed.header_line, [row.cells[0] for row in headed.rows]) == (3, names)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("αβγΔ±éöß隔劲ab-", min_size=1, max_size=8))
def test_utf8_is_never_taken_for_another_encoding(sheet_of, name):
    sheet = sheet_of(f"Lactate\n2,3-Butanediol\n{name}-Alanine\nHMDB0000063\npalmitate (16:0)\n")
    assert sheet.rows[2].cells == [f"{name}-Alanine"]


def test_an_accent_stored_apart_is_the_same_letter(sheet_of):
    assert sheet_of("Sjo\u0308gren").rows[0].cells == ["Sj\u00f6gren"]


cell = st.text("abcXYZ019 ,;'\"()-éöß", min_size=1).map(lambda text: "x" + " ".join(text.split()))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(cell, min_size=3, max_size=3), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([[], [["A title, with; marks"], []]]),
)
def test_any_table_survives_being_saved(sheet_of, rows, delimiter, encoding, title):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter).writerows([*title, ["Name", "p", "FDR"], *rows])
    sheet = sheet_of(saved.getvalue().encode(encoding), "name")
    assert sheet.header == ["Name", "p", "FDR"]
    assert sheet.rows == list(enumerate(rows, len(title) + 2))


@settings(derandomize=True)
@given(st.integers(1, 9_999_999), st.integers(100_000, 999_999))
def test_every_spelling_of_an_id_gives_the_stored_one(number, omim):
    spellings = [f"HMDB{number:05}", f" hmdb{number:07}", f"HMDB:HMDB{number:07}"]
    assert set(map(hmdb_accession, spellings)) == {f"HMDB{number:07}"}
    spellings = [f"{omim}", f"{omim}.0", f"{omim:,}", f"OMIM:{omim}", f"#{omim}"]
    assert set(map(omim_id, spellings)) == {str(omim)}
    assert {hmdb_accession(f"HMDBP{number}"), omim_id(f"{omim}1"), mesh_id(str(omim))} == {None}


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ('"logFC"\t"FDR"\n"leucine"\t1.5\t0.01\n"valine"\t0.2\t0.6\n', ["", "logFC", "FDR"]),
        ('"name"\t"FDR"\n"7"\t"leucine"\t0.01\n"3"\t"valine"\t0.6\n', ["", "name", "FDR"]),
    ],
)
def test_the_row_names_of_r(tmp_path, text, header):
    (tmp_path / "results.txt").write_text(text)
    assert read_sheet(tmp_path / "results.txt", ["name"]).header == header
