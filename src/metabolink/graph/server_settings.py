"""How the local Neo4j is configured."""

from pathlib import Path

import psutil

MAIN_CLASS = "org.neo4j.server.Neo4jCommunity"
ADMIN_CLASS = "org.neo4j.cli.AdminTool"
HOST = "127.0.0.1"


def neo4j_settings(bolt: int, http: int, with_browser: bool) -> dict[str, str]:
    browser = f"http://{HOST}:{http}/browser"
    return {
        # Loopback only, and nothing sent anywhere.
        "server.default_listen_address": HOST,
        "server.default_advertised_address": HOST,
        "server.bolt.listen_address": f"{HOST}:{bolt}",
        "server.bolt.advertised_address": f"{HOST}:{bolt}",
        "server.http.listen_address": f"{HOST}:{http}",
        "server.http.advertised_address": f"{HOST}:{http}",
        "server.http.enabled": str(with_browser).lower(),  # it adds an eighth to a start
        "server.bolt.enabled": "true",
        "server.fleet_discovery.enabled": "false",
        "dbms.fleet_manager.enabled": "false",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "dbms.security.auth_enabled": "true",
        "dbms.security.http_access_control_allow_origin": f"http://{HOST}:{http}",
        "server.http.x_forward.enabled": "false",
        "dbms.security.allow_csv_import_from_file_urls": "false",
        # Browser loads trackers and web fonts unless the page's policy forbids it.
        "dbms.security.http_static_content_security_policy_header": (
            "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
            f"font-src 'self' data:; connect-src 'self' ws://{HOST}:{bolt} ws://localhost:{bolt}; "
            "frame-ancestors 'none'"
        ),
        "browser.remote_content_hostname_whitelist": f"{HOST},localhost",
        "browser.post_connect_cmd": (
            # Left on, autoComplete draws every relationship between the nodes of a result.
            f"config autoComplete: false;style {browser}/style.grass;play {browser}/guide.html"
        ),
        # Left alone, transaction logs grow to many times the size of the data.
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",
        "db.tx_log.rotation.size": "64m",
        "server.memory.pagecache.size": f"{memory_share(8, 256, 2048)}m",
        "internal.dbms.bolt.netty_server_shutdown_quiet_period_duration": "0s",
    }


def write_settings(home: Path, settings: dict[str, str]) -> None:
    (home / "conf").mkdir(exist_ok=True)
    lines = [f"{key}={value}\n" for key, value in settings.items()]
    (home / "conf" / "neo4j.conf").write_text("".join(lines))


def memory_share(divisor: int, least: int, most: int) -> int:
    return max(least, min(most, psutil.virtual_memory().total // divisor >> 20))
