"""Human-GEM's workbook, and how its compounds find their metabolites."""

import io

import openpyxl
import pytest

from metabolink.errors import InputError
from metabolink.graphml.mechanism.effects import gene_effects
from metabolink.ingest.sources.human_gem import gene_shares
from metabolink.names.entities import metabolite_resolver
from metabolink.names.network_compounds import MOST_SPECIES, acyl_forms, match_compounds
from metabolink.store.reactions import read_reactions
from metabolink.store.tables import table_of_rows


def workbook(*reactions, genes=("NAME", "MIRIAM", "SHORT NAME")):
    sheets = {
        "RXNS": [("#", "ID", "EQUATION", "GENE ASSOCIATION"), *((None, *r) for r in reactions)],
        "METS": [("NAME", "MIRIAM"), *[("a", "hmdb/HMDB00001;chebi/CHEBI:2;sbo/SBO:3")] * 2],
        "GENES": [genes, ("ENSG1", "ensembl/ENSG1;ncbigene/2629", "Gba"), ("ENSG2", "", "PSAP")],
    }
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def test_equations_are_read_with_coefficients_brackets_and_compartments(load):
    equation = "2 H+[c] + [protein]-L-serine[c] <=> 1e-06 3-oxo acid (a + b)[m] + 2 H+[m]"
    content = load(workbook(("R1", equation, "ENSG1 or ENSG2"), ("R2", "a[e] <=> ", None)))
    assert content.values("Reaction", "substrates", "products", "compartments", "reversible") == [
        (["H+", "[protein]-L-serine"], ["3-oxo acid (a + b)", "H+"], ["c", "m"], True)
    ]
    assert content.left_out == {"exchange with the surroundings": 1}
    assert content.values("Gene", "id", "ncbi_id") == [("GBA", "2629"), ("PSAP", None)]
    assert content.values("Gene-CATALYSES-Reaction", "start", "share")[0] == ("GBA", 0.5)
    assert content.values("compound_rows", "hmdb_ids", "other_ids") == [
        (["HMDB00001"], ["CHEBI:2"])
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (workbook(("R1", "a[c] -> b[c]", None)), "R1 cannot be read"),
        (workbook(("R1", "a => b", None)), "R1 cannot be read"),
        (workbook(("R1", "a[c] => b[c]", "ENSG1 or")), "R1 cannot be read"),
        (workbook(("R1", "a[c] => b[c]", None), genes=("NAME",)), "GENES with the column SHORT"),
        (workbook(), "no records"),
    ],
    ids=["arrow", "compartment", "rule", "column", "empty"],
)
def test_a_damaged_workbook_is_refused_with_the_place(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_isoenzymes_share_a_reaction_and_subunits_each_carry_it():
    assert gene_shares("A and B") == {"A": 1, "B": 1}
    assert gene_shares("(A and B) or (A and C)") == {"A": 1, "B": 0.5, "C": 0.5}


def metabolites(*records):
    rows = [{"name": r} if isinstance(r, str) else r for r in records]
    numbered = [{"id": f"HMDB{n:07}"} | row for n, row in enumerate(rows, 1)]
    return table_of_rows("Metabolite", numbered), {row["id"]: row["name"] for row in numbered}


def matched(name, *records, formula=None, hmdb_ids=()):
    table, names = metabolites(*records)
    compound = {"name": name, "formula": formula, "hmdb_ids": list(hmdb_ids), "other_ids": []}
    return [
        names[one] for one in match_compounds([compound], metabolite_resolver(table)).get(name, [])
    ]


def test_a_cross_reference_counts_unless_the_formulas_disagree():
    records = {"name": "Urea", "formula": "CH4N2O"}, {"name": "Citric acid", "formula": "C6H8O7"}
    assert matched("citrate", *records, formula="C6H5O7", hmdb_ids=["HMDB00001"]) == ["Citric acid"]
    assert matched("carbamide", *records, formula="CH4N2O", hmdb_ids=["HMDB00001"]) == ["Urea"]


def test_a_loose_name_counts_only_if_one_record_has_it():
    assert matched("O-propanoylcarnitine", "Propionylcarnitine") == ["Propionylcarnitine"]
    assert matched("(R)-xyzate", "L-Xyzic acid", "D-Xyzic acid") == []


def test_a_pool_stands_for_its_commonest_species():
    records = "GlcCer(d18:1/26:1(17Z))", "GlcCer(d18:1/16:0)", "Glucosylceramide", "Cer(d18:1/16:0)"
    assert matched("glucosylceramide pool", *records) == list(records[2::-1])
    assert matched("GM2A-GM2", "Ganglioside GM2 (d18:1/16:0)", "Ganglioside GM3 (d18:1/16:0)") == [
        "Ganglioside GM2 (d18:1/16:0)"
    ]
    found = matched(
        "PC-LD pool", "PC(P-16:0/16:0)", *(f"PC(16:0/{n}:0)" for n in range(60, 10, -1))
    )
    assert (len(found), found[0]) == (MOST_SPECIES, "PC(16:0/16:0)")


def test_an_acyl_coa_is_seen_as_its_acid_ester_and_conjugate():
    table, names = metabolites("Glutaric acid", "Glutarylcarnitine", "Glutarylglycine", "Glycine")
    forms = acyl_forms(["glutaryl-CoA", "glycine"], {}, metabolite_resolver(table))
    assert list(forms) == ["glutaryl-CoA"]
    assert {names[one]: form for one, form in forms["glutaryl-CoA"].items()} == {
        "Glutaric acid": "free acid",
        "Glutarylcarnitine": "carnitine ester",
        "Glutarylglycine": "glycine conjugate",
    }


def test_reactions_find_their_metabolites_in_either_order_and_go_when_forgotten(
    local_kg, demo_files
):
    local_kg.ingest(demo_files / "demo_reactions.xlsx")
    local_kg.ingest(demo_files / "demo_hmdb.xml")
    made = "MATCH (:Gene {id: 'PAH'})-[:CATALYSES]->()-[:PRODUCES]->(m) RETURN m.name AS name"
    assert set(local_kg.query(made)["name"]) == {"L-Tyrosine", "Water"}
    effect = gene_effects(read_reactions(local_kg.graph), "GCDH")["HMDB0013130"]
    assert (effect.sign, effect.form) == (1, "carnitine ester")
    local_kg.forget("human-gem")
    assert local_kg.query("MATCH (r:Reaction) RETURN r.id").empty
