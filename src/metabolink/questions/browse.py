"""Answers `browse`: Neo4j Browser with metabolink's files, and links that open it on an entity."""

from __future__ import annotations

import re
import shlex
import zipfile
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from metabolink.files import replacing
from metabolink.graph.connection import Address, Graph
from metabolink.graph.jars import BROWSER_PINS, jar_folder
from metabolink.graph.server import LocalServer
from metabolink.graph.server_settings import HOST
from metabolink.graph.writer import writing
from metabolink.questions.workspace import Workspace
from metabolink.store.neighbourhood import drawing_query

RUN_IT = "Then press the blue Run arrow beside the query."


def opening_queries(workspace: Workspace, names: list[str | None]) -> list[str | None]:
    entities = [None if name is None else workspace.finder.anything(name) for name in names]
    return [drawing_query(workspace.graph, one.label, one.id) if one else None for one in entities]


def install_browser(server: LocalServer, graph: Graph, additions: dict[str, str]) -> None:
    """With these files added, unless it is so already. That takes a restart."""
    if server.browser_archive.exists():
        with zipfile.ZipFile(server.browser_archive) as archive:
            if all(archive.read(name).decode() == text for name, text in additions.items()):
                return
    jar = next(jar_folder(BROWSER_PINS).glob("*.jar"))
    with server.idle():
        with writing(graph):  # waits for any client that knows the server by its URI
            pass
        with (
            server.stopped(),  # Neo4j looks for Browser only as it starts
            replacing(server.browser_archive) as draft,
            zipfile.ZipFile(jar) as original,
            zipfile.ZipFile(draft, "w") as archive,
        ):
            for name in original.namelist():
                if name.startswith("browser/"):
                    archive.writestr(name, original.read(name))
            for name, text in additions.items():
                archive.writestr(name, text)


def for_local_server(server: LocalServer, query: str | None) -> dict[str, str]:
    running = server.start(stop_hint=False)
    file = str(server.password_file)
    return {
        "url": _link(f"http://{HOST}:{running.http}", server.address(running), query),
        "user": "neo4j",
        "password_file": file,
        "instructions": f"Log in as neo4j, with the password that this prints:\n"
        f"  cat {shlex.quote(file)}\n{RUN_IT if query else 'A guide with queries opens.'}",
    }


def for_other_server(address: Address, query: str | None, style: Path) -> dict[str, str]:
    parts = urlsplit(address.uri)
    host = re.sub(r":\d+$", "", parts.netloc)
    page = f"https://{host}:7473" if "+" in parts.scheme else f"http://{host}:7474"
    return {
        "url": _link(page, address, query),
        "user": address.user,
        "style_file": str(style),
        "instructions": "That assumes Neo4j's usual web port. Log in with your own account. "
        f"{RUN_IT if query else ''}\nFor metabolink's colours, drop this file on the page: {style}",
    }


def _link(page: str, address: Address, query: str | None) -> str:
    arguments = {"dbms": address.uri.replace("://", f"://{address.user}@")}
    if address.database not in (None, "neo4j"):
        arguments["db"] = str(address.database)
    arguments |= {"cmd": "edit", "arg": query} if query else {}
    return f"{page}/browser/?{urlencode(arguments, quote_via=quote)}"
