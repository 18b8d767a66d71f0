"""Who gets an answer, and what the browser may do with it.

Browsers send a cookie to every port of its host, but only with addresses under its path. So the
pages stand under a random path, which another local server cannot guess, and the cookie is for
that path alone. The path without the cookie opens nothing, so an address may be seen by others.
"""

from __future__ import annotations

import secrets
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # Not no-referrer, with which browsers hide the Origin of our own forms.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",  # a ranking must not end up in the browser's files
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}
COOKIE = "metabolink"
NO_SECRET = "Open the link that `metabolink serve` printed. It is a new one each time."


class Guard:
    def __init__(self, port: int) -> None:
        self.origin = f"http://{HOST}:{port}"
        self.secret = secrets.token_urlsafe(24)
        self.root = f"/{secrets.token_urlsafe(12)}"
        self._session = secrets.token_urlsafe(24)
        self._hosts = {f"{host}:{port}".removesuffix(":80") for host in (HOST, "localhost")}
        self._single_use: set[str] = set()

    @property
    def link(self) -> str:
        return f"{self.origin}/?token={self.secret}"

    def single_use_link(self) -> str:
        """For starting a browser, whose arguments the machine's other users can read."""
        self._single_use.add(token := secrets.token_urlsafe(24))
        return f"{self.origin}/?token={token}"

    def around(self, app: ASGIApp) -> ASGIApp:
        """Not as middleware, which the answer to an unexpected error would pass by."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            async def with_headers(message: Message) -> None:
                if message["type"] == "http.response.start":
                    headers = MutableHeaders(scope=message)
                    for name, value in HEADERS.items():
                        headers.setdefault(name, value)
                await send(message)

            request = Request(scope)
            answer = self._refusal(request) or self._entry(request) or app
            await answer({**scope, "root_path": self.root}, receive, with_headers)

        return guarded

    def _refusal(self, request: Request) -> Response | None:
        host = request.headers.get("host")
        if host not in self._hosts:
            return PlainTextResponse(f"This page answers only as {self.origin}.", 403)
        if request.headers.get("origin") not in (None, f"http://{host}"):
            return PlainTextResponse("This page answers no other site.", 403)
        token = request.query_params.get("token", "")
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        has_cookie = _equal(request.cookies.get(COOKIE, ""), self._session)
        is_entered = has_cookie and request.scope["path"].startswith(self.root)
        if token in self._single_use:
            self._single_use.remove(token)
        elif not (is_entered or _equal(token, self.secret) or _equal(bearer, self.secret)):
            return PlainTextResponse(NO_SECRET, 403)
        return None

    def _entry(self, request: Request) -> Response | None:
        """Takes the secret out of the address, and gives the path and the cookie for it."""
        path = request.scope["path"].removeprefix(self.root)
        if "token" not in request.query_params or path.startswith("/api/"):
            return None
        query = request.url.remove_query_params("token").query
        response = RedirectResponse(f"{self.root}{quote(path)}?{query}".removesuffix("?"), 303)
        # With Strict, the link would not work from a notebook or an editor in the browser.
        response.set_cookie(COOKIE, self._session, path=self.root, httponly=True, samesite="lax")
        return response


def _equal(offered: str, secret: str) -> bool:
    return secrets.compare_digest(offered.encode(), secret.encode())
