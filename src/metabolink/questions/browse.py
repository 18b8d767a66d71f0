"""Answers `browse`: Neo4j Browser with metabolink's files, and links that open it on an entity."""

from __future__ import annotations

import re
import shlex
import webbrowser
import zipfile
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from metabolink.files import replacing
from metabolink.graph.connection import Address, Graph
from metabolink.graph.jars import BROWSER_PINS, jar_folder
from metabolink.graph.server import LocalServer
from metabolink.graph.server_settings import HOST
from metabolink.graph.web_ports import web_ports
from metabolink.graph.writer import writing
from metabolink.notes import note
from metabolink.questions.pictures import Picture

RUN_IT = "Then press the blue Run arrow beside the query."
_PAGE = "browser/index.html"
_TAGS = {".js": '<script src="{}"></script>', ".css": '<link rel="stylesheet" href="{}">'}
_USUAL_PORTS = {"http": 7474, "https": 7473}


def install_browser(server: LocalServer, graph: Graph, additions: dict[str, str]) -> None:
    """With these files added, unless it is so already. That takes a restart.

    Browser's page loads the scripts and style sheets among them.
    """
    if holds(server.browser_archive, additions):
        return
    jar = next(jar_folder(BROWSER_PINS).glob("*.jar"))
    tags = "".join(_TAGS.get(path.suffix, "").format(path.name) for path in map(Path, additions))
    with server.idle():
        with writing(graph):  # waits for any client that knows the server by its URI
            pass
        with (
            server.stopped(),  # Neo4j looks for Browser only as it starts
            replacing(server.browser_archive) as draft,
            zipfile.ZipFile(jar) as original,
            zipfile.ZipFile(draft, "w") as archive,
        ):
            page = original.read(_PAGE).decode().replace("</body>", f"{tags}</body>")
            for name in original.namelist():
                if name.startswith("browser/") and name != _PAGE:
                    archive.writestr(name, original.read(name))
            for name, text in (additions | {_PAGE: page}).items():
                archive.writestr(name, text)


def holds(path: Path, files: dict[str, str]) -> bool:
    """Whether the archive has these very files. An earlier version's may lack some."""
    if not path.exists():
        return False
    with zipfile.ZipFile(path) as archive:
        present = files.keys() & archive.namelist()
        return {name: archive.read(name).decode() for name in present} == files


def for_local_server(server: LocalServer, picture: Picture | None) -> dict[str, str]:
    running = server.start(stop_hint=False)
    file = str(server.password_file)
    return _link(f"http://{HOST}:{running.http}", server.address(running), picture) | {
        "password_file": file,
        "instructions": f"Log in as neo4j, with the password that this prints:\n"
        f"  cat {shlex.quote(file)}\n{RUN_IT if picture else 'A guide with queries opens.'}",
    }


def for_other_server(graph: Graph, picture: Picture | None, style: Path) -> dict[str, str]:
    address, ports = graph.address, web_ports(graph)
    parts = urlsplit(address.uri)
    host = re.sub(r":\d+$", "", parts.netloc)
    scheme = "https" if "+" in parts.scheme or set(ports) == {"https"} else "http"
    page = f"{scheme}://{host}:{ports.get(scheme, _USUAL_PORTS[scheme])}"
    guess = "" if scheme in ports else "The server names no web port, so that is Neo4j's usual. "
    return _link(page, address, picture) | {
        "style_file": str(style),
        "instructions": f"{guess}Log in with your own account. {RUN_IT if picture else ''}\n"
        f"For metabolink's colours, drop this file on the page: {style}\n"
        'Turn off "Connect result nodes" in its settings, or it draws more links than are asked.',
    }


def open_on_desktop(url: str) -> None:
    if not webbrowser.open(url):
        note("No web browser could be opened here. Open the link yourself.")


def _link(page: str, address: Address, picture: Picture | None) -> dict[str, str]:
    arguments = {"dbms": address.uri.replace("://", f"://{address.user}@")}
    if address.database not in (None, "neo4j"):
        arguments["db"] = str(address.database)
    arguments |= {"cmd": "edit", "arg": picture.query} if picture else {}
    return {
        "url": f"{page}/browser/?{urlencode(arguments, quote_via=quote)}",
        "caption": "\n".join(picture.caption) if picture else "",
        "user": address.user,
    }
