"""Files that a second process reads give the same tables, and the same errors."""

import pytest

from metabolink.errors import InputError
from metabolink.ingest import second_reader
from metabolink.ingest.demo_files import write_demo_files
from metabolink.ingest.load import read_all
from metabolink.ingest.plan import plan
from metabolink.ingest.source import ReadOptions


@pytest.fixture
def loads(tmp_path, monkeypatch):
    monkeypatch.setattr(second_reader, "WORTH_STARTING", 0)
    write_demo_files(tmp_path)
    return plan([tmp_path], None, None, ReadOptions())


def test_it_reads_each_source_as_this_process_does(loads):
    with second_reader.second_reader(loads) as second:
        for load in loads:
            assert second.read(load) == read_all([load])[load]


def test_a_file_that_it_cannot_read_gets_its_own_error(loads):
    [hmdb] = [load for load in loads if load.kind == "hmdb"]
    hmdb.path.write_bytes(hmdb.path.read_bytes()[:-200])
    with second_reader.second_reader(loads) as second:
        assert second.read(hmdb) is None
    with pytest.raises(InputError, match="cut off"):
        read_all([hmdb, *(load for load in loads if load is not hmdb)])
