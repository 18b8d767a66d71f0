"""Where a server says that its web pages are."""

from metabolink.errors import MetabolinkError
from metabolink.graph.connection import Graph


def web_ports(graph: Graph) -> dict[str, int]:
    """By scheme, for those that are turned on. Empty if the account may not read settings."""
    try:
        rows = graph.read("SHOW SETTINGS YIELD name, value WHERE name STARTS WITH 'server.http'")
    except MetabolinkError:
        return {}
    settings = {name: str(value) for name, value in rows}
    ports = {
        scheme: settings.get(f"server.{scheme}.advertised_address", "").rpartition(":")[2]
        for scheme in ("http", "https")
        if settings.get(f"server.{scheme}.enabled") == "true"
    }
    return {scheme: int(port) for scheme, port in ports.items() if port.isdigit()}
