"""The graph, or one entity's neighbourhood, as GraphML or as a networkx graph."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any

from metabolink import __version__
from metabolink.files import OutputFile
from metabolink.graph.connection import Graph
from metabolink.questions.finder import Found
from metabolink.store.runs import stored_runs
from metabolink.store.schema import NODES
from metabolink.store.sources import release_of, stored_sources

Properties = dict[str, Any]

_KEY = "coalesce(labels({0})[0], '') + ':' + coalesce(toStringOrNull({0}.id), elementId({0}))"
_OF_MODEL = "(type(r) <> 'PREDICTED' OR $model IS NULL OR r.model = $model)"
_TYPES = {bool: "boolean", int: "long", float: "double"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass
class Network:
    """Nodes are keyed `Label:id`. Cytoscape takes `name` and `interaction` as they are."""

    nodes: dict[str, Properties]
    grouped_edges: list[tuple[str, list[tuple[str, str, Properties]]]]
    about: Properties

    def edges(self) -> Iterator[tuple[str, str, Properties]]:
        for start, group in self.grouped_edges:
            for end, kind, properties in group:
                if end in self.nodes:
                    yield start, end, {"interaction": kind} | properties


def read_network(graph: Graph, around: Found | None, model: str | None) -> Network:
    if around:
        centre = f"MATCH (c:{around.label} {{id: $id}})"
        match = f"{centre} UNWIND [c] + [(c)-[r]-(n) WHERE {_OF_MODEL} | n] AS a WITH DISTINCT c, a"
        edges = f"[(a)-[r]->(c) WHERE {_OF_MODEL} | [c, r]] + "
        edges += f"CASE a WHEN c THEN [(c)-[r]->(b) WHERE {_OF_MODEL} | [b, r]] ELSE [] END"
    else:
        match, edges = f"MATCH (a:{'|'.join(NODES)})", f"[(a)-[r]->(b) WHERE {_OF_MODEL} | [b, r]]"
    query = f"""
        {match} RETURN {_KEY.format("a")} AS key, a {{.*, type: labels(a)[0]}},
            [e IN {edges} | [{_KEY.format("e[0]")}, type(e[1]), properties(e[1])]]
        ORDER BY key
    """
    records = graph.read(query, id=around and around.id, model=model)
    about = {
        "metabolink": __version__,
        "sources": {name: release_of(source) for name, source in stored_sources(graph).items()},
        "runs": [run.id for run in stored_runs(graph) if model in (None, run.model)],
    }
    nodes = {key: properties for key, properties, _ in records}
    return Network(nodes, [(key, group) for key, _, group in records], about)


def union(networks: list[Network]) -> Network:
    """What any of them holds, once."""
    if len(networks) == 1:
        return networks[0]
    nodes: dict[str, Properties] = {}
    groups: dict[str, list[tuple[str, str, Properties]]] = {}
    for network in networks:
        nodes |= network.nodes
        for start, edges in network.grouped_edges:
            group = groups.setdefault(start, [])
            group += [edge for edge in edges if edge not in group]
    return Network(nodes, sorted(groups.items()), networks[0].about)


def as_networkx(network: Network) -> Any:
    import networkx

    result = networkx.MultiDiGraph(**network.about)
    result.add_nodes_from(network.nodes.items())
    result.add_edges_from(network.edges())
    return result


def write_graphml(output: OutputFile, network: Network) -> None:
    """Written line by line, since networkx's writer holds millions of edges as a tree first."""
    about = {key: json.dumps(v) if isinstance(v, dict) else v for key, v in network.about.items()}
    kinds = {
        "graph": [about],
        "node": network.nodes.values(),
        "edge": (e[2] for e in network.edges()),
    }
    keys: dict[str, dict[str, str]] = {}
    with output.writing() as draft, draft.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for kind, items in kinds.items():
            types: dict[str, type] = {}
            for name, own in dict.fromkeys((k, type(v)) for item in items for k, v in item.items()):
                types[name] = str if name in types else own  # an edit may have mixed types
            keys[kind] = {name: f"{kind[0]}{number}" for number, name in enumerate(types)}
            file.writelines(
                f'<key id="{key}" for="{kind}" attr.name="{_text(name)}" '
                f'attr.type="{_TYPES.get(types[name], "string")}"/>\n'
                for name, key in keys[kind].items()
            )
        file.write(f'<graph edgedefault="directed">{_data(about, keys["graph"])}\n')
        ids = {key: _text(key) for key in network.nodes}
        file.writelines(
            f'<node id="{ids[key]}">{_data(properties, keys["node"])}</node>\n'
            for key, properties in network.nodes.items()
        )
        file.writelines(
            f'<edge source="{ids[start]}" target="{ids[end]}">{_data(edge, keys["edge"])}</edge>\n'
            for start, end, edge in network.edges()
        )
        file.write("</graph>\n</graphml>\n")


def _data(properties: Properties, keys: dict[str, str]) -> str:
    return "".join([f'<data key="{keys[k]}">{_text(v)}</data>' for k, v in properties.items()])


def _text(value: Any) -> str:
    if isinstance(value, int | float):
        return str(value).lower()
    text = "|".join(map(str, value)) if isinstance(value, list) else str(value)
    return escape(_NOT_XML.sub(" ", text))
