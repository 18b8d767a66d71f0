"""GO, MeSH and the atlas."""

import io

import pytest
import scipy.io

from metabolink.errors import InputError
from metabolink.names.measures import describe, known_measures

OBO = """format-version: 1.2
data-version: releases/2021-12-15

[Term]
id: GO:0000001
name: child
namespace: biological_process
is_a: GO:0000009 ! by its other id
relationship: part_of GO:0000003 ! no parent

[Term]
id: GO:0000002
name: parent
alt_id: GO:0000009

[Term]
id: GO:0000003
is_obsolete: true

[Typedef]
id: part_of
is_a: overlaps
"""


def test_the_ontology_resolves_alternative_ids(load):
    content = load(OBO)
    assert content.values("GOTerm", "name", "alt_ids", "obsolete") == [
        ("child", None, False),
        ("parent", ["GO:0000009"], False),
        (None, None, True),
    ]
    assert content.values("GOTerm-IS_A-GOTerm", "start", "end") == [("GO:0000001", "GO:0000002")]
    assert content.release == "2021-12-15"


def test_an_ontology_that_lost_its_end_is_refused(load):
    with pytest.raises(InputError, match="cut off"):
        load(OBO.partition("[Term]\nid: GO:0000002")[0])


def test_annotations_leave_out_not_rows_in_any_spelling(load):
    qualifiers = ["", "enables", "NOT", "NOT|enables", "colocalizes_with|NOT", "enables"]
    rows = [
        f"UniProtKB\tP1\tC1orf2\t{qualifier}\tGO:000000{number % 5}" + "\tx" * 10 + "\t\t\n"
        for number, qualifier in enumerate(qualifiers)
    ]
    header = "!gaf-version: 2.2\n!date-generated: 2023-04-02T12:17\n!date-generated: 2020-01-01\n"
    content = load(header + "".join(rows))
    assert content.values("Gene-ANNOTATED_WITH-GOTerm", "start", "end") == [
        ("C1ORF2", "GO:0000000"),
        ("C1ORF2", "GO:0000001"),
    ]
    assert content.left_out == {"NOT annotation": 3, "repeated pair": 1}
    assert content.release == "2023-04-02"


def test_descriptors_find_their_parents_by_tree_number(load, sample):
    content = load(sample("mesh-descriptors"))
    term = content.node("DiseaseTerm", "MESH:D000002")
    assert term["synonyms"] == ["Ménière & Co"]
    assert term["definition"] == "A disease of two branches."
    assert term["tree_numbers"] == ["C18.100", "F03.200"]
    assert content.values("parent_rows", "term_id", "parent_id") == [
        ("MESH:D000002", "MESH:D000001"),
        ("MESH:D000002", "MESH:D000003"),
        ("MESH:D000001", "MESH:C"),
        ("MESH:D000003", "MESH:C"),
    ]
    assert (content.release, content.left_out) == ("2026", {"not a disease": 1})


def test_supplements_are_only_the_diseases(load, sample):
    content = load(sample("mesh-supplements"))
    assert content.values("DiseaseTerm", "id", "name") == [("MESH:C000000002", "Rare Disease")]
    assert content.values("parent_rows", "parent_id") == [("MESH:D000002",), ("MESH:D000003",)]


def test_trees_are_only_the_disease_branches(load, sample):
    assert load(sample("mesh-trees")).values("tree_rows", "heading", "tree_number") == [
        ("Broad Disease", "C18"),
        ("Narrow Disease", "C18.100"),
        ("Narrow Disease", "F03.200"),
    ]


def test_the_atlas_is_read_whole(load, sample):
    content = load(sample("atlas"))
    assert content.node("Drug", "A_Metformin") == {
        "id": "A_Metformin",
        "name": "Metformin",
        "atc_group": "A",
    }
    assert ("Lac", "A_Metformin") in content.values("Measure-ASSOCIATED_WITH-Drug", "start", "end")
    assert content.node("Measure", "Lac")["hmdb_id"] == "HMDB0000190"
    assert [row["id"] for row in content.rows["Measure"] if not row["screened"]] == ["TG.PG.ratio"]
    assert content.node("Microbe", "s__Prevotella_copri")["name"] == "Prevotella copri"
    pairs = content.values("Measure-CORRELATES_WITH-Measure", "start", "end", "kind", "score")
    assert ("Serum.TG", "HDL.C", "correlation", -0.5) in pairs
    assert ("Leu", "Ile", "microbe", 1.0) in pairs
    assert sum(kind == "correlation" for _, _, kind, _ in pairs) == 32 * 31 // 2


def test_a_matrix_of_the_wrong_shape_is_refused(load, sample):
    struct = scipy.io.loadmat(io.BytesIO(sample("atlas")), simplify_cells=True)["DATA"]
    saved = io.BytesIO()
    scipy.io.savemat(saved, {"DATA": struct | {"interaction": struct["interaction"].T}})
    with pytest.raises(InputError, match="interaction should be 9 by 32 numbers"):
        load(saved.getvalue())


@pytest.mark.parametrize(
    ("label", "name", "other_label"),
    [
        ("M.HDL.C", "Cholesterol in medium HDL", "M-HDL-C"),
        ("Gp", "Glycoprotein acetyls", "GlycA"),
        ("VLDL.D", "Mean diameter of VLDL particles", "VLDL_size"),
        ("IDL.TG.percent", "Triglycerides in IDL, % of its lipids", "IDL_TG_pct"),
        ("FAw3.FA.ratio", "Ratio of omega-3 fatty acids to total fatty acids", "Omega_3_pct"),
    ],
)
def test_measures_have_readable_names_and_current_labels(label, name, other_label):
    assert describe(label).name == name
    assert other_label in describe(label).labels


def test_no_label_leads_to_two_measures():
    labels = [
        label
        for row in known_measures().to_pylist()
        for label in {text.lower() for text in [row["id"], row["name"], *(row["synonyms"] or [])]}
    ]
    assert len(labels) == len(set(labels))


def test_annotations_are_of_human_genes_only(load):
    row = "UniProtKB\tP1\t{}\t\tGO:0000001\tPMID:1\tIDA\t\tP\t\t\tprotein\t{}\t20200101\tX\t\t\n"
    mouse = row.format("Pah", "taxon:10090|taxon:9606")
    content = load(mouse + row.format("OTC", "taxon:9606|taxon:562"))
    assert content.values("Gene", "id") == [("OTC",)]
    assert content.left_out == {"gene of another species": 1}
    with pytest.raises(InputError, match=r"another species \(taxon:10090"):
        load(mouse)
