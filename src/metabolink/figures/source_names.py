"""The sources as pages and plots name them."""

# By source: the name that readers know it by, and what it gives.
SOURCES = {
    "hmdb": ("HMDB", "Metabolites, with their diseases, proteins and pathways"),
    "diem": ("dIEM", "Expected biomarkers of inborn errors of metabolism"),
    "atlas": ("Atlas", "Links between drug classes and NMR measures"),
    "human-gem": ("Human-GEM", "Reactions and their genes"),
    "mondo": ("Mondo", "Names and identities of diseases"),
    "medic": ("MEDIC", "CTD's vocabulary of diseases"),
    "mesh-descriptors": ("MeSH", "Disease terms"),
    "mesh-supplements": ("MeSH", "Terms of rare diseases"),
    "mesh-trees": ("MeSH", "The hierarchy of disease terms"),
    "hpo": ("HPO", "The ontology of phenotypes"),
    "hpo-annotations": ("HPO", "Phenotypes and markers of diseases"),
    "hpo-genes": ("HPO", "Genes of diseases"),
    "go": ("GO", "The ontology of genes' functions"),
    "go-annotations": ("GO", "Functions of human genes"),
    "ctd-genes-curated": ("CTD", "Curated genes of diseases"),
    "ctd-genes-full": ("CTD, full", "Curated and inferred genes of diseases"),
    "ctd-go": ("CTD", "Biological processes of diseases"),
    "ctd-chemicals": ("CTD", "Curated chemicals of diseases"),
}


def source_name(source: str) -> str:
    """A user's table keeps the name that it was loaded under."""
    return SOURCES[source][0] if source in SOURCES else source
