# A Neo4j for metabolink, reachable from this computer only.
#   export NEO4J_PASSWORD=...   (8 characters or more, and no /, which the image refuses)
#   docker compose up -d
#   metabolink status --db neo4j://127.0.0.1:7687
services:
  neo4j:
    image: neo4j:2026.08.1-community
    restart: unless-stopped
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to a password of your own, without a slash}
      NEO4J_server_default__advertised__address: 127.0.0.1
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
    volumes:
      - data:/data

volumes:
  data:
