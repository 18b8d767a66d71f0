"""The demo's example: inborn errors of metabolism and a few drug classes.

It is a model-written illustration from textbook knowledge, not reference data. The TSV files
here hold the facts; this package writes them out in the publishers' formats. Some true links are
left out, for the models to find:

- cortisol in 21-hydroxylase deficiency
- tyrosine in phenylketonuria
- alpha-ketoisovaleric acid in maple syrup urine disease
- acetoacetic acid in HMG-CoA lyase deficiency
- 2-methylcitric acid in methylmalonic acidemia
- suberic acid in MCAD deficiency
- orotic acid in citrullinemia
- pyruvate under metformin
"""

from __future__ import annotations

from pathlib import Path


def write_demo_files(folder: Path) -> None:
    """Write one file for each source, with the same bytes every time."""
    from metabolink.ingest.demo_files import atlas, hmdb, human_gem, rare_diseases, vocabularies

    files = {
        "demo_hmdb.xml": hmdb.metabolites_xml().encode(),
        "demo_medic.tsv": vocabularies.medic().encode(),
        "demo_ctd_genes.tsv": vocabularies.curated_genes().encode(),
        "demo_ctd_go.tsv": vocabularies.disease_processes().encode(),
        "demo_ctd_chemicals.tsv": vocabularies.curated_chemicals().encode(),
        "demo_go.obo": vocabularies.ontology().encode(),
        "demo_annotations.gaf": vocabularies.gene_annotations().encode(),
        "demo_mondo.obo": rare_diseases.mondo().encode(),
        "demo_hp.obo": rare_diseases.phenotype_ontology().encode(),
        "demo_phenotype.hpoa": rare_diseases.phenotype_annotations().encode(),
        "demo_genes_to_phenotype.txt": rare_diseases.disease_genes().encode(),
        "demo_diem.csv": rare_diseases.biomarker_library().encode(),
        "demo_atlas.mat": atlas.matlab_file(),
        "demo_reactions.xlsx": human_gem.workbook(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
