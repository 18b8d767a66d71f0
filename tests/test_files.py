import pytest

from metabolink.errors import InputError
from metabolink.files import OutputFile


def write(path, text, replace=False):
    with OutputFile(path, replace).writing() as draft:
        draft.write_text(text)


def test_only_an_unchanged_result_or_an_empty_file_is_overwritten(tmp_path):
    path, copy = tmp_path / "result.csv", tmp_path / "kept.csv"
    path.touch()
    write(path, "first")
    write(path, "second")
    copy.write_bytes(path.read_bytes())
    with pytest.raises(InputError, match=r"kept\.csv exists"):
        write(copy, "third")
    path.write_text("edited")
    with pytest.raises(InputError, match="has changed since"):
        write(path, "third")
    assert (path.read_text(), copy.read_text()) == ("edited", "second")
    write(path, "third", replace=True)
    assert path.read_text() == "third"


def test_a_file_saved_during_the_work_is_kept(tmp_path):
    path = tmp_path / "report.html"
    file = OutputFile(path)
    path.write_text("mine")
    with pytest.raises(InputError, match="exists"), file.writing() as draft:
        draft.write_text("result")
    assert [(one.name, one.read_text()) for one in tmp_path.iterdir()] == [("report.html", "mine")]
