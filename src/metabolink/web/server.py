"""Serves the page on loopback."""

from __future__ import annotations

import socket
import threading
from contextlib import suppress

import uvicorn

from metabolink.api import KnowledgeGraph
from metabolink.errors import InputError, MetabolinkError
from metabolink.web.app import create_app
from metabolink.web.guard import HOST, Guard
from metabolink.wording import option

USUAL_PORT = 8765
SECONDS_TO_FINISH = 2  # for the requests under way at Ctrl-C


class Site:
    """It listens from the moment that it is made, and answers once it is `run`."""

    def __init__(self, db: str | None, port: int | None = None) -> None:
        self._socket = _listen(port)
        self.kg = KnowledgeGraph(db, read_only=True)
        self.guard = Guard(self._socket.getsockname()[1])
        self._server = uvicorn.Server(
            uvicorn.Config(
                create_app(self.kg, self.guard),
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
        """Load the names and a model while the browser opens. The pages report any problem."""
        with suppress(MetabolinkError):
            self.kg.search("no such name")
            for pair in self.kg.predict(top=1).head(1).itertuples():
                self.kg.explain(pair.metabolite_id, pair.target_id)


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
