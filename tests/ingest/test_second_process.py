"""What a second process reads or links gives the same tables, and the same errors."""

import pytest
from offline import loaded

from metabolink.errors import InputError
from metabolink.ingest import second_process
from metabolink.ingest.demo_files import write_demo_files
from metabolink.ingest.load import read_all
from metabolink.ingest.plan import plan
from metabolink.ingest.source import ReadOptions
from metabolink.ingest.sources import human_gem, read

ENOUGH = second_process.WORTH_STARTING


@pytest.fixture
def loads(tmp_path):
    write_demo_files(tmp_path)
    return plan([tmp_path], None, None, ReadOptions())


def test_it_reads_each_source_as_this_process_does(loads):
    with second_process.second_process(ENOUGH) as second:
        for load in loads:
            assert second.call("Reading", read, load.path, load.kind) == read_all([load])[load]


def test_a_file_that_it_cannot_read_gets_its_own_error(loads, monkeypatch):
    [hmdb] = [load for load in loads if load.kind == "hmdb"]
    hmdb.path.write_bytes(hmdb.path.read_bytes()[:-200])
    with second_process.second_process(ENOUGH) as second:
        assert second.call("Reading", read, hmdb.path, hmdb.kind) is None
    monkeypatch.setattr(second_process, "WORTH_STARTING", 0)
    with pytest.raises(InputError, match="cut off"):
        read_all(loads)


def test_it_links_as_this_process_does(demo_files, monkeypatch):
    here = loaded([demo_files])
    monkeypatch.setattr(second_process, "WORTH_STARTING", 0)
    monkeypatch.delattr(human_gem, "match_compounds")  # so that this process cannot
    beside = loaded([demo_files])
    assert len(here.table("human-gem", human_gem.REFLECTS))
    assert beside.parts() == here.parts()
    assert all(beside.table(*key).equals(here.table(*key)) for key in here.staged())
