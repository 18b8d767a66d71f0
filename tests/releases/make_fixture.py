"""Stores the demo and a user's own additions as a release would: a folder and a backup.

Run it with that release installed:  python make_fixture.py tests/releases/format_N
"""

import gzip
import json
import sys
import tarfile
import tempfile
from pathlib import Path

import metabolink

OWN_TABLE = "metabolite,disease\ncortisol,Cushing syndrome\nlactate,Sepsis\nunheard-of,Sepsis\n"
OWN_ADDITIONS = """
MATCH (m:Metabolite {name: 'Cortisol'}), (d:Disease {name: 'Phenylketonuria'})
SET m.freezer = 'B2', d.clinic = 'Tuesdays'
CREATE (:Assay {id: 'lc-ms-1', name: 'Steroid panel'})-[:DETECTS {limit: 0.5}]->(m)
CREATE (:Cohort {id: 'c1', name: 'Newborns'})-[:STUDIES]->(d)
"""
NODES = "MATCH (n) WHERE NOT labels(n)[0] STARTS WITH '_' RETURN labels(n)[0], properties(n)"
RELATIONSHIPS = "MATCH (a)-[r]->(b) RETURN a.id, type(r), b.id, properties(r)"


def make(fixture: Path, scratch: Path) -> None:
    folder, table = scratch / "database", scratch / "cohort.csv"
    table.write_text(OWN_TABLE)
    with metabolink.connect(folder) as kg:
        try:
            kg.demo()
            kg.ingest(table)
            kg.map("Tyrosinemia type II", "MESH:D020176")
            kg.query(OWN_ADDITIONS, write=True)
            kg.train()
            content = {
                "nodes": kg.query(NODES).to_numpy().tolist(),
                "relationships": kg.query(RELATIONSHIPS).to_numpy().tolist(),
            }
            kg.backup(fixture / "backup.zip", replace=True)
        finally:
            kg.stop()
    (fixture / "content.json.gz").write_bytes(gzip.compress(json.dumps(content).encode(), mtime=0))
    with tarfile.open(fixture / "folder.tar.xz", "w:xz") as archive:
        for entry in sorted(folder.iterdir()):
            # The server writes these again at each start, and they name the maker's folders.
            if entry.name not in ("logs", "conf") and entry.suffix != ".log":
                archive.add(entry, entry.name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(sys.argv[1]), Path(scratch))
