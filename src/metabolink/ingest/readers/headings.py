"""The headings by which the columns of a user's table are recognised."""


def _headings(*nouns: str, endings: tuple[str, ...] = ("", "s", " name")) -> list[str]:
    return [noun + ending for noun in nouns for ending in endings]


_ID_ENDINGS = (" id", "", " accession", " number", " no", " code")
# Each list runs from the surest heading to the least sure.
HMDB_IDS = [*_headings("hmdb", endings=_ID_ENDINGS), "accession"]
CHEBI_IDS = _headings("chebi", endings=_ID_ENDINGS)
PUBCHEM_IDS = [*_headings("pubchem", "pubchem compound", endings=_ID_ENDINGS), "pubchem cid", "cid"]
METABOLITE_IDS = [
    *HMDB_IDS,
    *_headings("metabolite", "compound", endings=(" id", " accession")),
    *_headings("inchikey", "kegg", "drugbank", "cas", endings=_ID_ENDINGS),
    "cas rn",
    *CHEBI_IDS,
    *PUBCHEM_IDS,
]
MEASURES = ["measure id", *_headings("measure", "biomarker")]
METABOLITE_NAMES = [*_headings("metabolite", "compound", "chemical"), *MEASURES[1:], "name"]
DISEASES = _headings("disease", "disorder", "condition", "phenotype", "diagnosis")
DISEASE_IDS = [*_headings("omim", "mim", "mesh", endings=_ID_ENDINGS), "disease id"]
DRUGS = ["drug id", *_headings("drug", "drug class", "drug category", "medication", "treatment")]
TARGETS = ["target", "target id"]  # as `export` writes them
LABELS = ["label", "known", "associated", "association", "interaction", "link"]
ALL = [*METABOLITE_IDS, *METABOLITE_NAMES, *DISEASES, *DISEASE_IDS, *DRUGS, *TARGETS]
