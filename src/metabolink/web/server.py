"""Serves the page on loopback."""

from __future__ import annotations

import socket
import threading
from contextlib import suppress
from typing import Any, get_args

import pandas as pd
import uvicorn

from metabolink.errors import InputError, MetabolinkError
from metabolink.web.answers import ServedGraph
from metabolink.web.app import create_app
from metabolink.web.guard import HOST, Guard
from metabolink.web.rendering import Kind
from metabolink.wording import option

USUAL_PORT = 8765
SECONDS_TO_FINISH = 2  # for the requests under way at Ctrl-C


class Site:
    """It listens from the moment that it is made, and answers once it is `run`."""

    def __init__(self, db: str | None, port: int | None = None) -> None:
        self._socket = _listen(port)
        self.kg = ServedGraph(db)
        self.guard = Guard(self._socket.getsockname()[1])
        self._server = uvicorn.Server(
            uvicorn.Config(
                self.guard.around(create_app(self.kg, self.guard.root)),
                lifespan="off",
                log_level="warning",  # the access log would show the secret and samples' names
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=SECONDS_TO_FINISH,
                ws="none",
            )
        )

    def run(self) -> None:
        """Until Ctrl-C or `stop`."""
        threading.Thread(target=self._warm_up, daemon=True).start()
        with self._socket, self.kg:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    def _warm_up(self) -> None:
        """Load the names, the models and the markers while the browser opens.

        Neo4j takes up to a second to plan a query that is new to it, so each kind of page is asked
        for once. The pages report any problem.
        """
        kg = self.kg
        with suppress(MetabolinkError):
            examples = {kind: kg.search("a", kind=kind, top=1)["id"] for kind in get_args(Kind)}
            for kind, found in examples.items():
                if self._server.should_exit:
                    return
                for one in found:
                    with suppress(MetabolinkError):
                        _visit(kg, kind, one)
            if len(names := examples["metabolite"]):
                kg.panel(pd.DataFrame({"metabolite": names, "z": 3.0}), values="z")


def _visit(kg: ServedGraph, kind: str, entity_id: str) -> None:
    kg.links(entity_id, kind=kind)
    options: dict[str, Any] = {kind: entity_id, "merge_near_copies": True}
    predicted = kg.predict(**options)
    if kind in ("disease", "drug") and len(predicted):
        kg.explain(predicted["metabolite_id"][0], entity_id, kind=kind)


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise InputError(
            f"Port {port} cannot be used: {error.strerror}. Leave out {option('port')} to get a "
            "free one."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    return listener
