"""Neo4j Browser with metabolink's style and guide, and links that open it on an entity."""

from __future__ import annotations

import re
import shlex
import zipfile
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from metabolink.figures.cookbook import guide
from metabolink.files import replacing
from metabolink.graph.connection import Address, Graph
from metabolink.graph.jars import BROWSER_PINS, jar_folder
from metabolink.graph.server import LocalServer
from metabolink.graph.server_settings import HOST
from metabolink.questions.finder import Found
from metabolink.store.drawing import literal
from metabolink.store.runs import stored_runs

STYLE = Path(__file__).with_name("assets") / "style.grass"
KNOWN_SHOWN, PREDICTED_SHOWN = 12, 5
RUN_IT = "Then press the blue Run arrow beside the query."


def fetch() -> Path:
    return next(jar_folder(BROWSER_PINS).glob("*.jar"))


def is_installed(server: LocalServer) -> bool:
    if not server.browser_archive.exists():
        return False
    with zipfile.ZipFile(server.browser_archive) as archive:
        return all(archive.read(name).decode() == text for name, text in _additions().items())


def install(server: LocalServer) -> None:
    with (
        replacing(server.browser_archive) as draft,
        zipfile.ZipFile(fetch()) as jar,
        zipfile.ZipFile(draft, "w") as archive,
    ):
        for name in jar.namelist():
            if name.startswith("browser/"):
                archive.writestr(name, jar.read(name))
        for name, text in _additions().items():
            archive.writestr(name, text)


def opening_query(graph: Graph, found: Found | None) -> str | None:
    """The entity with some of its known links and the latest run's best new ones."""
    if found is None:
        return None
    start = f"MATCH (n:{found.label} {{id: {_literal(found.id)}}})"
    if found.label == "DiseaseTerm":
        return (
            f"{start}\nOPTIONAL MATCH path = (n)-[:IS_A|IMPLICATED_IN]-()\nRETURN n, path LIMIT 40"
        )
    task = "drug" if found.label in ("Drug", "Measure") else "disease"
    model = next((run.model for run in stored_runs(graph) if run.task == task), "")
    return (
        f"{start} RETURN n,\n"
        "COLLECT { MATCH p = (n)-[:ASSOCIATED_WITH]-()\n"
        f"  RETURN p LIMIT {KNOWN_SHOWN} }} AS known,\n"
        f"COLLECT {{ MATCH p = (n)-[r:PREDICTED {{model: {_literal(model)}}}]-()\n"
        f"  RETURN p ORDER BY r.score DESC LIMIT {PREDICTED_SHOWN} }} AS predicted"
    )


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


def for_other_server(address: Address, query: str | None) -> dict[str, str]:
    parts = urlsplit(address.uri)
    host = re.sub(r":\d+$", "", parts.netloc)
    page = f"https://{host}:7473" if "+" in parts.scheme else f"http://{host}:7474"
    return {
        "url": _link(page, address, query),
        "user": address.user,
        "style_file": str(STYLE),
        "instructions": "That assumes Neo4j's usual web port. Log in with your own account. "
        f"{RUN_IT if query else ''}\nFor metabolink's colours, drop this file on the page: {STYLE}",
    }


def _link(page: str, address: Address, query: str | None) -> str:
    arguments = {"dbms": address.uri.replace("://", f"://{address.user}@")}
    if address.database not in (None, "neo4j"):
        arguments["db"] = str(address.database)
    arguments |= {"cmd": "edit", "arg": query} if query else {}
    return f"{page}/browser/?{urlencode(arguments, quote_via=quote)}"


def _literal(text: str) -> str:
    """Browser would cut or decode a link's query at a literal & # % or +."""
    parts = re.split(r"([&#%+])", text)
    return " || ".join(
        f"'\\u{ord(part):04x}'" if odd % 2 else literal(part) for odd, part in enumerate(parts)
    )


def _additions() -> dict[str, str]:
    return {"browser/style.grass": STYLE.read_text("utf-8"), "browser/guide.html": guide()}
