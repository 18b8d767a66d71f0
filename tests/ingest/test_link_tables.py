"""Tables of links: the stored links are the intended ones, or the reading is refused."""

import csv
import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st

from metabolink.errors import InputError
from metabolink.formats import stream
from metabolink.formats.grid import table_source
from metabolink.ingest.plan import plan
from metabolink.ingest.source import ReadOptions
from metabolink.ingest.sources import read
from metabolink.ingest.sources.user_links import DISEASE_LINKS, place_disease_links
from metabolink.store.source_tables import Store
from metabolink.store.tables import table

COMPOUNDS = {
    "HMDB0000063": "Cortisol",
    "HMDB0000159": "L-Phenylalanine",
    "HMDB0000294": "Urea",
    "HMDB0003156": "2,3-Butanediol",
    "HMDB0000092": "N,N-Dimethylglycine",
}
DISEASES = ["Sepsis", "Diabetes mellitus, type 2", "Sjögren syndrome", "Crohn's disease"]
LABELS = [
    *[("1", "0"), ("Y", "N"), ("T", "F"), ("1", "-1"), ("1.00", "0.00"), ("1,0", "0,0")],
    *[("+", "-"), ("+", "\u2212"), ("positive", "Negative"), ("TRUE", "FALSE"), ("x", "")],
]


def content_of(saved, **options):
    if not isinstance(saved, pd.DataFrame):
        saved = io.BytesIO(saved if isinstance(saved, bytes) else saved.encode())
    return read(table_source(saved), "links", ReadOptions(**options))


def pairs(saved, **options):
    content = content_of(saved, **options)
    rows = content.tables["disease_link_rows"].to_pylist()
    assert content.records == len(rows) + content.left_out.total()
    return [f"{row['metabolite']}:{row['disease_id']}" for row in rows]


def placed(content):
    """The tables that linking makes of a user's rows."""
    store = Store(None)
    compounds = table("Metabolite", {"id": list(COMPOUNDS), "name": list(COMPOUNDS.values())})
    tables = {("own", name): rows for name, rows in content.tables.items()}
    store.stage([], tables | {("hmdb", "Metabolite"): compounds}, None)
    return {name: rows.to_pylist() for (_, name), rows in place_disease_links(store).items()}


def as_text(rows, delimiter=","):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter).writerows(rows)
    return saved.getvalue()


def as_workbook(sheets, hidden=()):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name, 0)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.active = len(sheets)  # the empty one
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("heading", ["Labels", "is_link"])
@pytest.mark.parametrize(("yes", "no"), LABELS)
def test_non_links_are_left_out(heading, yes, no):
    rows = [["metabolite", "disease", heading], ["a", "X", yes], ["b", "X", no], ["Total", "", 7]]
    assert pairs(as_text(rows)) == ["a:x"]


@pytest.mark.parametrize(
    ("rows", "where", "expected"),
    [
        ("metabolite,disease,label\na,X,1\nb,X,0\nc,X,?", "label!=?", ["a:x"]),
        ("metabolite,disease,association\na,X,+\nb,X,-", "association!=none", ["a:x", "b:x"]),
        ("metabolite,disease,association\na,X,raised\nb,X,lowered", None, ["a:x", "b:x"]),
        ("metabolite,disease,class,n\na,X,1,5\nb,X,0,6\nc,X,0,a", None, ["a:x"]),
        ("metabolite,disease,class\na,X,lipid", None, ["a:x"]),
        ("metabolite;disease;FDR\na;X;0,01\nb;X;0,5\nc;X;NA", "FDR<0.05", ["a:x"]),
        ("metabolite,disease\na,X;Y | Z;", None, ["a:x", "a:y", "a:z"]),
        ("metabolite,omim\na,203500;261600", None, ["a:OMIM:203500", "a:OMIM:261600"]),
        ("metabolite,disease\na,Leukemia t(9;22)", None, ["a:leukemia t(9;22)"]),
        ("metabolite,disease,omim\na,Alkaptonuria; AKU,203500", None, ["a:alkaptonuria; aku"]),
        ("metabolite,target_id,target\na,x;y,X;Y", None, ["a:x;y"]),
        ("metabolite,disease\na,Normal\na,Healthy controls\na,?\na,X", None, ["a:x"]),
        ("metabolite,disease\na,Normal tension glaucoma", None, ["a:normal tension glaucoma"]),
        ("compound id,name,disease\n17650,a,X", None, ["a:x"]),
        ("metabolite,disease\na,X\nMetabolite,Disease\nb,X", None, ["a:x", "b:x"]),
        (",metabolite,disease\n1,2-a,X\n2,b,Y", None, ["2-a:x", "b:y"]),
        ("metabolite,disease,n\na, X,12\nb,Y,3", None, ["a:x", "b:y"]),
        ("metabolite, disease, note\na, X, one\nb, Y", None, ["a:x", "b:y"]),
    ],
)
def test_the_intended_links(rows, where, expected):
    assert pairs(rows, where=where) == expected


def test_several_diseases_take_their_own_ids_and_hmdbs_name_stays_whole():
    whole = "Carnitine transporter defect; primary systemic carnitine deficiency"
    content = content_of(f"metabolite,disease,omim\na,X;{whole},203500;212140\n")
    diseases = content.tables["Disease"].select(["name", "omim_id"]).to_pydict()
    assert diseases == {"name": ["X", whole], "omim_id": ["203500", "212140"]}


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("metabolite,disease,label\na,X,1\nb,X,?", r"line 3: '\?' under 'label'.*`where=`"),
        ("metabolite,disease,label\na,X,1\nb,X,2", "line 3: '2' under 'label'"),
        ("metabolite,disease,association\na,X,positive\nb,X,negative", "line 2: 'positive'"),
        ("metabolite,disease,ok\na,X,1\nb,X,0", "may say which rows are links"),
        ("metabolite,disease,,metabolite,disease\na,X,,b,Y", "columns 2 and 5 are both"),
        ("metabolite,disease,metabolite.1,disease.1\na,X,b,Y", "both 'disease' and 'disease.1'"),
        ("metabolite,disease\na,X\n\ndisease,metabolite\nY,b", "lines 1 and 4 head two tables"),
        ("metabolite,disease,note\na,Diabetes, type 2\nb,X", "line 2: a comma"),
        ("metabolite,disease,note\na,Diabetes, type 2\nb,X,serum", "line 2: a comma"),
        ("metabolite,disease,note\n2,3-Butanediol,X\nb,X", "line 2: a comma"),
        ("metabolite,disease,omim\na,X;Y,203500", "one disease or several"),
        ("metabolite,disease\na,Alkaptonuria; AKU", "one disease or several"),
        ("metabolite,disease\n5754,X\n6140,X", "bare numbers"),
        ("metabolite,disease\na," + "x" * 3000, "line 2: a name has 3,000 characters"),
    ],
    ids=lambda value: value[:40],
)
def test_what_is_unclear_is_refused(rows, said):
    with pytest.raises(InputError, match=said):
        content_of(rows)


def test_whatever_is_left_out_is_named():
    content = content_of("Our study\nmetabolite,disease,PMID\na,X,11\na,x,12\nb,Control,13\n,X,4\n")
    assert content.notes == [
        "Above the header, not read: line 1.",
        "Columns not used: 'PMID'.",
        "Left out, repeated link: line 4.",
        "Left out, in the reference group 'Control': line 5.",
        "Left out, no metabolite: line 6.",
    ]


def test_the_sheet_is_the_visible_one_or_the_named_one():
    sheets = {name: [["metabolite", "disease"], [name, "X"]] for name in ("a", "b")}
    one, both = as_workbook(sheets, hidden=["b"]), as_workbook(sheets)
    assert pairs(one) == ["a:x"]
    assert content_of(one).notes == ["Read the sheet 'a', and not 'b'."]
    assert pairs(one, sheet="b") == pairs(both, sheet="B") == ["b:x"]
    unknown_headings = as_workbook(sheets | {"b": [["Substanz", "Krankheit"]] * 4})
    for saved in (both, unknown_headings):
        with pytest.raises(InputError, match=r"sheets 'b', 'a'. Choose one with `sheet=`"):
            content_of(saved)
    with pytest.raises(InputError, match="no sheet 'c'"):
        content_of(both, sheet="c")


def test_a_sparse_sheet_is_refused_before_it_is_laid_out():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["metabolite", "disease"])
    book.active.append(["a", "X"])
    book.active.cell(100_000, 50).number_format = "0.0"  # formatted, but empty
    book.save(saved)
    assert pairs(saved.getvalue()) == ["a:x"]
    book.active.cell(100_000, 50, "stray")
    book.save(saved := io.BytesIO())
    with pytest.raises(InputError, match="spans 5,000,000 cells, of which 5 are filled"):
        content_of(saved.getvalue())


def test_a_long_cell_is_read_and_a_line_past_the_limit_is_not(tmp_path, monkeypatch):
    assert pairs("metabolite,disease,note\na,X," + "n" * 200_000) == ["a:x"]
    monkeypatch.setattr(stream, "MAX_RECORD_BYTES", stream.MB)
    (tmp_path / "long").write_bytes(b"short\n" + b"x" * (stream.MB + 1) + b"\nshort\n")
    monkeypatch.setattr(stream, "BLOCK_BYTES", stream.MB)
    with pytest.raises(InputError, match="line of over 1 MB"):
        list(stream.pieces(tmp_path / "long"))


def test_a_dataframe_is_read_as_its_file():
    frame = pd.DataFrame({"ChEBI": [17650, None, 5], "name": list("abc"), "disease": list("XY-")})
    for same in (frame, frame.set_index("name"), frame.convert_dtypes(), frame.iloc[[0, 1]]):
        assert pairs(same) == ["CHEBI:17650:x", "b:y"]


def test_other_rows_or_options_make_a_load_a_change():
    def identity(metabolite, **options):
        frame = pd.DataFrame({"metabolite": [metabolite], "disease": ["X"]})
        [load] = plan([table_source(frame)], None, None, ReadOptions(**options))
        return load.checksum, load.read_with

    assert identity("a") == identity("a")
    others = [identity("b"), identity("a", where="n>1"), identity("a", sheet="s")]
    assert len({identity("a"), *others}) == 4


def test_inexact_matches_and_repeats_under_other_names_are_kept_for_the_summary():
    rows = "hmdb,name,disease\n,L-Phenylalanine,X\n,phenylalanine,X\n63,Urea,X\n,nothing,X\n"
    tables = placed(content_of(rows))
    assert [tuple(row.values()) for row in tables["inexact_rows"]] == [
        (3, "phenylalanine", "L-Phenylalanine (HMDB0000159)", "spelling"),
        (
            *(4, "HMDB0000063", "Cortisol (HMDB0000063)"),
            "id, though the row's name is that of Urea (HMDB0000294)",
        ),
    ]
    assert tables["repeated_rows"] == [{"line": 3, "adds_sign": False}]
    assert [row["line"] for row in tables["unplaced_rows"]] == [5]


@st.composite
def untidy_tables(draw):
    """A saved table, the links that it means, and whether nothing in it is unclear."""
    pick = lambda *choices: draw(st.sampled_from(choices))  # noqa: E731
    yes, no = pick(*LABELS)
    has_labels = draw(st.booleans())
    header = [pick("Metabolite", "compound_name"), pick("Disease", "CONDITION ")]
    header += [pick("label", "is_link", "Known")] * has_labels
    body, intended, is_clear = [], set(), True
    for _ in range(draw(st.integers(1, 8))):
        accession = pick(*COMPOUNDS, "HMDB0099999")
        name = COMPOUNDS.get(accession, accession)
        diseases = draw(st.lists(st.sampled_from([*DISEASES, "Normal"]), min_size=1, max_size=2))
        label = pick(yes, yes, yes, no, no, "maybe") if has_labels else yes
        is_clear &= label != "maybe"
        written = pick(accession, accession.replace("B00", "B"), name, f" {name.upper()}")
        body.append([written, pick(";", " | ").join(diseases), *[label] * has_labels])
        if label == yes and accession in COMPOUNDS:
            intended |= {(accession, one.casefold()) for one in diseases if one != "Normal"}
    order = draw(st.permutations(range(len(header))))
    header, *body = [[row[n] for n in order] for row in (header, *body)]
    form = pick("text", "text", "typed", "workbook", "frame")
    if draw(st.booleans()):
        header, body = [*header, "Note"], [[*row, pick("", "", "serum", "NA")] for row in body]
    if form == "frame":
        return pd.DataFrame(body, columns=header), intended, is_clear
    body.insert(draw(st.integers(0, len(body))), pick([], [""] * len(header), header))
    rows = [*pick([], [["Table 1: links"], []]), header, *body, *pick([], [["Total"]])]
    if form == "workbook":
        old = [["metabolite", "disease"], ["Urea", "Old"]]
        return as_workbook({"new": rows, "old": old}, hidden=["old"]), intended, is_clear
    if form == "typed":  # no quotes, and no commas at the end of a line
        return "".join(",".join(row).rstrip(",") + "\n" for row in rows), intended, False
    encoding = pick("utf-8", "utf-8-sig", "utf-16")
    delimiter = pick(",", ";", "\t")
    text = as_text(rows, delimiter)
    is_clear &= delimiter != "," or ", " not in text.replace(", type", "")  # a stray space
    return text.encode(encoding), intended, is_clear


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(untidy_tables())
def test_an_untidy_table_gives_the_intended_links_or_is_refused(case):
    saved, intended, is_clear = case
    try:
        content = content_of(saved)
    except InputError:
        event("refused")
        assert not (is_clear and intended)
        return
    tables = placed(content)
    assert {(row["start"], row["end"]) for row in tables[DISEASE_LINKS]} == intended
    stored = sum(len(tables[name]) for name in (DISEASE_LINKS, "unplaced_rows", "repeated_rows"))
    assert content.records == stored + content.left_out.total()
