"""A kind of evidence is one file and one registration."""

from support import cli_rows, written
from toy_evidence import KIND

from metabolink.graphml.evidence.kinds import KINDS


def test_a_new_kind_is_weighed_and_given_as_a_reason(local_kg, demo_files, tmp_path, monkeypatch):
    monkeypatch.setitem(KINDS, "disease", [*KINDS["disease"], KIND])
    local_kg.ingest(demo_files)
    names = local_kg.query("MATCH (m:Metabolite) RETURN m.id AS id, m.name AS name ORDER BY id")
    links = [
        f"{one},{name[0]} disease" for one, name in names.to_numpy().tolist() if name != "Cortisol"
    ]
    table = written(tmp_path, "toy.csv", "metabolite,disease", *links, "Cortisol,L disease")
    local_kg.ingest(table)
    local_kg.train("disease", links="toy")
    rows = cli_rows(local_kg, "explain", "cortisol", "C disease", "--top", 20)
    [toy] = [row for row in rows if row["kind"] == "initial"]
    assert toy["reason"] == "both begin with C"
    assert toy["contribution"] > 0
