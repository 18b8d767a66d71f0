"""The headings by which the columns of a user's table are recognised."""


def _headings(*nouns: str, endings: tuple[str, ...] = ("", "s", " name")) -> list[str]:
    return [noun + ending for noun in nouns for ending in endings]


_ID_ENDINGS = (" id", "", " ids", " accession", " number", " no", " code")
# Each list runs from the surest heading to the least sure.
HMDB_IDS = [*_headings("hmdb", "group hmdb", endings=_ID_ENDINGS), "accession"]
CHEBI_IDS = _headings("chebi", endings=_ID_ENDINGS)
PUBCHEM_IDS = [*_headings("pubchem", "pubchem compound", endings=_ID_ENDINGS), "pubchem cid", "cid"]
METABOLITE_IDS = [
    *HMDB_IDS,
    *_headings("metabolite", "compound", endings=(" id", " accession")),
    *_headings("inchikey", "kegg", "drugbank", "cas", endings=_ID_ENDINGS),
    "cas rn",
    *CHEBI_IDS,
    *PUBCHEM_IDS,
    "database identifier",
]
MEASURES = ["measure id", *_headings("measure", "biomarker")]
METABOLITE_NAMES = [
    *_headings("metabolite", "compound", "chemical", "biochemical", "analyte"),
    "metabolite identification",
    *MEASURES[1:],
    "name",
]
DISEASES = _headings("disease", "disorder", "condition", "phenotype", "diagnosis")
MONDO_IDS = _headings("mondo", endings=_ID_ENDINGS)
ORPHANET_IDS = [*_headings("orphanet", "orpha", endings=_ID_ENDINGS), "orphacode"]
DISEASE_IDS = [
    *_headings("omim", "mim", "mesh", endings=_ID_ENDINGS),
    *MONDO_IDS,
    *ORPHANET_IDS,
    "disease id",
]
DRUGS = ["drug id", *_headings("drug", "drug class", "drug category", "medication", "treatment")]
TARGETS = ["target", "target id"]  # as `export` writes them
# Whether a row is a link. Under the second kind, + and - could as well be the link's direction.
LABELS = [
    *_headings("label", "class label", "true label", "link label", endings=("", "s")),
    *("known", "associated", "linked", "truth", "ground truth", "gold standard", "y true"),
    *(f"is {word}" for word in ("link", "linked", "known", "associated", "positive", "true")),
    *("is association", "has link", "has association", "known link", "known association"),
]
RELATIONS = _headings("association", "interaction", "link", "relation", endings=("", "s"))
# These are labels only where they hold nothing but yes and no.
POSSIBLE_LABELS = [
    *("y", "class", "target", "outcome", "status", "value", "result", "edge", "positive"),
    *("significant", "validated", "confirmed", "verified", "related"),
]
SAMPLES = _headings(
    "sample", "patient", "subject", "participant", "specimen", endings=(*_ID_ENDINGS, " name", "s")
) + _headings("sample", endings=(" barcode",))
ALL = [*METABOLITE_IDS, *METABOLITE_NAMES, *DISEASES, *DISEASE_IDS, *DRUGS, *TARGETS]
