"""Who gets an answer, and what the browser may do with it."""

from __future__ import annotations

import secrets
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse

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
NO_SECRET = "Open the link that `metabolink serve` printed. It is a new one each time."


class Guard:
    def __init__(self, port: int) -> None:
        self.origin = f"http://{HOST}:{port}"
        self.secret = secrets.token_urlsafe(24)
        self._hosts = {f"{host}:{port}".removesuffix(":80") for host in (HOST, "localhost")}
        self._cookie = f"metabolink-{port}"  # browsers share cookies between ports
        self._single_use: set[str] = set()

    @property
    def link(self) -> str:
        return f"{self.origin}/?token={self.secret}"

    def single_use_link(self) -> str:
        """For starting a browser, whose arguments the machine's other users can read."""
        self._single_use.add(token := secrets.token_urlsafe(24))
        return f"{self.origin}/?token={token}"

    async def check(
        self, request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        response = self._refusal(request) or self._entry(request) or await answer(request)
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    def _refusal(self, request: Request) -> Response | None:
        host = request.headers.get("host")
        if host not in self._hosts:
            return PlainTextResponse(f"This page answers only as {self.origin}.", 403)
        if request.headers.get("origin") not in (None, f"http://{host}"):
            return PlainTextResponse("This page answers no other site.", 403)
        token = request.query_params.get("token", "")
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        offered = (token, bearer, request.cookies.get(self._cookie, ""))
        if token in self._single_use:
            self._single_use.remove(token)
        elif not any(secrets.compare_digest(one.encode(), self.secret.encode()) for one in offered):
            return PlainTextResponse(NO_SECRET, 403)
        return None

    def _entry(self, request: Request) -> Response | None:
        """Moves the secret from the address into a cookie."""
        if "token" not in request.query_params or request.url.path.startswith("/api/"):
            return None
        response = RedirectResponse(request.url.remove_query_params("token"), 303)
        # With Strict, the link would not work from a notebook or an editor in the browser.
        response.set_cookie(self._cookie, self.secret, httponly=True, samesite="lax")
        return response
