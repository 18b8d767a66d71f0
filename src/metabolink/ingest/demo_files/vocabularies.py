"""The demo's disease terms, genes and processes, in the layouts of CTD and GO.

No PubMed id is given, and no NCBI, UniProt or chemical id.
"""

from __future__ import annotations

from collections.abc import Iterable

from metabolink.ingest.demo_files.facts import NOTICE, facts, items


def _report(columns: str, rows: Iterable[dict[str, str]]) -> str:
    names = columns.split()
    lines = [f"# {NOTICE}", "#", "# Fields:", "# " + "\t".join(names), "#"]
    lines += ["\t".join(row.get(name, "") for name in names) for row in rows]
    return "\n".join(lines) + "\n"


def _disease(term: dict[str, str]) -> dict[str, str]:
    return {"DiseaseName": term["name"], "DiseaseID": term["id"]}


def _tree_numbers(terms: list[dict[str, str]]) -> dict[str, list[str]]:
    """Positions in this small tree, which are not MeSH's own. Parents are listed first."""
    numbers = {terms[0]["id"]: ["C"]}
    for row, term in enumerate(terms[1:], 1):
        numbers[term["id"]] = [
            f"C{row:02}" if above == "C" else f"{above}.{row:03}"
            for parent in items(term["parent"])
            for above in numbers[parent]
        ]
    return numbers


def medic() -> str:
    terms, diseases = facts("terms"), facts("diseases")
    numbers = _tree_numbers(terms)
    return _report(
        "DiseaseName DiseaseID AltDiseaseIDs Definition ParentIDs TreeNumbers ParentTreeNumbers "
        "Synonyms SlimMappings",
        (
            _disease(term)
            | {
                "AltDiseaseIDs": "|".join(
                    f"OMIM:{row['omim_id']}" for row in diseases if row["term"] == term["id"]
                ),
                "ParentIDs": term["parent"],
                "TreeNumbers": "|".join(numbers[term["id"]]),
                "Synonyms": term["synonyms"],
            }
            for term in terms
        ),
    )


def curated_genes() -> str:
    return _report(
        "GeneSymbol GeneID DiseaseName DiseaseID DirectEvidence OmimIDs PubMedIDs",
        (
            _disease(term) | {"GeneSymbol": gene, "DirectEvidence": "marker/mechanism"}
            for term in facts("terms")
            for gene in term["genes"].split()
        ),
    )


def disease_processes() -> str:
    processes = facts("processes")
    return _report(
        "GOName GOID DiseaseName DiseaseID InferenceChemicalQty InferenceChemicalNames "
        "InferenceGeneQty InferenceGeneSymbols",
        (
            _disease(term)
            | {
                "GOName": process["name"],
                "GOID": process["id"],
                "InferenceChemicalQty": "0",
                "InferenceGeneQty": str(len(shared)),
                "InferenceGeneSymbols": "|".join(sorted(shared)),
            }
            for term in facts("terms")
            for process in processes
            if (shared := set(term["genes"].split()) & set(process["genes"].split()))
        ),
    )


def curated_chemicals() -> str:
    terms = {term["id"]: term for term in facts("terms")}
    cas = {metabolite["name"]: metabolite["cas"] for metabolite in facts("metabolites")}
    return _report(
        "ChemicalName ChemicalID CasRN DiseaseName DiseaseID DirectEvidence PubMedIDs",
        (
            _disease(terms[row["term"]])
            | {
                "ChemicalName": row["name"],
                "CasRN": cas[row["name"]],
                "DirectEvidence": row["evidence"],
            }
            for row in facts("chemicals")
        ),
    )


def ontology() -> str:
    lines = ["format-version: 1.2", "data-version: demo", f"remark: {NOTICE}", "ontology: go"]
    for process in facts("processes"):
        lines += ["", "[Term]", f"id: {process['id']}", f"name: {process['name']}"]
        lines += ["namespace: biological_process"]
        lines += [f"is_a: {parent}" for parent in items(process["parent"])]
    return "\n".join(lines) + "\n"


def gene_annotations() -> str:
    lines = ["!gaf-version: 2.2", f"!{NOTICE}"]
    for process in facts("processes"):
        for gene in process["genes"].split():
            cells = ["demo", gene, gene, "involved_in", process["id"], "demo:demo", "NAS", "", "P"]
            cells += ["", "", "protein", "taxon:9606", "20000101", "demo", "", ""]
            lines.append("\t".join(cells))
    return "\n".join(lines) + "\n"
