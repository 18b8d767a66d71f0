"""HMDB, HPO and dIEM against each other, on the publishers' files, where those are here."""

import csv
from collections import defaultdict

import pytest
from offline import loaded, rows
from support import REAL_DATA

from metabolink.ingest.markers.phenotypes import ChemicalPhenotypes
from metabolink.ingest.sources import read
from metabolink.names.entities import metabolite_resolver
from metabolink.store.tables import tuples

LINKS = "Metabolite-ASSOCIATED_WITH-Disease"
pytestmark = pytest.mark.skipif(not REAL_DATA.is_dir(), reason="needs the real data")


@pytest.fixture(scope="module")
def real():
    names = ("mondo.obo.gz", "hp.obo.gz", "phenotype.hpoa.gz", "Expected_version2020_CSV.csv")
    files = [REAL_DATA / "more_sources" / name for name in names]
    return loaded([REAL_DATA / "sources" / "hmdb_metabolites.zip", *files])


def test_hmdbs_concentrations_give_the_curators_directions(real):
    curated = defaultdict(set)
    for link in rows(real, "hpo-annotations", LINKS) + rows(real, "diem", LINKS):
        curated[link["start"], link["end"]].add(link["direction"])
    first_twin = dict(tuples(real.nodes("Disease"), "id", "twin_of"))
    genuine = read(REAL_DATA / "samples" / "hmdb" / "sweat_metabolites.zip", "hmdb").tables[LINKS]
    agreements = []
    for metabolite, disease, direction in tuples(genuine, "start", "end", "direction"):
        theirs = curated[metabolite, first_twin.get(disease) or disease] - {None}
        if direction in ("up", "down") and theirs in ({"up"}, {"down"}):
            agreements.append(theirs == {direction})
    print(f"{sum(agreements)} of {len(agreements)} pairs agree")
    assert len(agreements) >= 120
    assert sum(agreements) >= 0.92 * len(agreements)


def test_hpos_wording_gives_the_directions_of_its_own_patterns(real):
    terms, is_a = real.table("hpo", "Phenotype"), real.table("hpo", "Phenotype-IS_A-Phenotype")
    metabolites = metabolite_resolver(real.nodes("Metabolite"))
    stated = ChemicalPhenotypes(terms, is_a, metabolites).statements()
    expected = {
        "HP:" + row["defined_class"][-7:]: "up" if "Increased" in path.name else "down"
        for path in (REAL_DATA / "samples" / "hpo").iterdir()
        for row in csv.DictReader(path.read_text().splitlines(), delimiter="\t")
        if "CHEBI" in row["chemical_entity"]
    }
    found = {term: stated[term].direction for term in expected if term in stated}
    print(f"{len(found)} of {len(expected)} terms are read")
    assert len(found) >= 0.85 * len(expected)
    assert found.items() <= expected.items()


def test_diem_adds_no_second_node_for_a_disease_of_hmdb(real):
    nodes = {node["id"]: node for node in real.nodes("Disease").to_pylist()}
    moved = dict(tuples(real.table("diem", "disease_id_rows")))
    in_hmdb = set(real.table("hmdb", "given_Disease")["omim_id"].drop_null().to_pylist())
    shared = [d for d in rows(real, "diem", "given_Disease") if d["omim_id"] in in_hmdb]
    assert len(shared) > 80
    assert [
        d["name"] for d in shared if "hmdb" not in nodes[moved.get(d["id"], d["id"])]["sources"]
    ] == []
