from hypothesis import given, settings
from hypothesis import strategies as st

from metabolink.names.identifiers import hmdb_accession, mesh_id, omim_id


@settings(derandomize=True)
@given(st.integers(1, 9_999_999), st.integers(100_000, 999_999))
def test_every_spelling_of_an_id_gives_the_stored_one(number, omim):
    spellings = [f"HMDB{number:05}", f" hmdb{number:07}", f"HMDB:HMDB{number:07}"]
    assert set(map(hmdb_accession, spellings)) == {f"HMDB{number:07}"}
    spellings = [f"{omim}", f"{omim}.0", f"{omim:,}", f"OMIM:{omim}", f"#{omim}"]
    assert set(map(omim_id, spellings)) == {str(omim)}
    assert {hmdb_accession(f"HMDBP{number}"), omim_id(f"{omim}1"), mesh_id(str(omim))} == {None}
