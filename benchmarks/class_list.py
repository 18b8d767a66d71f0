"""Records the classes that Neo4j loads for metabolink, as the list for its class archive.

    python benchmarks/class_list.py

Run it after a move to another Neo4j or Java. An outdated list only makes starts slower.
"""

import gzip
import re
import tempfile
from pathlib import Path
from unittest.mock import patch

import metabolink
from metabolink.graph import java
from metabolink.graph.class_archive import CLASS_LIST
from metabolink.ingest import load
from metabolink.questions.load import DEMO_DISEASE, demo_folder


def use_neo4j(folder):
    with metabolink.connect(folder / "small") as kg:
        try:
            kg.demo()
            kg.search("hydroxylase")
            kg.explain("cortisol", DEMO_DISEASE)
            kg.forget("medic")
            kg.stop()
            kg.demo()
        finally:
            kg.stop()
    with metabolink.connect(folder / "imported") as kg, demo_folder(None) as files:
        try:
            with patch.object(load, "WORTH_IMPORTING", 1):
                kg.ingest(files)
        finally:
            kg.stop()


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        recording = [*java._java(), f"-XX:DumpLoadedClassList={folder / '%p.classes'}"]
        with (
            patch.object(java, "_java", lambda: recording),
            patch.object(java, "class_archive", lambda *_: folder / "none"),
        ):
            use_neo4j(folder)
        lines = [line for f in folder.glob("*.classes") for line in f.read_text().splitlines()]
    # Numbers differ from run to run, and the @cp lines hold for one build of a class only.
    kept = {re.sub(r" id: \d+$", "", line) for line in lines if not line.startswith(("#", "@cp"))}
    text = "".join(f"{line}\n" for line in sorted(kept))
    CLASS_LIST.write_bytes(gzip.compress(text.encode(), mtime=0))
    print(f"{len(kept):,} lines in {CLASS_LIST}")


if __name__ == "__main__":
    main()
