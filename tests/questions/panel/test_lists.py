"""Panels: the altered entries are the intended ones, or the reading is refused."""

from itertools import compress

import pandas as pd
import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st

from metabolink.errors import InputError
from metabolink.formats.numbers import decimal_marks, parse_number
from metabolink.questions.panel.measurements import Measurements
from metabolink.questions.panel.reading import as_source, read_panel, require_choice

NAMES = ["leucine", "valine", "urea", "lactate"]
TABLE = """Results of the study

Metabolite;log FC;adj.P.Val;group
leucine;1,5;0,001;up
Ile;-2;<0.001;Down
valine;0,2;1e-2;up
glucose;3;0,5;up
lactate;1;NA;
"""


@pytest.fixture(scope="module")
def read(world):
    def read(given, where=None, **options):
        question = world.question(given, where=where, **options)
        table = read_panel(question.source, question.reading, world.matcher.count_known)
        if isinstance(table, Measurements):
            require_choice(table, question.reading)
        return table

    return read


@pytest.fixture(scope="module")
def altered(read):
    def altered(*given, **options):
        found = read(*given, **options)
        return " ".join(entry.name for entry in compress(found.entries, found.altered))

    return altered


@pytest.mark.parametrize(
    "text",
    [
        "leucine,1.5\nvaline,1.3\nurea,1.1",
        "leucine;<0,001\nvaline;0,3\nurea;NA",
        "leucine\tup\nvaline\tdown\nurea\tdown",
        "leucine\tNA\nvaline\t2\nurea\t3",
        "1\tleucine\n2\tvaline\n3\turea",
        "Substanz\tWert\nleucine\t1\nvaline\t2\nurea\t3",
        "```csv\nname,n\nleucine,1\nvaline,2\nurea,3\n```",
        "#name  logFC\nleucine  1\nvaline  2\nurea  3",
        "Metabolite,n\nleucine,1\nvaline,2\nurea,3\nTotal,6",
    ],
)
def test_the_first_row_is_an_entry_unless_it_is_a_header(altered, text):
    assert altered(text) == "leucine valine urea"


@pytest.mark.parametrize(
    ("text", "where", "expected"),
    [
        ("name\tv\na\t12,500\nb\t950.5\nc\t1,200", "v>1000", "a c"),
        ("name\tv\na\t12,500\nb\t0,5\nc\t1.200,5", "v>1000", "c"),
        ("name\tv\tp\na\t1.200\t0,5\nb\t3\t0,1", "v>1000", "a"),
        ("name\tv\na\t1.200\nb\t3", "v<2", "a"),
        ("name,logFC\na,3\nb,-3", "-logFC>1", "b"),
        ("name,-log10(p),p\na,3,0.001\nb,0.1,0.9", "log10(p)<-2", "a"),
        ("name,-log10(p),log10(p)\na,3,-3\nb,0.1,-0.1", "-log10 p>2", "a"),
        ("name,p\na,<0.001\nb,0.9", "-log10(p)>2", "a"),
        ("name,|FC|,FC\na,3,-3\nb,2,2", "FC>1", "b"),
        ("name,CV %,CV\na,30,0.3\nb,2,5", "cv>1", "b"),
        ("name,dir\na,+\nb,-\nc,0", "dir=-", "b"),
        ("name,dir\na,+\nb,\u2212\nc,0\nd,", "dir!=+", "b c"),
        ("name,dir\na,+\nb,-\nc,0", "dir=0", "c"),
        ('"logFC"\t"FDR"\n"a"\t1.5\t0.01\n"b"\t0.2\t0.6', "FDR<0.05", "a"),
    ],
)
def test_a_condition_means_what_was_typed(altered, text, where, expected):
    assert altered(text, where) == expected


@pytest.mark.parametrize(
    ("text", "where", "said"),
    [
        ("name\tv\na\t12,500\nb\t950", "v>1000", "line 2: '12,500' could be 12.5 or 12500"),
        ("name\tv\na\t12500", "v>1,000", "'1,000' could be 1 or 1000"),
        ("name,FDR,note\na,0,001\nb,0,5", "FDR<0.05", "line 2: 0,001 may be one number"),
        ("name,v,note\na,12,500\nb,950", "v>100", "line 2: 12,500 may be one number"),
        ("name,FDR,FDR\na,0.1,0.01", "FDR<0.05", "columns 2 and 3 are both headed 'FDR'"),
        ("name,-log10(p)\na,3", "log10(p)>2", "no column"),
        ("Sample,a,b\n10021,1.5,2\n10023,3,4", None, "table of samples"),
        ("Sample,a,b\n10021,1.5,2\n10023,3,4", "a>2", "table of samples"),
        ("Name,valine,urea\nleucine,1.5,2\nP2,3,4", None, "table of samples"),
        ("Metabolite,S1,S2,S3\nurea,1.5,2,3", None, "table of samples"),
        ("sample,metabolite,z\nA,urea,1\nB,urea,2", None, "table of samples"),
        ("n,v\n10021,1.5\n10023,2.5", None, "bare numbers"),
        ("Metabolite,dir\n,up\n,down", None, "names no metabolite"),
        ("10021\n10023", None, "bare numbers"),
    ],
)
def test_what_is_unclear_is_refused(altered, text, where, said):
    with pytest.raises(InputError, match=said):
        altered(text, where)


def test_whatever_is_left_out_is_named(read):
    text = "name,p,m/z\nurea,0.01,61.0\n,0.01,80.1\nUrea,0.01,61.1\nvaline,NA,118.1\n"
    assert read(text, where="p<0.05").notes == [
        "Columns not used: 'm/z'.",
        "Not selected, with no value to compare: line 5.",
        "Left out, with no metabolite: line 3.",
        "1 repeat, counted once: line 4.",
    ]


def test_dataframes_series_and_lists(altered, read):
    frame = pd.DataFrame({"name": NAMES, "v": [1.234, 5.0, None, 2.0], "text": ["0,5"] * 4})
    for same in (frame, frame.set_index("name"), pd.Series(frame["v"].values, NAMES, name="v")):
        assert altered(same, "v<3") == "leucine lactate"
    assert altered(frame["name"]) == altered([*NAMES, None, float("nan")]) == " ".join(NAMES)
    assert altered(pd.DataFrame(NAMES)) == " ".join(NAMES)
    assert list(read(["urea"], background=as_source(frame)).altered) == [True] + [False] * 4


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *[("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1 234", 1234), ("1'234.5", 1234.5)],
        *[("\u22120,125", -0.125), ("1,5E-03", 0.0015), ("2 \u00d7 10^-3", 0.002), (".5", 0.5)],
        *[("1_000", None), ("5%", None), ("1,2,3", None), ("nan", None), ("", None), (".", None)],
    ],
)
def test_numbers(text, number):
    assert parse_number(text) == number
    assert len(decimal_marks([text])) < 2


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    values=st.lists(st.integers(-20_000, 20_000) | st.integers(0, 10**8), min_size=1, max_size=4),
    decimals=st.integers(0, 4),
    marks=st.sampled_from([(".", ""), (".", ","), (",", ""), (",", " "), (".", "'")]),
    delimiter=st.sampled_from(",;\t"),
    limit=st.sampled_from([0, 1, 100, 1000]),
)
def test_any_way_of_writing_numbers_selects_the_intended_rows_or_is_refused(
    altered, values, decimals, marks, delimiter, limit
):
    numbers = dict(zip(NAMES, (value / 10**decimals for value in values), strict=False))
    style = str.maketrans({".": marks[0], ",": marks[1]})
    cells = {name: f"{number:,.{decimals}f}".translate(style) for name, number in numbers.items()}
    text = "".join(f'{name}{delimiter}"{cell}"\n' for name, cell in {"name": "v", **cells}.items())
    intended = " ".join(name for name, number in numbers.items() if number > limit)
    try:
        assert altered(text, f"v>{limit}") == intended
    except InputError as error:
        event("refused")
        assert "could be" in str(error) or not intended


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
def test_where_selects(read, where, expected):
    found = read(TABLE, where)
    assert len(found.entries) == 5
    assert [entry.name for entry in compress(found.entries, found.altered)] == expected.split()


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
def test_where_refuses(read, where, message):
    with pytest.raises(InputError, match=message):
        read(TABLE, where)


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("compound id,name\n17650,valine\n", ["valine"]),
        ("n,what\n17650,valine\n", ["valine"]),
        ("ChEBI,name\n17650,cortisol\n", ["CHEBI:17650", "cortisol"]),
        ("CAS,FDR\n50-23-7,0.1\n", ["50-23-7"]),
    ],
)
def test_a_bare_number_is_an_id_only_under_its_heading(read, content, texts):
    assert read(content + content.split("\n")[1]).entries[0].texts == texts
