import threading
from contextlib import ExitStack

import httpx
import numpy as np
import pandas as pd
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
            client = stack.enter_context(httpx.Client(**options))
            entry = client.get(site.guard.link, follow_redirects=False)
            client.base_url = entry.next_request.url
            client.site = site
            return client

        yield start


@pytest.fixture(scope="module")
def demo(serve, demo_kg):
    return serve("demo")


@pytest.fixture
def study():
    """A row for each sample. The ill have raised branched-chain amino acids."""
    names = ["leucine", "isoleucine", "valine", "glucose", "lactate", "tyrosine", "glycine", "urea"]
    levels = np.random.default_rng(0).lognormal(4, 0.1, (12, len(names)))
    levels[:6, :3] *= 5
    about = {"Sample": [f"S{n}" for n in range(12)], "Group": ["ill"] * 6 + ["well"] * 6}
    return pd.DataFrame(about | dict(zip(names, levels.T.round(2), strict=True)))
