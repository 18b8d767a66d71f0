"""One gene, one node, whatever its symbol was; and the genes of a group of diseases."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import pyarrow as pa

from metabolink.names.concepts import Vocabulary
from metabolink.store.tables import tuples

# A disease takes the genes that over this share of its subtypes have: GBA1 for Gaucher disease.
SHARE_OF_SUBTYPES = 0.5
FEWEST_SUBTYPES = 2  # a common disease may have one rare inherited form, and no other subtype


def renamed_genes(claims: Mapping[str, pa.Table]) -> dict[str, dict[str, str]]:
    """For each source, its symbols that give way to another. `claims` are in order of precedence.

    The first source with a gene's NCBI id names it. A source without such ids, as HMDB is, takes
    the id that the others give its symbol, or else its protein. A symbol that no source gives any
    id goes to the one gene that lists it as a synonym.
    """
    columns = ["id", "ncbi_id", "uniprot_id"]
    genes = {source: sorted(tuples(table, *columns)) for source, table in claims.items()}
    everyone = [gene for of_source in genes.values() for gene in of_source]
    symbol_of: dict[str, str] = {}
    ids_of_symbol: dict[str, set[str]] = defaultdict(set)
    ids_of_protein: dict[str, set[str]] = defaultdict(set)
    proteins_of_symbol: dict[str, set[str]] = defaultdict(set)
    for symbol, ncbi_id, _ in everyone:
        if ncbi_id:
            symbol_of.setdefault(ncbi_id, symbol)
            ids_of_symbol[symbol].add(ncbi_id)
    for symbol, ncbi_id, protein in everyone:
        if protein:
            ids_of_protein[protein] |= {ncbi_id} if ncbi_id else ids_of_symbol[symbol]
            proteins_of_symbol[symbol].add(protein)
    successors = _successors(claims.values())

    def current(symbol: str, ncbi_id: str | None = None, protein: str | None = None) -> str:
        proteins = {protein} if protein else proteins_of_symbol[symbol]
        ids = {ncbi_id} if ncbi_id else ids_of_symbol[symbol]
        if not (ids or proteins) and symbol in successors:
            return current(successors[symbol])
        ids = ids or {one for protein in proteins for one in ids_of_protein[protein]}
        return symbol_of[min(ids)] if len(ids) == 1 else symbol

    return {
        source: {gene[0]: now for gene in of_source if (now := current(*gene)) != gene[0]}
        for source, of_source in genes.items()
    }


def _successors(tables: Iterable[pa.Table]) -> dict[str, str]:
    """For each synonym that only one gene lists, and that is not such a gene itself, that gene."""
    genes = (gene for table in tables for gene in tuples(table, "id", "aliases"))
    listed = {symbol: synonyms for symbol, synonyms in genes if synonyms}
    listers = defaultdict(set)
    for symbol, synonyms in listed.items():
        for synonym in synonyms:
            listers[synonym].add(symbol)
    return {old: min(of) for old, of in listers.items() if len(of) == 1 and old not in listed}


def genes_from_subtypes(
    diseases: pa.Table, genes: Mapping[str, Sequence[str]], mondo: Vocabulary
) -> list[tuple[str, str]]:
    """(gene, disease) for the diseases that have no gene, but whose twin or subtypes have."""
    rows = diseases.select(["id", "mondo_id", "twin_of"]).to_pylist()
    of_subtypes = defaultdict(list)
    for disease in rows:
        if disease["id"] in genes and disease["mondo_id"]:
            for ancestor in mondo.ancestors(disease["mondo_id"]):
                of_subtypes[ancestor].append(set(genes[disease["id"]]))
    pairs = set()
    for disease in rows:
        if disease["id"] in genes:
            continue
        subtypes = of_subtypes.get(disease["mondo_id"], [])
        counts = Counter(gene for subtype in subtypes for gene in subtype)
        needed = max(FEWEST_SUBTYPES, int(SHARE_OF_SUBTYPES * len(subtypes)) + 1)
        shared = [gene for gene, count in counts.items() if count >= needed]
        pairs |= {(gene, disease["id"]) for gene in genes.get(disease["twin_of"], shared)}
    return sorted(pairs)
