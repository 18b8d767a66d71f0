"""From a curated source's rows to signed links: to a metabolite, or else to a marker.

A marker is whatever can be measured but is no single record of HMDB: a class of compounds, a
ratio, or a compound that the loaded HMDB lacks.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from metabolink.names.acyls import as_assayed
from metabolink.names.entities import Resolver
from metabolink.names.identifiers import hmdb_accession
from metabolink.names.signs import summarise
from metabolink.store.source_tables import Key
from metabolink.store.tables import table_of_rows

CLASS, RATIO, COMPOUND = "class:", "ratio:", "compound:"  # how markers' ids start
LINKS = "Metabolite-ASSOCIATED_WITH-Disease"
MARKER_OF = "Marker-MARKER_OF-Disease"

_STEREO_PREFIX = re.compile(r"^(\([rs]\)|[dl])-")


def accessions_of(texts: Iterable[str], metabolites: Resolver) -> dict[str, str]:
    """The texts that name one compound. Of its stereo forms or duplicates, the oldest record."""
    return {
        text: match.entities[0].id
        for text, match in metabolites.match_all(texts).items()
        if len({_STEREO_PREFIX.sub("", entity.name.lower()) for entity in match.entities}) == 1
    }


def place(
    owner: str, rows: pa.Table, ratios: pa.Table, metabolites: Resolver
) -> dict[Key, pa.Table]:
    """A source's `marker_rows` as links and markers. Without HMDB, nothing can be told apart."""
    if not len(metabolites.entities):
        unplaced = [{"value": f"{len(rows):,} rows", "reason": "HMDB is not loaded yet"}]
        return {(owner, "unplaced_rows"): table_of_rows("unplaced_rows", unplaced)}
    links, ratio_rows = rows.to_pylist(), ratios.to_pylist()
    texts = {link[column] for link in links for column in ("metabolite", "name") if link[column]}
    texts |= {part for ratio in ratio_rows for part in ratio["numerator"] + ratio["denominator"]}
    accessions = accessions_of((t for t in texts if not t.startswith((CLASS, RATIO))), metabolites)
    markers = {ratio["id"]: _ratio(ratio, accessions) for ratio in ratio_rows}
    for link in links:
        given, name = link["metabolite"], link["name"]
        link["marker_id"] = accessions.get(given) or accessions.get(name)
        if not link["marker_id"]:
            marker = markers.get(given) or _marker(given, name)
            link["marker_id"] = markers.setdefault(marker["id"], marker)["id"]
    tables = _links(links) | {"finding_rows": links, "Marker": list(markers.values())}
    return {(owner, name): table_of_rows(name, content) for name, content in tables.items()}


def _ratio(ratio: dict[str, Any], accessions: Mapping[str, str]) -> dict[str, Any]:
    sides = {s: [accessions.get(p, p) for p in ratio[s]] for s in ("numerator", "denominator")}
    return ratio | sides | {"kind": "ratio"}


def _marker(given: str, name: str | None) -> dict[str, Any]:
    if given.startswith(CLASS):
        words = re.sub(r"(?<=[a-z])-(?!chain)", " ", given.removeprefix(CLASS))
        name = re.sub(r"(?<=^vitamin )\w$", lambda letter: letter[0].upper(), words)
        return {"id": given, "name": name[0].upper() + name[1:], "kind": "class"}
    name = name or given
    marker_id = COMPOUND + name.lower()
    name = as_assayed(name)
    return {"id": marker_id, "name": name, "kind": "compound", "hmdb_id": hmdb_accession(given)}


def _links(findings: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    by_pair = defaultdict(list)
    for finding in findings:
        by_pair[finding["marker_id"], finding["disease_id"]].append(finding)
    links: dict[str, list[dict[str, Any]]] = {LINKS: [], MARKER_OF: []}
    for (start, end), of_pair in sorted(by_pair.items()):
        kind = MARKER_OF if start.startswith((CLASS, RATIO, COMPOUND)) else LINKS
        links[kind].append({"start": start, "end": end} | summarise(of_pair))
    return links
