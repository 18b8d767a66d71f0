import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metabolink.formats.sheet import read_sheet


@pytest.fixture(scope="module")
def sheet_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("sheets") / "sheet"

    def sheet_of(content, *headings):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sheet(path, headings)

    return sheet_of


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
