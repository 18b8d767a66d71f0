"""The demo's rare diseases, in the layouts of Mondo, HPO and dIEM's library.

The MONDO and HP numbers are made up, apart from the root of HPO's chemical branch.
"""

from __future__ import annotations

from collections.abc import Iterable

from metabolink.ingest.demo_files.facts import NOTICE, facts, items

_METABOLISM = "Abnormality of metabolism/homeostasis"
_ROOT = "Phenotypic abnormality"


def _obo(ontology: str, terms: Iterable[list[str]]) -> str:
    header = ["format-version: 1.2", "data-version: demo", f"remark: {NOTICE}"]
    stanzas = [[*header, f"ontology: {ontology}"], *(["[Term]", *term] for term in terms)]
    return "\n\n".join("\n".join(stanza) for stanza in stanzas) + "\n"


def _lines(delimiter: str, rows: Iterable[Iterable[str]]) -> str:
    return "".join(delimiter.join(row) + "\n" for row in rows)


def mondo() -> str:
    return _obo(
        "mondo",
        (
            [f"id: MONDO:99{number:05}", f"name: {disease['name']}"]
            + [f'def: "{definition}" []' for definition in items(disease["definition"])]
            + [f'synonym: "{synonym}" EXACT []' for synonym in items(disease["synonyms"])]
            + [
                f'xref: {xref} {{source="MONDO:equivalentTo"}}'
                for xref in (f"OMIM:{disease['omim_id']}", *items(disease["other_ids"]))
            ]
            for number, disease in enumerate(facts("rare_diseases"), 1)
        ),
    )


def _parents() -> dict[str, str | None]:
    """Each phenotype's parent. Whatever is in no organ's group is chemical."""
    parents: dict[str, str | None] = {_ROOT: None, _METABOLISM: _ROOT}
    for group in facts("phenotypes"):
        parents |= {group["name"]: _ROOT} | dict.fromkeys(items(group["members"]), group["name"])
    for disease in facts("rare_diseases"):
        for phenotype in items(disease["phenotypes"]):
            parents.setdefault(phenotype, _METABOLISM)
    return parents


def _phenotype_ids() -> dict[str, str]:
    made_up = {name: f"HP:99{number:05}" for number, name in enumerate(_parents(), 1)}
    return made_up | {_METABOLISM: "HP:0001939"}


def phenotype_ontology() -> str:
    ids = _phenotype_ids()
    return _obo(
        "hp",
        (
            [f"id: {ids[name]}", f"name: {name}", *([f"is_a: {ids[parent]}"] if parent else [])]
            for name, parent in _parents().items()
        ),
    )


def phenotype_annotations() -> str:
    ids = _phenotype_ids()
    rows = [["database_id", "disease_name", "qualifier", "hpo_id", "frequency", "aspect"]]
    rows += [
        [f"OMIM:{disease['omim_id']}", disease["name"], "", ids[phenotype], "", "P"]
        for disease in facts("rare_diseases")
        for phenotype in items(disease["phenotypes"])
    ]
    return f"#description: {NOTICE}\n" + _lines("\t", rows)


def disease_genes() -> str:
    rows = [["ncbi_gene_id", "gene_symbol", "disease_id"]]
    rows += [
        [*reversed(gene.split(":")), f"OMIM:{disease['omim_id']}"]
        for disease in facts("rare_diseases")
        for gene in items(disease["genes"])
    ]
    return f"#description: {NOTICE}\n" + _lines("\t", rows)


def biomarker_library() -> str:
    rows = [
        {
            "Disease": row["disease"],
            "OMIM": row["omim_id"],
            "Gene": row["gene"],
            "Incidence": "NA",
            "Metabolite": row["metabolite"],
            "HMDB.code": "NA",
            "Biomarker_PathwayPosition_BodyFluid": row["position"],
            "Change": "Decrease" if row["weight"].startswith("-") else "Increase",
            "Total_Weight": row["weight"],
            "Dispensability": "Indispensable" if row["indispensable"] else "Dispensable",
        }
        for row in facts("biomarkers")
    ]
    return f"{NOTICE}\n" + _lines(";", [rows[0].keys(), *(row.values() for row in rows)])
