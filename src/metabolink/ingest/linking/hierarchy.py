"""IS_A between disease terms: MeSH's parents for its descriptors, MEDIC's for the rest."""

from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from metabolink.names.entities import term_resolver
from metabolink.store.schema import ROOT_TERM
from metabolink.store.source_tables import Key, Store
from metabolink.store.tables import table_of_rows

VOCABULARIES = ("medic", "mesh-descriptors", "mesh-supplements")
PRECEDENCE = ("mesh-descriptors", "mesh-trees", "medic", "mesh-supplements")
IS_A = "DiseaseTerm-IS_A-DiseaseTerm"


def choose_parents(store: Store) -> dict[Key, pa.Table]:
    terms = store.nodes("DiseaseTerm", VOCABULARIES)
    known = set(terms["id"].to_pylist())
    from_trees, unplaced = _tree_parents(store.table("mesh-trees", "tree_rows"), terms)
    tables = {("mesh-trees", "unplaced_rows"): table_of_rows("unplaced_rows", unplaced)}
    settled: set[str] = set()
    for source in PRECEDENCE:
        given = zip(*store.table(source, "parent_rows").to_pydict().values(), strict=True)
        pairs = sorted(
            (term, parent)
            for term, parent in (from_trees if source == "mesh-trees" else set(given))
            if term not in settled and parent in known and term != parent
        )
        settled.update(term for term, _ in pairs)
        tables[source, IS_A] = table_of_rows(IS_A, [{"start": t, "end": p} for t, p in pairs])
    return tables


def _tree_parents(
    rows: pa.Table, terms: pa.Table
) -> tuple[set[tuple[str, str]], list[dict[str, str]]]:
    """mtrees has no ids, and tree numbers move between years, so headings are matched by name."""
    numbers = defaultdict(list)
    for heading, number in zip(*rows.to_pydict().values(), strict=True):
        numbers[heading].append(number)
    descriptors = terms.filter(pc.starts_with(terms["id"], "MESH:D"))
    matches = term_resolver(descriptors).match_all(numbers).values()
    term_at: dict[str, str] = {}
    taken: set[str] = set()
    unplaced = []
    # A renamed heading is found by synonym, unless the term still has a heading of its own.
    for match in sorted(matches, key=lambda match: (match.tier != "name", match.text)):
        if len(match.entities) == 1 and match.entities[0].id not in taken:
            taken.add(match.entities[0].id)
            term_at |= dict.fromkeys(numbers[match.text], match.entities[0].id)
        else:
            reason = "no descriptor of this name in MEDIC or MeSH's XML"
            unplaced.append({"value": match.text, "reason": reason})
    return {(term, _nearest_above(number, term_at)) for number, term in term_at.items()}, unplaced


def _nearest_above(number: str, term_at: dict[str, str]) -> str:
    while number := number.rpartition(".")[0]:
        if number in term_at:
            return term_at[number]
    return ROOT_TERM
