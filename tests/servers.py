"""The oldest Neo4j that metabolink supports, started the way the local one is."""

from pathlib import Path

from metabolink.graph.server import LocalServer


class Neo4j526(LocalServer):
    pins = Path(__file__).with_name("graph") / "neo4j-5.26.30.txt"
    main_class = "org.neo4j.server.CommunityEntryPoint"

    def settings(self, bolt, http):
        # It has no fleet code, and refuses settings that it does not know.
        unknown = ("fleet", "x_forward", "quiet_period")
        settings = super().settings(bolt, http)
        known = {k: v for k, v in settings.items() if not any(word in k for word in unknown)}
        return known | {"internal.dbms.bolt.netty_server_shutdown_quiet_period": "0"}
