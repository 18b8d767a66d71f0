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
from metabolink.graphml.models import model_name
from metabolink.graphml.tasks import DISEASE
from metabolink.progress import progress
from metabolink.questions.workspace import Workspace
from metabolink.store.neighbourhood import nodes_with_edges
from metabolink.store.runs import find_run, stored_runs, trained_tasks
from metabolink.store.sides import require_nodes
from metabolink.store.sources import release_of, stored_sources

Properties = dict[str, Any]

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


def read_network(workspace: Workspace, around: list[str | None], model: str | None) -> Network:
    """What the neighbourhoods of these names hold, once. None stands for the whole graph."""
    graph, model = workspace.graph, model_name(model) if model else None
    if model and not trained_tasks(graph, model):
        find_run(graph, DISEASE.name, model)  # raises, with the command that trains it
    nodes: dict[str, Properties] = {}
    edges: dict[str, list[tuple[str, str, Properties]]] = {}
    with progress("Reading the graph"):
        for name in around:
            centre = None if name is None else workspace.finder.anything(name)
            if centre:
                require_nodes(graph, centre.label, [centre.id])
            found = nodes_with_edges(graph, (centre.label, centre.id) if centre else None, model)
            for key, properties, own in found:
                nodes[key], earlier = properties, edges.get(key, [])
                edges[key] = earlier + [edge for edge in own if edge not in earlier]
    about = {
        "metabolink": __version__,
        "sources": {name: release_of(source) for name, source in stored_sources(graph).items()},
        "runs": [run.id for run in stored_runs(graph) if model in (None, run.model)],
    }
    return Network(nodes, sorted(edges.items()), about)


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
