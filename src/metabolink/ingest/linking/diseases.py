"""MAPS_TO: from a disease, as a source of links names it, to a term of the vocabulary."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.names.entities import Match, term_resolver
from metabolink.names.identifiers import disease_id
from metabolink.names.twins import Identity, Twins, find_twins
from metabolink.store.schema import CATALOGUES, VOCABULARY, needs
from metabolink.store.source_tables import LINKING, USER, Key, Store
from metabolink.store.tables import table_of_rows, tuples

MAPS_TO = "Disease-MAPS_TO-DiseaseTerm"
METHODS = ("user", "mesh", "name", "synonym", "mondo", "omim")  # in order of precedence


def map_to_terms(store: Store) -> dict[Key, pa.Table]:
    terms = store.nodes("DiseaseTerm")
    known = set(terms["id"].to_pylist())
    diseases = store.nodes("Disease").to_pylist()
    corrected = {node: term for node, term, _ in corrections(store, diseases)}
    links = {
        disease["id"]: {"end": corrected[disease["id"]], "method": "user"}
        for disease in diseases
        if corrected.get(disease["id"]) in known
    }
    # Terms that only CTD's association files name have no place in the hierarchy: a last resort.
    vocabularies = pa.array(needs("disease")[VOCABULARY])
    in_vocabulary = pc.is_in(pc.list_element(terms["sources"], 0), vocabularies)
    for candidates in (terms.filter(in_vocabulary), terms.filter(pc.invert(in_vocabulary))):
        left = [d for d in diseases if d["id"] not in links and d["id"] not in corrected]
        links |= _map(left, candidates)
    rows = [{"start": disease} | links[disease] for disease in sorted(links)]
    return {(LINKING, MAPS_TO): table_of_rows(MAPS_TO, rows)}


def twins_in_tables(store: Store) -> Twins:
    """What `store.mappings.twins_in_graph` finds once the graph is written."""
    mapped = {link["start"]: link for link in store.table(LINKING, MAPS_TO).to_pylist()}
    columns = ("id", "omim_id", "sources", "twin_of", "mondo_id")
    identities = []
    for one, omim_id, sources, twin_of, mondo_id in tuples(store.nodes("Disease"), *columns):
        link = {} if _is_catalogue_entry(sources) else mapped.get(one, {})
        term = link.get("end"), link.get("method")
        identities.append(Identity(one, omim_id, *term, "hmdb" in sources, twin_of, mondo_id))
    return find_twins(identities)


def corrections(store: Store, diseases: list[dict[str, Any]]) -> list[tuple[str, str | None, str]]:
    """Each correction's disease, its term, and the id that it was made under.

    One made under an id that has since been merged comes first, so that the node's own wins.
    """
    rows = store.table(USER, "correction_rows").to_pylist()
    nodes = {disease["id"]: disease["id"] for disease in diseases}
    if any(row["disease_id"] not in nodes for row in rows):
        for disease in diseases:
            for former in [*(disease["alt_ids"] or ()), *map(disease_id, disease["aliases"] or ())]:
                nodes.setdefault(former, disease["twin_of"] or disease["id"])
    found = [
        (nodes.get(r["disease_id"], r["disease_id"]), r["term_id"], r["disease_id"]) for r in rows
    ]
    return sorted(found, key=lambda correction: correction[0] == correction[2])


def _map(diseases: list[dict[str, Any]], terms: pa.Table) -> dict[str, dict[str, Any]]:
    keys = {disease["id"]: _keys(disease) for disease in diseases}
    matches = term_resolver(terms).match_all({text for texts in keys.values() for text in texts})
    links = {}
    for disease, texts in keys.items():
        by_mesh, by_name, by_mondo, by_omim = (matches[text] for text in texts)
        name_method = by_name.tier if by_name.tier in METHODS else None
        found = (("mesh", by_mesh), (name_method, by_name), ("mondo", by_mondo), ("omim", by_omim))
        for method, match in found:
            if method and (term := _only(match)):
                other = _only(by_omim) if _only(by_omim) != term else None
                links[disease] = {"end": term, "method": method, "omim_term_id": other}
                break
    return links


def _keys(disease: dict[str, Any]) -> tuple[str, str, str, str]:
    """Its own MeSH id, its name, Mondo's MeSH id, and its OMIM id. A catalogue's ids suffice."""
    from_mondo = (i for i in disease["alt_ids"] or () if i.startswith("MESH:"))
    return (
        disease["mesh_id"] or "",
        "" if _is_catalogue_entry(disease["sources"]) else disease["name"],
        next(from_mondo, ""),
        f"OMIM:{disease['omim_id']}" if disease["omim_id"] else "",
    )


def _is_catalogue_entry(sources: list[str]) -> bool:
    return set(sources) <= set(CATALOGUES)


def _only(match: Match) -> str | None:
    return match.entities[0].id if len(match.entities) == 1 else None
