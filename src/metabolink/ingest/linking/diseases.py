"""MAPS_TO: from a disease, as a source of links names it, to a term of the vocabulary."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.names.entities import Match, term_resolver
from metabolink.store.schema import VOCABULARY, needs
from metabolink.store.source_tables import LINKING, USER, Key, Store
from metabolink.store.tables import table_of_rows, tuples

MAPS_TO = "Disease-MAPS_TO-DiseaseTerm"
METHODS = ("user", "mesh", "name", "synonym", "omim")  # in order of precedence


def map_to_terms(store: Store) -> dict[Key, pa.Table]:
    terms = store.nodes("DiseaseTerm")
    known = set(terms["id"].to_pylist())
    corrected = dict(tuples(store.table(USER, "correction_rows")))
    diseases = store.nodes("Disease").to_pylist()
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


def _map(diseases: list[dict[str, Any]], terms: pa.Table) -> dict[str, dict[str, Any]]:
    keys = {
        d["id"]: (d["mesh_id"] or "", d["name"], f"OMIM:{d['omim_id']}" if d["omim_id"] else "")
        for d in diseases
    }
    matches = term_resolver(terms).match_all({text for texts in keys.values() for text in texts})
    links = {}
    for disease, texts in keys.items():
        by_mesh, by_name, by_omim = (matches[text] for text in texts)
        name_method = by_name.tier if by_name.tier in METHODS else None
        found = (("mesh", by_mesh), (name_method, by_name), ("omim", by_omim))
        for method, match in found:
            if method and (term := _only(match)):
                other = _only(by_omim) if _only(by_omim) != term else None
                links[disease] = {"end": term, "method": method, "omim_term_id": other}
                break
    return links


def _only(match: Match) -> str | None:
    return match.entities[0].id if len(match.entities) == 1 else None
