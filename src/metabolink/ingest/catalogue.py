"""Where each source is published, and on what terms."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Copy:
    """Where someone other than the publisher offers the file."""

    owner: str
    address: str


@dataclass(frozen=True)
class Publication:
    title: str
    address: str  # `{year}` stands for MeSH's edition
    file_name: str
    megabytes: float  # roughly, as downloaded
    licence: str
    limits_sharing: bool
    citation: str
    by_default: bool = True  # fetched when no source is named
    sha256: str | None = None  # for a file that never changes
    copy: Copy | None = None  # tried if the publisher's own cannot be had


def _ctd(title: str, report: str, megabytes: float, by_default: bool = True) -> Publication:
    return Publication(
        title=f"CTD {title}",
        address=f"https://ctdbase.org/reports/CTD_{report}.tsv.gz",
        file_name=f"CTD_{report}.tsv.gz",
        megabytes=megabytes,
        licence="All rights reserved; cite and notify CTD (https://ctdbase.org/about/legal.jsp)",
        limits_sharing=True,
        citation="Davis et al., Comparative Toxicogenomics Database, https://ctdbase.org",
        by_default=by_default,
    )


def _mesh(title: str, path: str, name: str, megabytes: float, by_default: bool) -> Publication:
    return Publication(
        title=f"MeSH {title}",
        address=f"https://nlmpubs.nlm.nih.gov/projects/mesh/{path}",
        file_name=name,
        megabytes=megabytes,
        licence="Free to use; credit the U.S. National Library of Medicine",
        limits_sharing=False,
        citation="Medical Subject Headings, courtesy of the U.S. National Library of Medicine",
        by_default=by_default,
    )


def _go(title: str, address: str, megabytes: float) -> Publication:
    return Publication(
        title=title,
        address=address,
        file_name=address.rpartition("/")[2],
        megabytes=megabytes,
        licence="CC BY 4.0",
        limits_sharing=False,
        citation="The Gene Ontology Consortium, https://geneontology.org",
    )


CATALOGUE: dict[str, Publication] = {
    "hmdb": Publication(
        title="HMDB metabolites",
        address="https://hmdb.ca/system/downloads/current/hmdb_metabolites.zip",
        file_name="hmdb_metabolites.zip",
        megabytes=950,
        licence="Free for non-commercial use; cite HMDB (https://hmdb.ca/about)",
        limits_sharing=True,
        citation="Wishart et al., Human Metabolome Database, https://hmdb.ca",
        copy=Copy("OmniPath", "https://rescued.omnipathdb.org/hmdb_metabolites.zip"),
    ),
    "medic": _ctd("disease vocabulary (MEDIC)", "diseases", 2),
    # The descriptors hold the same hierarchy, and the text edition ends with 2025.
    "mesh-trees": _mesh("trees", "2025/meshtrees/mtrees2025.bin", "mtrees2025.bin", 3, False),
    # The saved names have no year, so that a new edition replaces the last.
    "mesh-descriptors": _mesh(
        "descriptors", "MESH_FILES/xmlmesh/desc{year}.gz", "mesh_descriptors.xml.gz", 20, True
    ),
    "mesh-supplements": _mesh(
        "supplements", "MESH_FILES/xmlmesh/supp{year}.gz", "mesh_supplements.xml.gz", 50, True
    ),
    "go": _go("Gene Ontology", "https://purl.obolibrary.org/obo/go/go-basic.obo", 30),
    "go-annotations": _go(
        "GO annotations of human genes",
        "https://current.geneontology.org/annotations/gaf/HUMAN-uniprot.gaf.gz",
        15,
    ),
    "ctd-genes-curated": _ctd("curated gene-disease links", "curated_genes_diseases", 1),
    "ctd-genes-full": _ctd(
        "curated and inferred gene-disease links", "genes_diseases", 3200, False
    ),
    "ctd-go": _ctd(
        "biological processes of diseases",
        "Phenotype-Disease_biological_process_associations",
        50,
    ),
    "ctd-chemicals": _ctd("curated chemical-disease links", "curated_chemicals_diseases", 2),
    "atlas": Publication(
        title="Drug-metabolite atlas",
        address="https://raw.githubusercontent.com/chonghua-1983/ILMF/"
        "c4ded654cd4119c1c514137054df070ba33f09a4/met_drug.mat",
        file_name="met_drug.mat",
        megabytes=0.2,
        licence="No licence known; ask its authors before passing it on",
        limits_sharing=True,
        citation="Liu et al. 2020, doi:10.1038/s41591-019-0722-x; Kurilshikov et al. 2019; "
        "matrices by Ma et al. 2021",
        sha256="aa9a8bd3a7bc512c90722fc0a2b2eaf4fea8c23b2cce8eaae48d910e6360e21d",
    ),
}
