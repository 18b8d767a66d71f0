"""Files from Maven Central or a mirror, with one request each."""

import hashlib
import os
import threading
from http import HTTPStatus

import requests
from jgo.constants import MAVEN_CENTRAL_URL

from metabolink.errors import DownloadError
from metabolink.progress import announce

MIRROR_VARIABLE = "METABOLINK_MAVEN"
ATTEMPTS = 3
TIMEOUT_SECONDS = 60
LONGEST_WAIT_SECONDS = 30  # for a server that limits requests; past it, the user is told instead


class Repository(requests.Session):
    """Several threads may share one."""

    def __init__(self) -> None:
        super().__init__()
        mirror = os.environ.get(MIRROR_VARIABLE)
        self._address = (mirror or MAVEN_CENTRAL_URL).rstrip("/")
        # A mirror's address may hold a password, so messages never repeat it.
        self._name = f"The mirror in {MIRROR_VARIABLE}" if mirror else "Maven Central"
        self._given_up = threading.Event()
        self._first_wait = threading.Lock()

    def give_up(self) -> None:
        """End the threads' waits and retries."""
        self._given_up.set()

    def checked_file(self, path: str, sha256: str) -> bytes:
        for attempts_left in reversed(range(ATTEMPTS)):
            try:
                response = self.get(f"{self._address}/{path}", timeout=TIMEOUT_SECONDS)
            except requests.RequestException as error:
                problem = f"could not be reached ({type(error).__name__})"
            else:
                if response.ok and hashlib.sha256(response.content).hexdigest() == sha256:
                    return response.content
                problem = _problem(response)
                if response.status_code == HTTPStatus.TOO_MANY_REQUESTS and not (
                    attempts_left and self._wait(response)
                ):
                    break
            if self._given_up.is_set():
                break
        raise DownloadError(
            f"Could not fetch {path.rpartition('/')[2]}. {self._name} {problem}.\n"
            f"Run the command again later: what was fetched is kept. Or set {MIRROR_VARIABLE} to "
            "the address of a Maven mirror, or use a Neo4j server of your own."
        )

    def _wait(self, response: requests.Response) -> bool:
        """Wait as long as the server asks. False if that is too long."""
        asked = response.headers.get("Retry-After", "")
        seconds = int(asked) if asked.isdecimal() else LONGEST_WAIT_SECONDS
        if seconds > LONGEST_WAIT_SECONDS:
            return False
        if self._first_wait.acquire(blocking=False):
            announce(f"{self._name} {_problem(response)}. Waiting {seconds} s ...")
        self._given_up.wait(seconds)
        return True


def _problem(response: requests.Response) -> str:
    if response.ok:
        return "sent a file whose checksum is not the pinned one"
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
        return "answered 429: it limits requests from your network's address"
    return f"answered {response.status_code}"
