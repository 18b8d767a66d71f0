"""Every kind of file: packed, saved again, damaged, or built to exhaust the machine."""

import bz2
import contextlib
import csv
import gzip
import io
import lzma
import zipfile
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metabolink.errors import InputError
from metabolink.formats import stream
from metabolink.ingest.demo_files import write_demo_files
from metabolink.ingest.sources import UnknownFileError, read, recognise


def zipped(*contents):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/._file", b"left by the Finder")
        for number, content in enumerate(contents):
            archive.writestr(f"folder/{number}", content)
    return packed.getvalue()


PACKINGS = [gzip.compress, zipped, bz2.compress, lzma.compress, lambda b: zipped(gzip.compress(b))]
SAVINGS = [
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r").encode(),
    lambda text: text.encode("utf-16"),
    lambda text: text.encode("cp1252"),
    lambda text: (text + "\n\n").encode(),
    lambda text: text.rstrip("\n").encode(),
    lambda text: "".join(line.rstrip() + "\n" for line in text.splitlines()).encode(),
]


def test_each_kind_is_told_from_its_content(sample, kind, tmp_path):
    (tmp_path / "misleading.csv").write_bytes(sample(kind))
    assert recognise(tmp_path / "misleading.csv") == kind


def test_packing_and_saving_again_change_nothing(load, sample, kind):
    if kind == "human-gem":
        pytest.skip("a workbook is an archive already, and no text")
    clean = load(sample(kind)).rows
    for pack in PACKINGS:
        assert load(pack(sample(kind))).rows == clean
    for save in SAVINGS if kind != "atlas" else []:
        assert load(save(sample(kind).decode())).rows == clean


def test_the_size_of_the_blocks_changes_nothing(load, sample, kind, monkeypatch):
    clean = load(sample(kind))
    monkeypatch.setattr(stream, "BLOCK_BYTES", 97)
    again = load(sample(kind))
    assert (again.rows, again.records, again.left_out) == (
        clean.rows,
        clean.records,
        clean.left_out,
    )


def test_threads_do_not_disturb_each_other(tmp_path):
    write_demo_files(tmp_path)
    paths = sorted(tmp_path.iterdir()) * 3

    def tables(path):
        return read(path, recognise(path)).tables

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(tables, paths)) == [tables(path) for path in paths]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("keeps_comments", [True, False])
def test_a_ctd_report_saved_by_a_spreadsheet(load, sample, delimiter, quoting, keeps_comments):
    rows = [line.split("\t") for line in sample("medic").decode().splitlines()]
    if not keeps_comments:
        rows = [[cell.removeprefix("# ") for cell in rows[3]], *rows[5:]]
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=delimiter, quoting=quoting)
    writer.writerows(row + [""] * (9 - len(row)) for row in [*rows, []])
    assert load(saved.getvalue()).rows == load(sample("medic")).rows


def test_xml_saved_with_namespace_prefixes(load, sample):
    saved = ElementTree.tostring(ElementTree.fromstring(sample("hmdb")))
    assert saved.startswith(b"<ns0:hmdb")
    assert load(saved).rows == load(sample("hmdb")).rows


def test_a_cut_or_corrupt_archive_is_refused(load, sample, kind):
    for pack in PACKINGS:
        whole = pack(sample(kind))
        middle = len(whole) * 5 // 9
        for damaged in (
            whole[:-9],
            whole[:middle],
            whole[:middle] + bytes(9) + whole[middle + 9 :],
        ):
            with pytest.raises(InputError, match=r"renamed\.dat"):
                load(damaged)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(data=st.data())
@pytest.mark.parametrize("name", ["hmdb", "medic", "ctd-genes-full", "ctd-go", "go", "links"])
def test_any_damage_gives_sound_tables_or_a_clear_error(load, sample, name, data):
    whole = sample(name)
    start = data.draw(st.integers(0, len(whole)))
    noise = data.draw(st.binary(max_size=4) | st.sampled_from([b'"', b"\t", b"\n", b"<", b"\r"]))
    with contextlib.suppress(InputError):  # `load` checks the tables; nothing else may be raised
        load(whole[:start] + noise + whole[start + data.draw(st.integers(0, 200)) :])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(1, 100_000))
def test_xml_cut_anywhere_is_refused(load, sample, length):
    with pytest.raises(InputError):
        load(sample("hmdb")[:length])


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "is empty"),
        (b"\n<!doctype html>\n<html><body>Error</body></html>", "is a web page"),
        (b"<hmdb><protein><accession>HMDBP00001</accession></protein></hmdb>", "proteins"),
        (b"<hmdb></hmdb>", "holds no records"),
        (b"#tax_id\tGeneID\tGO_ID\tEvidence\n9606\t1\tGO:0000001\tIEA\n", "gene2go"),
        (b"*NEWRECORD\nMH = Urea\n", "ASCII format"),
        (b"# Fields:\n# GeneSymbol,PathwayID\n#\nA,B\n", "CTD report that is not used"),
        (b"format-version: 1.2\n[Term]\nid: MESH:D000001\n", "another ontology"),
        (zipped(b"a", b"b"), "holds 2 files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_wrong_file_is_named_for_what_it_is(load, content, said):
    with pytest.raises(InputError, match=said):
        load(content)


@pytest.mark.parametrize(
    "content", [b"\x89PNG\0\0", b"Notes\n\nJust a line, no more.\n", b"<svg/>"]
)
def test_other_files_are_unknown(load, content):
    with pytest.raises(UnknownFileError):
        load(content)


def test_a_file_read_as_another_kind_is_refused(load, sample, kind):
    with pytest.raises(InputError):
        load(sample("go" if kind == "hmdb" else "hmdb"), kind)


def test_xml_never_reads_a_dtd_or_an_entity(load, tmp_path):
    dtd = tmp_path / "outside.dtd"
    dtd.write_text('<!ENTITY name "from outside">')
    record = "<metabolite><accession>HMDB1</accession><name>&name;</name></metabolite>"
    with pytest.raises(InputError, match="Entity 'name' not defined"):
        load(f'<!DOCTYPE metabolite SYSTEM "{dtd.as_uri()}">{record}')
    with pytest.raises(InputError, match="declares XML entities"):
        load(f'<!DOCTYPE metabolite [<!ENTITY name SYSTEM "{dtd.as_uri()}">]>{record}')


def test_the_limits_are_enforced(load, monkeypatch):
    with pytest.raises(InputError, match="over 64 deep"):
        load("<metabolite>" + "<a>" * 100_000 + "</a>" * 100_000 + "</metabolite>")
    monkeypatch.setattr(stream, "MAX_RECORD_BYTES", stream.MB)
    huge = b"<hmdb><metabolite>" + b" " * 9 * stream.MB
    with pytest.raises(InputError, match="record or line of over 1 MB"):
        load(huge)
    monkeypatch.setattr(stream, "MAX_PACKING_RATIO", 50)
    for pack in (gzip.compress, zipped):
        with pytest.raises(InputError, match="unpacks to over 50 times"):
            load(pack(huge))


def test_the_demo_is_the_same_every_time_and_says_what_it_is(tmp_path):
    write_demo_files(tmp_path / "a")
    write_demo_files(tmp_path / "b")
    for path in (tmp_path / "a").iterdir():
        assert path.read_bytes() == (tmp_path / "b" / path.name).read_bytes()
        start = path.read_bytes()[:200]
        if path.suffix == ".xlsx":
            start = zipfile.ZipFile(path).read("xl/sharedStrings.xml")
        assert b"model-written illustration" in start
