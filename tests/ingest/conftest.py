"""A small file of every kind, and the checks that every reading must pass."""

from pathlib import Path

import pytest

from metabolink.ingest.demo_files import write_demo_files
from metabolink.ingest.source import ReadOptions
from metabolink.ingest.sources import read, recognise
from metabolink.store.schema import LINKS, NODES, SCHEMAS

EXAMPLES = Path(__file__).with_name("examples")
FILES = {
    "hmdb": "demo_hmdb.xml",
    "medic": "demo_medic.tsv",
    "ctd-genes-curated": "demo_ctd_genes.tsv",
    "ctd-go": "demo_ctd_go.tsv",
    "ctd-chemicals": "demo_ctd_chemicals.tsv",
    "go": "demo_go.obo",
    "go-annotations": "demo_annotations.gaf",
    "atlas": "demo_atlas.mat",
    "human-gem": "demo_reactions.xlsx",
    "mondo": "demo_mondo.obo",
    "hpo": "demo_hp.obo",
    "hpo-annotations": "demo_phenotype.hpoa",
    "hpo-genes": "demo_genes_to_phenotype.txt",
    "diem": "demo_diem.csv",
    "ctd-genes-full": EXAMPLES / "genes_full.csv",
    "mesh-descriptors": EXAMPLES / "descriptors.xml",
    "mesh-supplements": EXAMPLES / "supplements.xml",
    "mesh-trees": EXAMPLES / "trees.txt",
    "links": EXAMPLES / "links.csv",
}


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """kind -> the bytes of a small file"""
    folder = tmp_path_factory.mktemp("samples")
    write_demo_files(folder)
    return lambda kind: (folder / FILES[kind]).read_bytes()


@pytest.fixture(params=FILES)
def kind(request):
    return request.param


def check_contract(content):
    for name, table in content.tables.items():
        assert table.schema == SCHEMAS[name]
        table.validate(full=True)
        assert not any("" in column.to_pylist() for column in table.columns)
        if name in NODES:
            assert len(table["id"].drop_null().unique()) == len(table)
        elif name in LINKS:
            start, _, end = name.split("-")
            if start != "Gene" or start in content.tables:  # dIEM has bare symbols
                starts = set(content.tables[start]["id"].to_pylist())
                assert set(table["start"].to_pylist()) <= starts
            assert set(table["end"].to_pylist()) <= set(content.tables[end]["id"].to_pylist())
            keys = [key for key in ("start", "end", "kind") if key in table.column_names]
            assert len(table.group_by(keys).aggregate([])) == len(table)


@pytest.fixture(scope="session")
def load(tmp_path_factory):
    """Recognise and read a path, bytes or text. The result's `rows` are plain lists."""
    saved = tmp_path_factory.mktemp("saved") / "renamed.dat"

    def load(given, kind=None, **options):
        path = given if isinstance(given, Path) else saved
        if path is saved:
            saved.write_bytes(given if isinstance(given, bytes) else given.encode())
        content = read(path, kind or recognise(path), ReadOptions(**options))
        check_contract(content)
        content.rows = {name: table.to_pylist() for name, table in content.tables.items()}
        content.node = lambda label, key: next(r for r in content.rows[label] if r["id"] == key)
        content.values = lambda name, *columns: [
            tuple(row[column] for column in columns) for row in content.rows[name]
        ]
        return content

    return load
