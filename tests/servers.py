"""Servers that differ from the local one as users' own do, and are started the same way."""

from pathlib import Path

from metabolink.graph.server import LocalServer


class SmallNeo4j(LocalServer):
    """Has little memory for transactions, as a small cloud plan does."""

    def settings(self, bolt, http):
        return super().settings(bolt, http) | {"dbms.memory.transaction.total.max": "24m"}


class Neo4j526(LocalServer):
    """The oldest that metabolink supports. It knows only Cypher 5."""

    pins = Path(__file__).with_name("graph") / "neo4j-5.26.30.txt"
    main_class = "org.neo4j.server.CommunityEntryPoint"

    def settings(self, bolt, http):
        # It has no fleet code, and refuses settings that it does not know.
        unknown = ("fleet", "x_forward", "quiet_period", "default_language")
        settings = super().settings(bolt, http)
        known = {k: v for k, v in settings.items() if not any(word in k for word in unknown)}
        return known | {"internal.dbms.bolt.netty_server_shutdown_quiet_period": "0"}
