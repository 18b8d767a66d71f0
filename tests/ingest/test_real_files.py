"""The publishers' own files, which cannot be shipped. Skipped where they are absent."""

import csv
from pathlib import Path

import pytest

from metabolink.errors import InputError
from metabolink.ingest.sources import read, recognise
from metabolink.ingest.sources.ctd_go import require_processes
from metabolink.names.measures import known_measures

DATA = Path(__file__).parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="needs the real data in ../shared/data")


@pytest.mark.parametrize(
    ("name", "records", "table", "rows"),
    [
        ("sources/hmdb_metabolites.zip", 43_106, "Metabolite-ASSOCIATED_WITH-Disease", 27_686),
        ("sources/CTD_diseases.tsv.gz", 11_865, "DiseaseTerm", 11_865),
        ("sources/CTD_curated_genes_diseases.csv.gz", 35_665, "Gene", 9_215),
        ("sources/goa_human.gaf.gz", 475_402, "Gene-ANNOTATED_WITH-GOTerm", 279_017),
        ("sources/go-basic.obo.gz", 47_261, "GOTerm", 47_261),
        ("sources/mtrees2022.bin", 62_317, "tree_rows", 12_977),
        ("sources/met_drug.mat", 1_071, "Drug", 42),
        ("benchmark/lmflnc_links.tsv", 3_360, "Disease", 337),
        ("samples/hmdb/sweat_metabolites.zip", 91, "Metabolite-ASSOCIATED_WITH-Disease", 1_291),
        ("samples/hmdb/2017-07_three_trimmed.xml", 3, "Pathway", 17),
        ("samples/hmdb/2018-05_three.xml", 3, "Pathway", 31),
        ("samples/hmdb/HMDB0000011.xml", 1, "Disease", 31),
        ("samples/ctd/CTD_genes_diseases.2016-02.head.csv", 22, "DiseaseTerm", 20),
        ("samples/go/goa_human.gaf22.head.gaf.gz", 4_959, "Gene", 798),
        ("samples/mesh/desc-samples.xml", 43, "DiseaseTerm", 7),
        ("samples/mesh/supp-samples.xml", 19, "DiseaseTerm", 6),
    ],
)
def test_counts(name, records, table, rows):
    content = read(DATA / name, recognise(DATA / name))
    assert (content.records, len(content.tables[table])) == (records, rows)


def test_the_three_parts_of_go_are_told_apart_by_their_names():
    path = DATA / "sources/go-basic.obo.gz"
    terms = read(path, "go").tables["GOTerm"].to_pylist()

    def names(part):
        return {t["name"] for t in terms if t["namespace"] == part and not t["obsolete"]}

    require_processes(names("biological_process"), path)
    for part in ("molecular_function", "cellular_component"):
        with pytest.raises(InputError, match=part.replace("_", " ")):
            require_processes(names(part), path)


def test_nightingales_own_labels_lead_to_the_atlas_measures():
    atlas = read(DATA / "sources/met_drug.mat", "atlas").tables["Measure"]["id"].to_pylist()
    measure_of = {
        label.lower(): row["id"]
        for row in known_measures().to_pylist()
        for label in [row["id"], row["name"], *(row["synonyms"] or [])]
    }
    with (DATA / "samples/atlas/nightingale_biomarkers.tsv").open(encoding="utf-8") as lines:
        current = [row["machine_readable_name"] for row in csv.DictReader(lines, delimiter="\t")]
    old = (DATA / "samples/atlas/nightingale_old_names.txt").read_text("latin-1").splitlines()
    by_old = {measure_of.get(line.partition("\t")[0]) for line in old}
    by_current = {measure_of.get(label.lower()) for label in current}
    assert set(atlas) <= by_old
    withdrawn = {"CLA", "CLA.FA.ratio", "DAG", "DAG.TG.ratio", "FALen"}
    assert set(atlas) - by_current == withdrawn
