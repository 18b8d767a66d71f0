"""One disease, one node; one gene, one node; and the names that find them."""

from itertools import permutations

import pyarrow as pa
import pytest
from offline import links_of, loaded, rows
from support import written

from metabolink.errors import InputError, NameNotResolvedError
from metabolink.ingest.linking.genes import renamed_genes
from metabolink.ingest.sources import read, recognise
from metabolink.names.diseases import DiseaseResolver
from metabolink.store.schema import LINKS, NODES
from metabolink.store.tables import table_of_rows

DISEASE_GENES = "Gene-IMPLICATED_IN-Disease"


@pytest.fixture(scope="module")
def demo(demo_files):
    return loaded([demo_files])


@pytest.fixture(scope="module")
def diseases(demo):
    pairs = rows(demo, "hpo-genes", DISEASE_GENES)
    return DiseaseResolver(
        demo.nodes("Disease"), lambda gene: [p["end"] for p in pairs if p["start"] == gene]
    )


def mondo(tmp_path, *terms):
    stanzas = [
        f"\n[Term]\nid: MONDO:000000{n}\n" + "\n".join(term) for n, term in enumerate(terms, 1)
    ]
    return written(tmp_path, "mondo.obo", "format-version: 1.2", "ontology: mondo", *stanzas)


def same_as(xref):
    return f'xref: {xref} {{source="DOID:1", source="MONDO:equivalentTo"}}'


def test_mondo_gives_only_exact_synonyms_and_equivalent_ids(tmp_path):
    file = mondo(
        tmp_path,
        [
            "name: a disease",
            'synonym: "the \\"A\\" disease" EXACT [OMIM:1] {source="x"}',
            'synonym: "AD1" EXACT ABBREVIATION []',
            'synonym: "old name" EXACT DEPRECATED []',
            'synonym: "wider" BROAD []',
            same_as("Orphanet:7"),
            'xref: OMIM:100100 {source="MONDO:relatedTo"}',
            'is_a: BFO:0000016 {source="x"} ! disposition',
        ],
        ["name: obsolete b", "is_obsolete: true", "replaced_by: MONDO:0000001"],
    )
    [concept] = read(file, recognise(file)).tables["concept_rows"].to_pylist()
    assert concept["synonyms"] == ['the "A" disease', "AD1"]
    assert concept["xrefs"] == ["ORPHA:7", "MONDO:0000002"]


def test_an_ontology_that_was_cut_off_is_refused(tmp_path):
    with pytest.raises(InputError, match="cut off"):
        read(mondo(tmp_path, ["name: a disease", "is_a: MONDO:0000009"]), "mondo")


def test_the_sources_add_no_second_node_for_a_disease_of_hmdb(demo):
    new = [d["name"] for d in demo.nodes("Disease").to_pylist() if "hmdb" not in d["sources"]]
    assert sorted(new) == [
        "Gaucher disease",
        "Rhizomelic chondrodysplasia punctata type 1",
        "X-linked adrenoleukodystrophy",
    ]


@pytest.mark.parametrize("name", ["PKU", "Folling disease", "OMIM:261600", "ORPHA:716", "D010661"])
def test_a_users_name_or_id_joins_the_disease(demo_files, tmp_path, name):
    own = written(tmp_path, "own.csv", "metabolite,disease", f"urea,{name}")
    assert list(links_of(loaded([demo_files, own]), "own")) == [("Urea", "Phenylketonuria")]


@pytest.mark.parametrize(("heading", "cell"), [("ORPHAcode", "716"), ("Mondo ID", "MONDO_9900004")])
def test_a_column_of_ids_joins_a_name_that_nobody_knows(demo_files, tmp_path, heading, cell):
    own = written(tmp_path, "own.csv", f"metabolite,disease,{heading}", f"urea,Group 3,{cell}")
    assert list(links_of(loaded([demo_files, own]), "own")) == [("Urea", "Phenylketonuria")]


def test_without_mondo_medic_joins_them(demo_files, tmp_path):
    own = written(tmp_path, "own.csv", "metabolite,disease", "urea,Hyperargininemia")
    store = loaded([demo_files / "demo_hmdb.xml", demo_files / "demo_medic.tsv", own])
    assert list(links_of(store, "own")) == [("Urea", "Argininemia")]


def test_names_that_one_source_keeps_apart_are_twins_and_found_once(demo_files, tmp_path):
    lines = ["metabolite,disease", "urea,Folling disease", "uracil,Phenylketonuria"]
    nodes = loaded([demo_files, written(tmp_path, "own.csv", *lines)]).nodes("Disease")
    twins = {d["id"]: d["twin_of"] for d in nodes.to_pylist() if d["twin_of"]}
    assert twins == {"folling disease": "phenylketonuria"}
    assert DiseaseResolver(nodes).one("ORPHA:716").id == "phenylketonuria"


def test_a_wrong_omim_id_does_not_join_two_diseases(demo_files, tmp_path):
    own = written(tmp_path, "own.csv", "metabolite,disease,omim", "urea,Gaucher disease,261600")
    assert list(links_of(loaded([demo_files, own]), "own")) == [("Urea", "Gaucher disease")]


def test_a_subtype_does_not_take_its_groups_names(tmp_path):
    group = ["name: a group", same_as("Orphanet:1"), same_as("Orphanet:2")]
    subtype = ["name: a subtype", "is_a: MONDO:0000001"]
    files = [
        mondo(tmp_path, group, subtype),
        written(tmp_path, "own.csv", "metabolite,disease", "urea,A subtype"),
        written(
            tmp_path,
            "phenotype.hpoa",
            "database_id\tdisease_name\tqualifier\thpo_id\tfrequency\taspect",
            "ORPHA:1\tA subtype\t\tHP:0000011\t\tP",
            "ORPHA:2\tA group\t\tHP:0000011\t\tP",
        ),
    ]
    assert set(loaded(files).nodes("Disease")["name"].to_pylist()) == {"A subtype", "A group"}


def test_the_order_of_files_does_not_matter(demo_files, tmp_path):
    own = written(tmp_path, "own.csv", "metabolite,disease", "urea,PKU", "uracil,gaucher disease")
    hmdb, concepts = demo_files / "demo_hmdb.xml", demo_files / "demo_mondo.obo"
    rest = sorted(set(demo_files.iterdir()) - {hmdb, concepts})
    graphs = [
        {
            (part.owner, part.name): store.table(part.owner, part.name)
            for part in store.parts()
            if part.name in (*NODES, *LINKS)
        }
        for store in (loaded(*order, rest) for order in permutations([[hmdb], [concepts], [own]]))
    ]
    assert all(graph == graphs[0] for graph in graphs)


def test_a_renamed_gene_is_one_node_and_keeps_its_links(demo_files, tmp_path):
    genes = written(
        tmp_path,
        "genes.tsv",
        "# Fields:",
        "# GeneSymbol\tGeneID\tDiseaseName\tDiseaseID\tDirectEvidence\tOmimIDs\tPubMedIDs",
        "GBA\t2629\tGaucher Disease\tMESH:D005776\tmarker/mechanism\t\t",
    )
    store = loaded([genes], [demo_files / "demo_genes_to_phenotype.txt"])
    [gene] = [g for g in store.nodes("Gene").to_pylist() if g["ncbi_id"] == "2629"]
    assert (gene["id"], gene["name"], gene["aliases"]) == ("GBA1", "GBA1", ["GBA"])
    assert rows(store, "ctd-genes-curated", "Gene-IMPLICATED_IN-DiseaseTerm")[0]["start"] == "GBA1"


def test_a_source_without_ncbi_ids_follows_its_symbol_or_its_protein():
    def genes(*given) -> pa.Table:
        columns = ("id", "ncbi_id", "uniprot_id")
        return table_of_rows("Gene", [dict(zip(columns, one, strict=True)) for one in given])

    claims = {
        "new": genes(("NEW1", "1", None), ("NEW2", "2", "P2")),
        "old": genes(("OLD1", "1", None)),
        "bare": genes(("OLD1", None, None), ("OLD2", None, "P2"), ("OTHER", None, None)),
    }
    assert renamed_genes(claims)["bare"] == {"OLD1": "NEW1", "OLD2": "NEW2"}


def test_a_symbol_without_any_id_follows_its_protein_elsewhere_or_the_one_gene_that_lists_it():
    annotated = [
        {"id": "NEW1", "uniprot_id": "P1", "aliases": ["NEW1", "OLD1", "SHARED", "NEW3"]},
        {"id": "OLD2", "uniprot_id": "P2", "aliases": ["OLDER2", "SHARED"]},
    ]
    numbered = [{"id": "NEW2", "ncbi_id": "2", "uniprot_id": "P2"}, {"id": "NEW3", "ncbi_id": "3"}]
    bare = [{"id": one} for one in ("OLD1", "OLD2", "OLDER2", "SHARED", "NEW3")]
    sources = {"numbered": numbered, "annotated": annotated, "bare": bare}
    renames = renamed_genes({name: table_of_rows("Gene", rows) for name, rows in sources.items()})
    assert renames["bare"] == {"OLD1": "NEW1", "OLD2": "NEW2", "OLDER2": "NEW2"}


def test_a_group_takes_the_gene_that_most_of_its_subtypes_have(demo_files, tmp_path):
    subtypes = [
        [f"name: type {n}", same_as(f"OMIM:10010{n}"), "is_a: MONDO:0000001"] for n in range(3)
    ]
    genes = ["ncbi_gene_id\tgene_symbol\tdisease_id", "1\tA1\tOMIM:100100", "1\tA1\tOMIM:100101"]
    files = [
        mondo(tmp_path, ["name: a group"], *subtypes),
        written(tmp_path, "genes.txt", *genes, "2\tB2\tOMIM:100102"),
        written(tmp_path, "own.csv", "metabolite,disease", "urea,A group"),
    ]
    assert list(links_of(loaded(files), "mondo", DISEASE_GENES)) == [("A1", "A group")]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("PKU", "Phenylketonuria"),
        ("PAH", "Phenylketonuria"),
        ("Orphanet:716", "Phenylketonuria"),
        ("MONDO_9900004", "Phenylketonuria"),
        ("E70.0", "Phenylketonuria"),
        ("mesh:D010661", "Phenylketonuria"),
        ("OMIM #261600", "Phenylketonuria"),
        ("propionic acidaemia", "Propionic acidemia"),
        ("isovaleric aciduria", "Isovaleric acidemia"),
        ("type 1 tyrosinaemia", "Tyrosinemia type I"),
        ("GA-1", "Glutaric aciduria type I"),
        ("ACADM deficiency", "Medium-chain acyl-CoA dehydrogenase deficiency"),
        ("ornithine transcarbamoylase", "Ornithine transcarbamylase deficiency"),
        ("medium chain acyl Co A dehydrogenase", "Medium-chain acyl-CoA dehydrogenase deficiency"),
        ("Lesch Nyhan", "Lesch-Nyhan syndrome"),
        ("Gaucher's", "Gaucher disease"),
        ("Maple syrup urine disease (MSUD)", "Maple syrup urine disease"),
    ],
)
def test_diseases_are_found_as_clinicians_type_them(diseases, text, name):
    assert diseases.one(text).name == name


def test_an_abbreviation_with_several_meanings_is_asked_about(diseases):
    with pytest.raises(NameNotResolvedError, match=r"short for .*Propionic Acidemia.* or "):
        diseases.one("PA")


@pytest.mark.parametrize("text", ["PD", "tyrosinemia type 3", "deficiency", "syndrome", "E70.1"])
def test_a_name_never_goes_to_another_disease(diseases, text):
    assert not diseases.match(text).entities
