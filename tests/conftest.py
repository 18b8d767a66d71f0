"""Real Neo4j servers for the tests, each started once and only if a test asks for it.

A test gets the marker `server` if it uses one of SERVER_FIXTURES or a fixture named `*_kg`. One
that starts a server in some other way is marked by hand.
"""

from contextlib import contextmanager

import pytest
from servers import Neo4j526
from support import REAL_DATA, copy_graph, wipe

import metabolink
from metabolink.graph import java
from metabolink.graph.server import LocalServer
from metabolink.ingest.demo_files import write_demo_files

SERVER_FIXTURES = {"kg", "scratch_server", "server_526"}


@pytest.hookimpl(tryfirst=True)  # before -m and xdist look at the markers
def pytest_collection_modifyitems(items):
    for test in items:
        if any(name in SERVER_FIXTURES or name.endswith("_kg") for name in test.fixturenames):
            test.add_marker("server")
        # Side by side, a file's fixtures are still made once, and so is the real database.
        group = "real" if "real_kg" in test.fixturenames else test.path.stem
        test.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(autouse=True)
def _no_server_without_the_marker(request):
    def refuse(*_):
        pytest.fail("This test starts Neo4j. Mark it with @pytest.mark.server.")

    with pytest.MonkeyPatch.context() as patch:
        if not request.node.get_closest_marker("server"):
            patch.setattr(LocalServer, "settings", refuse)
        yield


@pytest.fixture(scope="session", autouse=True)
def _apart_from_the_users_databases(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("METABOLINK_HOME", str(tmp_path_factory.mktemp("home")))
        for name in ("METABOLINK_DB", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE"):
            patch.delenv(name, raising=False)
        patch.delenv("METABOLINK_MIRROR", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def _cypher_25_by_default():
    """As in Neo4j's own packages. The local server, left alone, defaults to Cypher 5."""
    usual = LocalServer.settings
    with pytest.MonkeyPatch.context() as patch:
        language = {"db.query.default_language": "CYPHER_25"}
        patch.setattr(LocalServer, "settings", lambda *given: usual(*given) | language)
        yield


@pytest.fixture(scope="session", autouse=True)
def _java_without_its_optimising_compiler():
    """A test's queries are too small to repay it. Spawned commands start Java as usual."""
    usual = java._java
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(java, "_java", lambda: [*usual(), "-XX:TieredStopAtLevel=1"])
        yield


@contextmanager
def _local(name):
    kg = metabolink.connect(name)
    try:
        yield kg
    finally:
        kg.stop()


@pytest.fixture(scope="session")
def scratch_server():
    with _local("scratch") as kg:
        kg.start()
        yield kg


@pytest.fixture(scope="session")
def server_526(tmp_path_factory):
    server = Neo4j526(tmp_path_factory.mktemp("neo4j-5.26"), "5.26")
    try:
        yield server
    finally:
        server.stop()


@pytest.fixture
def local_kg(scratch_server):
    """An empty local database, which `--db scratch` reaches too."""
    wipe(scratch_server)
    return scratch_server


@pytest.fixture
def remote_kg(server_526, monkeypatch):
    """An empty database on a Neo4j 5.26 that metabolink knows only by its URI."""
    address = server_526.address(server_526.start(create=True))
    monkeypatch.setenv("NEO4J_PASSWORD", address.password)
    with metabolink.connect(address.uri.replace("bolt:", "neo4j:")) as kg:
        wipe(kg)
        yield kg


@pytest.fixture(params=["local_kg", "remote_kg"])
def kg(request):
    """An empty database, once on each server."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def demo_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo files")
    write_demo_files(folder)
    return folder


@pytest.fixture(scope="session")
def demo_kg():
    """The trained demo, in `--db demo`. It is shared: leave its sources and runs as they are."""
    with _local("demo") as kg:
        kg.demo()
        yield kg


@pytest.fixture
def trained_kg(local_kg, demo_kg):
    """A copy of the trained demo, in `--db scratch`, for a test that changes it."""
    copy_graph(demo_kg, local_kg)
    return local_kg


@pytest.fixture(scope="session")
def real_kg():
    """The real sources and the paper's links as `paper`, in `--db real`. Shared; train freely."""
    if not REAL_DATA.is_dir():
        pytest.skip("the real data is not here")
    with _local("real") as kg:
        kg.ingest(REAL_DATA / "sources")
        kg.ingest(REAL_DATA / "benchmark" / "lmflnc_links.tsv", name="paper")
        yield kg
