"""What a caller's `db` names: a local database, a local database's folder, or a server."""

import os
import re
from pathlib import Path

from metabolink.errors import InputError
from metabolink.folders import data_folder
from metabolink.graph.connection import Address
from metabolink.graph.server import LocalServer
from metabolink.wording import option


def locate(db: str | os.PathLike[str] | None) -> LocalServer | Address:
    if isinstance(db, os.PathLike):
        return LocalServer(Path(db), str(Path(db).absolute()))
    name = db or os.environ.get("METABOLINK_DB") or "default"
    if "://" in name:
        return _server(name)
    if re.fullmatch(r"\w[\w.-]*", name):
        return LocalServer(data_folder() / "databases" / name, name)
    return LocalServer(Path(name), name)


def _server(uri: str) -> Address:
    # Neither message repeats the URI, which may hold a password.
    if "@" in uri:
        raise InputError(
            f"Leave the login out of {option('db')}; set NEO4J_USERNAME and NEO4J_PASSWORD."
        )
    if not re.fullmatch(r"(neo4j|bolt)(\+s|\+ssc)?://[\w.:\[\]-]+/?(\?[\w=&-]*)?", uri):
        raise InputError(
            f"{option('db')} takes a name, a folder, or a URI such as neo4j://HOST:7687."
        )
    return Address(
        uri,
        os.environ.get("NEO4J_USERNAME") or "neo4j",
        os.environ.get("NEO4J_PASSWORD", ""),
        os.environ.get("NEO4J_DATABASE") or None,
    )
