from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metabolink.errors import InputError
from metabolink.formats import stream
from metabolink.ingest.readers import pair_tally

IMPLICATED = "Gene-IMPLICATED_IN-DiseaseTerm"
FULL = "GeneSymbol GeneID DiseaseName DiseaseID DirectEvidence InferenceScore PubMedIDs"
PROCESSES = "GOName GOID DiseaseName DiseaseID InferenceGeneQty"


def report(columns, *rows):
    lines = ["# Fields:", "# " + "\t".join(columns.split()), "#"]
    return "\n".join(lines + ["\t".join(map(str, row)) for row in rows]) + "\n"


def test_medic_keeps_hashes_and_quotes_inside_rows(load):
    content = load(
        report(
            "DiseaseName DiseaseID Definition AltDiseaseIDs ParentIDs Synonyms",
            ["A", "MESH:D000001", '"Small" (MIM#100800)', "OMIM:100800|DO:DOID:1", "MESH:C", ""],
            ["B's", "OMIM:100002", "", "", "MESH:D000001|MESH:C", "b|bee|b"],
            ["C", "nonsense", "", "", "", ""],
        )
    )
    assert content.values("DiseaseTerm", "definition", "alt_ids", "synonyms") == [
        ('"Small" (MIM#100800)', ["OMIM:100800", "DO:DOID:1"], None),
        (None, None, ["b", "bee"]),
    ]
    assert content.values("parent_rows", "term_id", "parent_id") == [
        ("MESH:D000001", "MESH:C"),
        ("OMIM:100002", "MESH:D000001"),
        ("OMIM:100002", "MESH:C"),
    ]
    assert content.left_out == {"no valid disease id": 1}


def test_the_full_file_gives_one_link_a_pair_and_counts_every_pair(load, sample):
    content = load(sample("ctd-genes-full"), inferred_genes=2)
    assert [tuple(row.values()) for row in content.rows[IMPLICATED]] == [
        ("AAA", "MESH:D000001", "marker/mechanism|therapeutic", ["13", "14", "17"], 7.25),
        ("DORF1", "OMIM:100002", "marker/mechanism", None, None),
        ("BBB", "MESH:D000001", None, None, 9.0),
    ]
    assert content.values("DiseaseTerm", "name", "gene_pair_count") == [
        ("First, Disease", 3),
        ("Second Disease", 1),
    ]
    assert content.values("Gene", "id", "ncbi_id") == [("AAA", "1"), ("BBB", "2"), ("DORF1", "4")]
    assert content.release == "2025-10-01"
    assert content.records == content.left_out.total() + len(content.rows[IMPLICATED])


def test_the_full_file_can_be_read_as_the_curated_one(load, sample):
    content = load(sample("ctd-genes-full"), "ctd-genes-curated")
    assert content.values(IMPLICATED, "start", "inference_score") == [
        ("AAA", None),
        ("DORF1", None),
    ]


gene_rows = st.tuples(st.integers(0, 20), st.integers(0, 3), st.none() | st.integers(1, 4))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(gene_rows, min_size=1, max_size=80), st.none() | st.integers(0, 4))
def test_the_full_file_in_any_order_agrees_with_counting_by_brute_force(load, rows, limit):
    genes, scores, expected = defaultdict(set), defaultdict(dict), {}
    lines = []
    for number, disease, score in rows:
        gene, term = f"G{number}", f"MESH:D{disease:06}"
        lines.append([gene, number, "D", term, "" if score else "therapeutic", score or "", ""])
        genes[term].add(gene)
        if score:
            scores[term][gene] = max(score, scores[term].get(gene, 0))
        else:
            expected[gene, term] = None
    for term, by_gene in scores.items():
        for gene, score in sorted(by_gene.items(), key=lambda item: (-item[1], item[0]))[:limit]:
            expected[gene, term] = score

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stream, "BLOCK_BYTES", 150)
        patch.setattr(pair_tally, "PRUNE_AFTER_ROWS", 3)
        content = load(report(FULL, *lines), inferred_genes=limit)
    found = content.values(IMPLICATED, "start", "end", "inference_score")
    assert {(gene, term): score for gene, term, score in found} == expected
    counts = dict(content.values("DiseaseTerm", "id", "gene_pair_count"))
    assert counts == {term: len(members) for term, members in genes.items()}


@pytest.mark.parametrize("has_inferred", [False, True])
def test_chemicals_give_one_row_for_each_kind_of_evidence(load, has_inferred):
    columns = "ChemicalName ChemicalID CasRN DiseaseName DiseaseID DirectEvidence PubMedIDs"
    rows = [
        ["Urea", "D1", "57-13-6", "A", "MESH:D000001", "marker/mechanism", "1|2"],
        ["Urea", "D1", "57-13-6", "A", "MESH:D000001", "therapeutic", "3"],
        ["Tar", "D2", "", "A", "MESH:D000001", "marker/mechanism|therapeutic", ""],
    ]
    if has_inferred:
        columns += " InferenceGeneSymbol InferenceScore"
        rows = [[*row, "", ""] for row in rows]
        rows.append(["Urea", "D1", "57-13-6", "B", "MESH:D000002", "", "4", "AAA", 3.5])
    content = load(report(columns, *rows))
    assert content.values("chemical_rows", "name", "cas", "direct_evidence", "pubmed_ids") == [
        ("Urea", "57-13-6", "marker/mechanism", ["1", "2"]),
        ("Urea", "57-13-6", "therapeutic", ["3"]),
        ("Tar", None, "marker/mechanism", None),
        ("Tar", None, "therapeutic", None),
    ]
    assert content.values("DiseaseTerm", "id") == [("MESH:D000001",)]


def test_a_process_that_rests_on_chemicals_alone_is_left_out(load):
    content = load(
        report(
            PROCESSES,
            ["urea cycle", "GO:0000050", "A", "MESH:D000001", 2],
            ["sleep", "GO:0030431", "A", "MESH:D000001", 0],
        )
    )
    assert content.values("GOTerm-INVOLVED_IN-DiseaseTerm", "start") == [("GO:0000050",)]
    assert content.left_out == {"inferred through chemicals alone": 1}


@pytest.mark.parametrize(
    ("ending", "aspect"), [("activity", "molecular functions"), ("complex", "cellular components")]
)
def test_the_other_parts_of_go_are_refused(load, ending, aspect):
    rows = [[f"kinase {n} {ending}", f"GO:{n:07}", "A", "MESH:D000001", 1] for n in range(5)]
    for kind in (None, "ctd-go"):
        with pytest.raises(InputError, match=aspect):
            load(report(PROCESSES, *rows), kind)


def test_a_broken_row_is_reported_with_its_line(load, monkeypatch):
    monkeypatch.setattr(stream, "BLOCK_BYTES", 200)
    rows = [["G", 1, "D", "MESH:D000001", "", 2, ""]] * 30
    with pytest.raises(InputError, match="line 34: expected 7 cells, found 2"):
        load(report(FULL, *rows, ["G", 1], *rows))
    with pytest.raises(InputError, match="line 33: expected 7 cells, found 4"):
        load(report(FULL, *rows)[:-8])


def test_a_process_with_a_blank_gene_count_rests_on_chemicals(load):
    rows = [["a", f"GO:000000{n}", "A", "MESH:D000001", count] for n, count in enumerate(["", 10])]
    content = load(report(PROCESSES, *rows))
    assert content.values("GOTerm-INVOLVED_IN-DiseaseTerm", "start") == [("GO:0000001",)]
    assert content.left_out == {"inferred through chemicals alone": 1}


@pytest.mark.parametrize("kind", [None, "ctd-genes-full"])
def test_an_export_from_the_batch_query_is_not_the_whole_file(load, kind):
    header = "# Input,DiseaseName,DiseaseID,GeneSymbol,GeneID,DirectEvidence,InferenceScore\n"
    with pytest.raises(InputError, match="batch query"):
        load(header + "pah,A,MESH:D000001,PAH,5053,,3.5\n", kind)
