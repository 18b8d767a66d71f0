import threading
from contextlib import ExitStack

import httpx
import pytest

from metabolink.web.server import Site


@pytest.fixture(scope="module")
def serve():
    """Serves a database on a free port, and gives a client that has opened the printed link."""
    with ExitStack() as stack:

        def start(db):
            site = Site(db, port=0)
            thread = threading.Thread(target=site.run)
            thread.start()
            stack.callback(thread.join)
            stack.callback(site.stop)
            options = {"follow_redirects": True, "trust_env": False, "timeout": 60}
            client = stack.enter_context(httpx.Client(base_url=site.guard.origin, **options))
            client.get(site.guard.link, follow_redirects=False)
            client.site = site
            return client

        yield start


@pytest.fixture(scope="module")
def demo(serve, demo_kg):
    return serve("demo")
