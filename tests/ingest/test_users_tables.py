import io

import openpyxl
import pytest

from metabolink.errors import InputError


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
    assert links(content) == [("Cortisol", None, "OMIM:201910")]
    assert content.values("disease_link_rows", "line") == [(4,)]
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
    with pytest.raises(InputError, match=r"(?s)has 'Substanz', 'Krankheit'.*`target_column=`"):
        load(text)
    content = load(text, "links", metabolite_column="substanz", target_column="Krankheit")
    assert links(content) == [("Urea", None, "gicht")]


@pytest.mark.parametrize("header", ["measure,drug", "Metabolite,Drug class", "metabolite,target"])
def test_a_table_of_drugs(load, header):
    content = load(f"{header}\nGlc,A_Metformin\n")
    assert list(content.rows) == ["drug_link_rows"]
    assert content.values("drug_link_rows", "line", "measure", "drug") == [
        (2, "Glc", "A_Metformin")
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("metabolite,disease\na,X\n2,3-Butanediol,X\n", "line 3: there are more cells"),
        ('metabolite,disease\na,X\n"b,X\nc,X\n', "line 3: a double quote"),
        ("metabolite,disease,drug\na,X,Y\n", "Choose one with `target_column=`"),
        ("gene,disease\na,X\n", "`metabolite_column=`"),
        ("metabolite,disease\na,\nb,\n", "no row with a link: no disease"),
        ("metabolite,disease\n", "holds no records"),
    ],
)
def test_an_ambiguous_table_names_the_cause(load, text, said):
    with pytest.raises(InputError, match=said):
        load(text, "links")
